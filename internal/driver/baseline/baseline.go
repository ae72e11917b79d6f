// Package baseline identifies findings in a way that survives edits around
// them, and records the accepted ones in a file. It is not a public API.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

const formatVersion = 1

// A Baseline is a set of accepted findings.
type Baseline struct {
	Version int     `json:"version"`
	Entries []Entry `json:"accepted"`
}

var conflictMarker = regexp.MustCompile(`(?m)^<{7} `)

// Parse reads a baseline. An error that has a line is a *project.LineError.
func Parse(text []byte) (*Baseline, error) {
	located := func(offset int, message string) error {
		return &project.LineError{Line: bytes.Count(text[:min(offset, len(text))], []byte("\n")) + 1, Message: message}
	}
	if at := conflictMarker.FindIndex(text); at != nil {
		return nil, located(at[0], "the baseline has an unresolved merge conflict")
	}
	var b Baseline
	err := json.Unmarshal(text, &b)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, located(int(syntax.Offset), "not a baseline: invalid JSON: "+syntax.Error())
	}
	if b.Version > formatVersion {
		return nil, fmt.Errorf("baseline version %d is newer than this agentlint, which reads version %d", b.Version, formatVersion)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && b.Entries != nil {
		want := "an object"
		switch wrong.Type.Kind() {
		case reflect.Int:
			want = "a whole number, with no quotes or point"
		case reflect.String:
			want = "a string"
		}
		return nil, located(int(wrong.Offset), wrong.Field+" must be "+want)
	}
	if b.Version != formatVersion || b.Entries == nil {
		return nil, errors.New(`not a baseline: it needs "version": 1 and an "accepted" list, as --write-baseline writes`)
	}
	for i, e := range b.Entries {
		if e.Rule == "" || e.Path == "" || e.Count < 1 {
			return nil, fmt.Errorf("entry %d of the baseline needs a rule, a path and a count of 1 or more", i+1)
		}
	}
	return &b, nil
}

// New returns a baseline that accepts the findings.
func New(findings []*finding.Finding) *Baseline {
	b := &Baseline{Version: formatVersion, Entries: []Entry{}}
	index := map[identity]int{}
	for _, f := range findings {
		entry := entryOf(f)
		if at, twin := index[entry.identity()]; twin {
			b.Entries[at].Count++
			continue
		}
		index[entry.identity()] = len(b.Entries)
		b.Entries = append(b.Entries, entry)
	}
	return b
}

// Carry copies in the entries of an older baseline that keep selects, and
// returns how many findings that added.
func (b *Baseline) Carry(old *Baseline, keep func(Entry) bool) (added int) {
	index := map[identity]int{}
	for i, entry := range b.Entries {
		index[entry.identity()] = i
	}
	for _, entry := range old.Entries {
		switch at, present := index[entry.identity()]; {
		case !keep(entry):
		case !present:
			b.Entries = append(b.Entries, entry)
			added += entry.Count
		case entry.Count > b.Entries[at].Count:
			added += entry.Count - b.Entries[at].Count
			b.Entries[at].Count = entry.Count
		}
	}
	return added
}

// Encode returns the file's bytes. Entries are sorted by content, not position,
// so moving code does not change the file.
func (b *Baseline) Encode() ([]byte, error) {
	slices.SortStableFunc(b.Entries, func(x, y Entry) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Function, y.Function),
			cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Code, y.Code))
	})
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(b)
	return out.Bytes(), err
}

// Accepts reports, for each finding, whether the baseline accounts for it. Where
// twins outnumber their entry, those given first are accepted. An entry whose
// file is gone can stand for the same code in another file.
func (b *Baseline) Accepts(findings []*finding.Finding, gone func(path string) bool) []bool {
	left := map[identity]int{}
	for _, entry := range b.Entries {
		if gone(entry.Path) {
			left[entry.identity().anywhere()] += entry.Count
		} else {
			left[entry.identity()] += entry.Count
		}
	}
	accepted := make([]bool, len(findings))
	for i, f := range findings {
		id := entryOf(f).identity()
		if left[id] == 0 {
			id = id.anywhere()
		}
		if left[id] > 0 {
			left[id]--
			accepted[i] = true
		}
	}
	return accepted
}
