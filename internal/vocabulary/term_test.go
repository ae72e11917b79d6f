package vocabulary

import (
	"math/rand/v2"
	"regexp/syntax"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"allowedHTTPHosts": "allowed http hosts", "ALLOWED_HTTP_HOSTS": "allowed http hosts", "__call__": "call",
		"tools/run-shell.py": "tools run shell py", "größeÄnderung": "größe änderung", "": "",
	} {
		if got := Words(name); got != want {
			t.Errorf("Words(%q) = %q, and not %q", name, got, want)
		}
	}
}

// example returns some text that an expression matches.
func example(re *syntax.Regexp, random *rand.Rand) (text string) {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return string(re.Rune[len(re.Rune)-1])
	case syntax.OpAlternate:
		return example(re.Sub[random.IntN(len(re.Sub))], random)
	case syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpQuest:
		if random.IntN(2) == 0 {
			return ""
		}
	}
	for _, sub := range re.Sub {
		text += example(sub, random)
	}
	return text
}

func TestStemsRuleOutNoMatch(t *testing.T) {
	if len(terms) > mostTerms {
		t.Fatalf("there are %d terms; raise mostTerms", len(terms))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, term := range terms {
		re, err := syntax.Parse(term.re[whole]().String(), syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			text := example(re, random)
			if !term.Is(text) {
				t.Errorf("%s is not %q", re, text)
			}
			for _, name := range []string{text, "my_" + text, "é" + text + "_too", "x" + text} {
				for at := range places {
					if want := term.re[at]().MatchString(Words(name)); term.match(at, name) != want {
						t.Errorf("%s on %q is not %v", term.re[at](), name, want)
					}
				}
			}
		}
	}
}
