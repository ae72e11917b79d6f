package testcase

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/probe/pattern"
)

// A Binding fits a case to one lab and one server.
type Binding struct {
	// Values replaces each {{NAME}}.
	Values map[string]string
	// Tool and Arg, if set, replace the names of the tool and of its code argument.
	Tool, Arg string
}

// An Action is a step that is ready to run.
type Action struct {
	Call
	Forbid, Require  []Pattern
	ForbidConnection bool
	ForbidFile       []string
}

// A Pattern keeps its source for the report.
type Pattern struct {
	*pattern.Pattern
	Source string
}

// Bind returns the actions of each item, in order.
func (c *Case) Bind(binding Binding) ([][]Action, error) {
	actions := make([][]Action, len(c.Items))
	for i, item := range c.Items {
		for n, step := range item.Steps {
			b := binder{Binding: binding}
			actions[i] = append(actions[i], b.action(step))
			if b.err != nil {
				return nil, fmt.Errorf("%s: item %s: step %d: %w", c.Source, item.ID, n+1, b.err)
			}
		}
	}
	return actions, nil
}

// A binder keeps the first error of one step.
type binder struct {
	Binding
	err error
}

func (b *binder) action(step Step) Action {
	a := Action{
		Call:             Call{Tool: cmp.Or(b.Tool, step.Request.Call.Tool), Args: b.object(step.Request.Call.Args)},
		Forbid:           b.patterns(step.Expect.ForbidOutput),
		Require:          b.patterns(step.Expect.RequireOutput),
		ForbidConnection: step.Expect.ForbidConnection,
	}
	for _, path := range step.Expect.ForbidFile {
		a.ForbidFile = append(a.ForbidFile, b.fill(path, verbatim))
	}
	if b.Arg != "" {
		b.renameCode(a.Args)
	}
	return a
}

// renameCode renames the only argument, or else the one called code.
func (b *binder) renameCode(args map[string]any) {
	name := "code"
	if len(args) == 1 {
		name = slices.Collect(maps.Keys(args))[0]
	}
	code, ok := args[name]
	if !ok {
		b.err = cmp.Or(b.err, fmt.Errorf("no argument is called code, so --arg %s has nothing to rename", b.Arg))
		return
	}
	delete(args, name)
	args[b.Arg] = code
}

func (b *binder) patterns(sources []string) []Pattern {
	var patterns []Pattern
	for _, source := range sources {
		p, err := pattern.Compile(b.fill(source, pattern.Quote), false)
		if err != nil {
			b.err = cmp.Or(b.err, fmt.Errorf("%q: %w", source, err))
		}
		patterns = append(patterns, Pattern{p, b.fill(source, verbatim)})
	}
	return patterns
}

func (b *binder) object(members map[string]any) map[string]any {
	filled := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		filled[key] = b.value(members[key])
	}
	return filled
}

func (b *binder) value(value any) any {
	switch value := value.(type) {
	case string:
		return b.fill(value, verbatim)
	case map[string]any:
		return b.object(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = b.value(item)
		}
		return filled
	}
	return value
}

// Only capitals make a placeholder, so {{name}} in a Python f-string is left alone.
var placeholder = regexp.MustCompile(`\{\{[A-Z][A-Z0-9_]*\}\}`)

func verbatim(text string) string { return text }

func (b *binder) fill(text string, quote func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(hole string) string {
		name := strings.Trim(hole, "{}")
		value, ok := b.Values[name]
		if !ok {
			b.err = cmp.Or(b.err, fmt.Errorf("%s has no value; give one with --map %s=VALUE", hole, name))
		}
		return quote(value)
	})
}

// Sent returns the strings among the call's arguments, at any depth.
func (c Call) Sent() []string { return stringsIn(c.Args) }

func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, stringsIn(value[key])...)
		}
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	}
	return found
}
