package vocabulary

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/parallel"
)

// A Term recognises names, whatever their case convention. It is safe for concurrent use.
type Term struct {
	index int
	stems func() []string // one of which starts every match; they spare most names the expression
	re    [places]func() *regexp.Regexp
}

// A place is where in a name a term must stand.
type place int

const (
	anywhere place = iota
	atEnd
	whole
	places
)

const mostTerms = 128

var terms []*Term

func term(expr string) *Term {
	t := &Term{index: len(terms), stems: sync.OnceValue(func() []string { return stemsOf(expr) })}
	for at, around := range [places][2]string{{`\b`, `\b`}, {`\b`, `$`}, {`^`, `$`}} {
		t.re[at] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(around[0] + "(?:" + expr + ")" + around[1]) })
	}
	terms = append(terms, t)
	return t
}

// A spelled name has two bits for each term and place: whether it has been tried, and whether it matched.
type spelled struct {
	words    string
	verdicts [2 * mostTerms * places / 64]atomic.Uint64
}

var names parallel.Memo[string, *spelled]

func (t *Term) match(at place, name string) bool {
	s := names.Get(name, func() *spelled { return &spelled{words: Words(name)} })
	bit := 2 * (t.index*int(places) + int(at))
	verdict := s.verdicts[bit/64].Load() >> (bit % 64) & 3
	if verdict == 0 {
		if verdict = 1; t.mayMatch(at, s.words) && t.re[at]().MatchString(s.words) {
			verdict = 3
		}
		s.verdicts[bit/64].Or(verdict << (bit % 64))
	}
	return verdict == 3
}

func (t *Term) mayMatch(at place, words string) bool {
	stems := t.stems()
	for i := range len(words) + 1 {
		if i > 0 && (at == whole || words[i-1] != ' ' && words[i-1] < utf8.RuneSelf) {
			continue
		}
		for _, stem := range stems {
			if strings.HasPrefix(words[i:], stem) {
				return true
			}
		}
	}
	return false
}

const stemLength = 5

// stemsOf returns the first few letters of all that an expression matches.
func stemsOf(expr string) []string {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		panic(err) // tests use every term
	}
	var stems []string
	var extend func(open []string, re *syntax.Regexp) []string
	extend = func(open []string, re *syntax.Regexp) (longer []string) {
		switch re.Op {
		case syntax.OpLiteral:
			for _, start := range open {
				if start += string(re.Rune); len(start) < stemLength {
					longer = append(longer, start)
				} else {
					stems = append(stems, start)
				}
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpEmptyMatch:
			for _, sub := range re.Sub {
				open = extend(open, sub)
			}
			return open
		case syntax.OpQuest:
			return append(extend(open, re.Sub[0]), open...)
		case syntax.OpAlternate:
			for _, sub := range re.Sub {
				longer = append(longer, extend(open, sub)...)
			}
		default:
			stems = append(stems, open...)
		}
		return longer
	}
	short := extend([]string{""}, re)
	return append(stems, short...)
}

// In reports whether some words of a name are the term.
func (t *Term) In(name string) bool { return t.match(anywhere, name) }

// Ends reports whether the last words of a name are the term.
func (t *Term) Ends(name string) bool { return t.match(atEnd, name) }

// Is reports whether the whole name is the term.
func (t *Term) Is(name string) bool { return t.match(whole, name) }

// Words spells allowedHTTPHosts and ALLOWED_HTTP_HOSTS as "allowed http hosts".
func Words(name string) string {
	words := make([]byte, 0, 64)
	previous, apart := ' ', false
	for i, r := range name {
		if unicode.IsUpper(r) {
			next, _ := utf8.DecodeRuneInString(name[i+utf8.RuneLen(r):])
			apart = apart || unicode.IsLower(previous) || unicode.IsLower(next)
		}
		if previous = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			apart = true
			continue
		}
		if apart && len(words) > 0 {
			words = append(words, ' ')
		}
		words, apart = utf8.AppendRune(words, unicode.ToLower(r)), false
	}
	return string(words)
}

// Prepare does ahead of time what the first use of each term would.
func Prepare() {
	for _, t := range terms {
		t.stems()
	}
}
