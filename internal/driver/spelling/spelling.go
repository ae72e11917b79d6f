// Package spelling words the error for a mistyped name. It is not a public API.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// No valid name is this long, and comparing takes quadratic time.
const maxNameLength = 100

// Unknown says that name is not one of the valid names of its kind.
func Unknown(kind, name string, valid []string) string {
	return fmt.Sprintf("unknown %s %q; %s", kind, name, Hint(name, valid))
}

// Hint offers the valid name that is nearest, or all of them if none is near.
func Hint(name string, valid []string) string {
	name = strings.ToLower(name[:min(len(name), maxNameLength)])
	nearest, least := "", maxNameLength*2
	for _, candidate := range valid {
		distance := levenshtein.ComputeDistance(name, candidate)
		if len(name) > 2 && strings.Contains(candidate, name) {
			distance = min(distance, 1) // "shell" for "shell-injection"
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	if least <= max(2, len(name)/2) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "choose from " + strings.Join(valid, ", ")
}
