package pattern

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxClauses is where one more clause stops paying for its bookkeeping.
	maxClauses = 4
	// maxClassSize admits [|;&] but not [a-z], which nearly every text meets.
	maxClassSize = 8
)

// A clause lists case-folded strings, of which every match contains one.
type clause []string

// strength estimates how few texts satisfy the clause.
func (c clause) strength() int {
	shortest := len(slices.MinFunc(c, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
	return 16*min(shortest, 8) - min(len(c), 15)
}

// requiredBy returns clauses that every match of re satisfies, strongest first:
//
//	(curl|wget)\s+http   needs CURL or WGET, and HTTP
func requiredBy(re *syntax.Regexp) []clause {
	var clauses []clause
	switch re.Op {
	case syntax.OpLiteral:
		// A rune above U+FFFF may be a stand-in, which no text contains.
		for part := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool { return r > lastSingleUnit }) {
			clauses = append(clauses, clause{fold(part)})
		}
	case syntax.OpCharClass:
		if members := classMembers(re.Rune); len(members) > 0 {
			clauses = append(clauses, members)
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			clauses = append(clauses, requiredBy(sub)...)
		}
	case syntax.OpAlternate:
		clauses = requiredByAny(re.Sub)
	}
	slices.SortStableFunc(clauses, func(a, b clause) int { return cmp.Compare(b.strength(), a.strength()) })
	return clauses[:min(len(clauses), maxClauses)]
}

// requiredByAny joins the nth clause of every branch into one.
func requiredByAny(branches []*syntax.Regexp) []clause {
	joined := make([]clause, maxClauses)
	used := 0
	for _, branch := range branches {
		clauses := requiredBy(branch)
		if len(clauses) == 0 {
			return nil
		}
		used = max(used, len(clauses))
		for n := range joined {
			joined[n] = append(joined[n], clauses[n%len(clauses)]...)
		}
	}
	return joined[:used]
}

// classMembers lists a small class, given as pairs of bounds, or returns nil.
func classMembers(bounds []rune) clause {
	var members clause
	for pair := range slices.Chunk(bounds, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if len(members) == maxClassSize || r > lastSingleUnit {
				return nil
			}
			members = append(members, fold(string(r)))
		}
	}
	return members
}

// fold maps all cases of a letter to one of them.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToUpper(r)
		}
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}
