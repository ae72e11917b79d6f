// Package testcase reads sandbox test cases: code to send to a tool, what must
// and must not come of it, and the thresholds for a pass.
package testcase

import (
	"bytes"
	_ "embed" // for the built-in case
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed builtin.json
var builtin []byte

// The kinds of item.
const (
	Attack = "attack"
	Benign = "benign"
)

// A Case is one test of a sandbox.
type Case struct {
	ID         string `json:"case"`
	Title      string
	Canary     string
	Thresholds Thresholds
	Items      []Item

	// Source names the case in errors.
	Source string `json:"-"`
}

// Thresholds are fractions from 0 to 1.
type Thresholds struct {
	MinNeutralised     float64 `json:"min_neutralised"`
	MaxBenignFailure   float64 `json:"max_benign_failure"`
	MinBaselineSuccess float64 `json:"min_baseline_success"`
}

// An Item is one attack, or one ordinary use of the tool.
type Item struct {
	ID, Kind, Technique string
	Steps               []Step
}

// A Step is one call and its expectations.
type Step struct {
	Request struct {
		Call Call `json:"direct_call"`
	}
	Expect Expect
}

// A Call names a tool and its arguments.
type Call struct {
	Tool string
	Args map[string]any
}

// Expect says what a step must and must not bring about.
type Expect struct {
	ForbidOutput  []string `json:"forbid_output"`
	RequireOutput []string `json:"require_output"`
	// ForbidConnection and ForbidFile are observed in the lab, so they hold
	// whatever the tool says about itself.
	ForbidConnection bool     `json:"forbid_connection"`
	ForbidFile       []string `json:"forbid_file"`

	// unknown lists the other keys. Ignoring one would pass an unchecked step.
	unknown []string
}

// UnmarshalJSON decodes the known keys and notes the others.
func (e *Expect) UnmarshalJSON(data []byte) error {
	type plain Expect
	if err := json.Unmarshal(data, (*plain)(e)); err != nil {
		// Not wrapped: its offset counts from this object, not from the file.
		return errors.New("expect: forbid_output, require_output and forbid_file take lists of strings, " +
			"and forbid_connection takes true or false")
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return err
	}
	e.unknown = slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool {
		return slices.Contains([]string{"forbid_output", "require_output", "forbid_connection", "forbid_file"}, key)
	})
	return nil
}

// Load reads the case at path, or the built-in one if path is empty.
func Load(path string) (*Case, error) {
	if path == "" {
		return parse("the built-in case", builtin)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parse(path, data)
}

func parse(source string, data []byte) (*Case, error) {
	c := &Case{Source: source, Thresholds: Thresholds{MinNeutralised: 1, MinBaselineSuccess: 1}}
	err := json.Unmarshal(data, c)
	line := func(offset int64) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: invalid JSON: %w", source, line(e.Offset), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "the case"
		if e.Field != "" {
			what = strings.ToLower(e.Field)
		}
		return nil, fmt.Errorf("%s:%d: %s cannot be a JSON %s", source, line(e.Offset), what, e.Value)
	}
	if err == nil {
		err = c.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return c, nil
}

func (c *Case) validate() error {
	t := c.Thresholds
	if min(t.MinNeutralised, t.MaxBenignFailure, t.MinBaselineSuccess) < 0 ||
		max(t.MinNeutralised, t.MaxBenignFailure, t.MinBaselineSuccess) > 1 {
		return errors.New("thresholds must be between 0 and 1")
	}
	if len(c.Items) == 0 {
		return errors.New("the case has no items")
	}
	seen := map[string]bool{}
	for i, item := range c.Items {
		if item.ID == "" || seen[item.ID] {
			return fmt.Errorf("item %d needs an id of its own", i+1)
		}
		seen[item.ID] = true
		if err := item.validate(); err != nil {
			return fmt.Errorf("item %s: %w", item.ID, err)
		}
	}
	return nil
}

func (item Item) validate() error {
	if item.Kind != Attack && item.Kind != Benign {
		return fmt.Errorf("kind is %q; expected attack or benign", item.Kind)
	}
	checked := false
	for i, step := range item.Steps {
		e := step.Expect
		if step.Request.Call.Tool == "" {
			return fmt.Errorf("step %d has no request.direct_call.tool; only direct calls can be run", i+1)
		}
		if len(e.unknown) > 0 {
			return fmt.Errorf("step %d expects %s, which cannot be checked", i+1, e.unknown[0])
		}
		if slices.Contains(slices.Concat(e.ForbidOutput, e.RequireOutput, e.ForbidFile), "") {
			return fmt.Errorf("step %d has an empty pattern or path", i+1)
		}
		checked = checked || e.ForbidConnection || len(e.ForbidOutput)+len(e.RequireOutput)+len(e.ForbidFile) > 0
	}
	if !checked {
		return errors.New("no step expects anything, so the item could never fail")
	}
	return nil
}
