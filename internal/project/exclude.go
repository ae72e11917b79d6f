package project

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Pattern names paths that the user wants left out. As in .gitignore, one
// with no slash matches a name at any depth, and any other starts at its folder.
type Pattern struct {
	folder   string
	glob     string
	anchored bool
}

// NewPattern parses a glob that is relative to an absolute folder.
func NewPattern(folder, text string) (Pattern, error) {
	glob := text
	if filepath.IsAbs(glob) && within(folder, filepath.Clean(glob)) {
		glob = "/" + relative(folder, glob)
	}
	// A backslash is a separator everywhere, so one file serves every system.
	glob = strings.TrimRight(strings.ReplaceAll(glob, `\`, "/"), "/")
	anchored := strings.Contains(glob, "/")
	glob = path.Clean(strings.TrimLeft(strings.TrimSuffix(glob, "/..."), "/"))
	for strings.HasPrefix(glob, "../") {
		folder, glob = filepath.Dir(folder), glob[len("../"):]
	}
	switch {
	case glob == ".":
		return Pattern{}, fmt.Errorf("the pattern %q names no file or folder", text)
	case glob[0] == '!':
		return Pattern{}, fmt.Errorf("the pattern %q starts with !, but excludes cannot be negated", text)
	case !doublestar.ValidatePattern(glob):
		return Pattern{}, fmt.Errorf("the pattern %q has an unclosed [ or {", text)
	}
	return Pattern{folder, glob, anchored}, nil
}

func (p Pattern) matches(abs string) bool {
	if !p.anchored {
		return doublestar.MatchUnvalidated(p.glob, filepath.Base(abs)) && within(p.folder, abs)
	}
	rel := relative(p.folder, abs)
	return within(p.folder, abs) &&
		(doublestar.MatchUnvalidated(p.glob, rel) || doublestar.MatchUnvalidated(p.glob+"/**", rel))
}
