// Package pattern matches regular expressions that are written in
// JavaScript's dialect.
//
// A pattern runs on Go's linear-time engine when it can be translated. One
// with lookaround, a backreference or a count above Go's limit runs on a
// backtracking engine under a time limit. An [Index] tells which of thousands
// of patterns are worth running on a text.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// timeLimit bounds one search by the backtracking engine.
const timeLimit = time.Second

// ErrGaveUp means that a search was stopped: the text may or may not match.
var ErrGaveUp = errors.New("the pattern reached its time or backtracking limit")

// A Span is the byte range of a match.
type Span struct{ Start, End int }

// A Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	// Exactly one engine is set. The linear one is built on first use, since
	// most patterns of a large set never get past the index.
	linear       func() *regexp.Regexp
	backtracking *regexp2.Regexp

	codePoints bool
	required   []clause
}

type flags struct {
	ignoreCase, multiline, dotAll bool
	// codePoints is JavaScript's u flag. Without it a pattern sees UTF-16 units.
	codePoints bool
}

var leadingFlags = regexp.MustCompile(`^\(\?([ims]+)\)`)

// Compile parses a pattern. A leading group such as (?i) or (?ms) sets flags,
// and a \u{...} or \p{...} escape turns on JavaScript's u flag.
func Compile(source string, ignoreCase bool) (*Pattern, error) {
	f := flags{ignoreCase: ignoreCase}
	if m := leadingFlags.FindStringSubmatch(source); m != nil {
		source = source[len(m[0]):]
		f.ignoreCase = ignoreCase || strings.Contains(m[1], "i")
		f.multiline = strings.Contains(m[1], "m")
		f.dotAll = strings.Contains(m[1], "s")
	}
	f.codePoints = strings.Contains(source, `\u{`) || strings.Contains(source, `\p{`) || strings.Contains(source, `\P{`)
	if !f.codePoints {
		source = sourceInUnits(source)
	}

	p := &Pattern{codePoints: f.codePoints}
	t := translate(source, f)
	if outline, err := syntax.Parse(t.outline, syntax.Perl); err == nil {
		p.required = requiredBy(outline)
	}
	if t.faithful {
		if _, err := syntax.Parse(t.exact, syntax.Perl); err == nil {
			p.linear = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(t.exact) })
			return p, nil
		}
	}
	re, err := regexp2.Compile(source, f.options())
	if err != nil {
		// The library's message ends by quoting the whole pattern.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, fmt.Errorf("invalid pattern: %s", cause)
	}
	re.MatchTimeout = timeLimit
	p.backtracking = re
	return p, nil
}

func (f flags) options() regexp2.RegexOptions {
	options := regexp2.ECMAScript
	if f.ignoreCase {
		options |= regexp2.IgnoreCase
	}
	if f.multiline {
		options |= regexp2.Multiline
	}
	if f.dotAll {
		options |= regexp2.Singleline
	}
	if f.codePoints {
		options |= regexp2.Unicode
	}
	return options
}

// Quote returns the pattern that matches text literally.
func Quote(text string) string { return regexp.QuoteMeta(text) }

// Find returns the first limit matches in text, or all if limit is negative.
// The only error is [ErrGaveUp].
func (p *Pattern) Find(text string, limit int) ([]Span, error) {
	subject := text
	if !p.codePoints {
		subject = inUnits(text)
	}
	spans, err := p.search(subject, limit)
	if len(subject) != len(text) {
		spansFromUnits(text, spans)
	}
	return spans, err
}

func (p *Pattern) search(subject string, limit int) ([]Span, error) {
	var spans []Span
	if p.linear != nil {
		for _, at := range p.linear().FindAllStringIndex(subject, limit) {
			spans = append(spans, Span{at[0], at[1]})
		}
		return spans, nil
	}
	m, err := p.backtracking.FindStringMatch(subject)
	for ; m != nil; m, err = p.backtracking.FindNextMatch(m) {
		start, length := m.ByteRange()
		if spans = append(spans, Span{start, start + length}); len(spans) == limit {
			break
		}
	}
	if err != nil {
		// The library's error quotes the text, which may be large or secret.
		return nil, ErrGaveUp
	}
	return spans, nil
}
