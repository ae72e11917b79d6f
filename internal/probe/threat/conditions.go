package threat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentlint/agentlint/internal/probe/pattern"
)

// conditionDocument covers both spellings of a condition: operator and value
// in a list, or match_type and patterns under a name.
type conditionDocument struct {
	Field, Description string
	Operator           string
	Value              yaml.Node
	MatchType          string `yaml:"match_type"`
	Patterns           []yaml.Node
	CaseSensitive      bool `yaml:"case_sensitive"`
	Metric, Steps      yaml.Node
}

func (r *Rule) setConditions(conditions, expression *yaml.Node) error {
	if len(conditions.Content) == 0 {
		return problemAt(cmp.Or(conditions.Line, r.Line), "detection.conditions must list at least one condition")
	}
	var name string
	for i, node := range conditions.Content {
		if conditions.Kind == yaml.MappingNode && i%2 == 0 {
			name = node.Value
			continue
		}
		var doc conditionDocument
		if err := node.Decode(&doc); err != nil {
			return err
		}
		if !doc.Metric.IsZero() || !doc.Steps.IsZero() {
			r.Unsupported = "it needs a metric or a sequence of events"
			return nil
		}
		c, err := doc.compile(node.Line)
		if err != nil {
			return err
		}
		c.name = name
		r.conditions = append(r.conditions, c)
	}
	var err error
	if r.logic, err = parseLogic(expression.Value, r.conditions); err != nil {
		return problemAt(cmp.Or(expression.Line, conditions.Line), "detection.condition: %v", err)
	}
	return nil
}

func (doc *conditionDocument) compile(line int) (condition, error) {
	c := condition{field: doc.Field, description: strings.TrimSpace(doc.Description)}
	values := doc.Patterns
	if !doc.Value.IsZero() {
		values = append(values, doc.Value)
	}
	if doc.Field == "" || len(values) == 0 {
		return c, problemAt(line, "a condition needs a field, and a value or patterns")
	}
	operator := cmp.Or(doc.Operator, doc.MatchType, "regex")
	// The reference engine keeps case for `operator: exact`, but not for `match_type: exact`.
	ignoreCase := !doc.CaseSensitive && doc.Operator != "exact"
	for _, node := range values {
		var source string
		if err := node.Decode(&source); err != nil {
			return c, err
		}
		if source == "" {
			return c, problemAt(node.Line, "the value is empty")
		}
		switch operator {
		case "regex":
		case "contains":
			source = pattern.Quote(source)
		case "starts_with":
			source = "^" + pattern.Quote(source)
		case "exact":
			source = "^" + pattern.Quote(source) + "$"
		default:
			return c, problemAt(line, "unknown operator %q; expected regex, contains, starts_with or exact", operator)
		}
		p, err := pattern.Compile(source, ignoreCase)
		if err != nil {
			return c, problemAt(node.Line, "%v", err)
		}
		c.patterns = append(c.patterns, p)
	}
	return c, nil
}

// A logic combines conditions, asking holds only about those it needs.
type logic func(holds func(condition int) bool) bool

func anyOf(parts []logic) logic {
	return func(holds func(int) bool) bool {
		return slices.ContainsFunc(parts, func(part logic) bool { return part(holds) })
	}
}

func allOf(parts []logic) logic {
	return func(holds func(int) bool) bool {
		return !slices.ContainsFunc(parts, func(part logic) bool { return !part(holds) })
	}
}

func only(condition int) logic {
	return func(holds func(int) bool) bool { return holds(condition) }
}

// parseLogic reads any, all, or an expression such as `a AND NOT (b OR c)`.
func parseLogic(text string, conditions []condition) (logic, error) {
	each := make([]logic, len(conditions))
	for i := range each {
		each[i] = only(i)
	}
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case word == "any", word == "or":
		return anyOf(each), nil
	case word == "all", word == "and", word == "" && len(each) == 1:
		return allOf(each), nil
	case conditions[0].name == "":
		return nil, fmt.Errorf("expected any or all, found %q", text)
	}
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text)
	p := logicParser{words: strings.Fields(spaced), conditions: conditions}
	parsed := p.disjunction()
	if len(p.words) > 0 {
		p.expected("AND or OR")
	}
	return parsed, p.err
}

type logicParser struct {
	words      []string
	conditions []condition
	err        error
}

func (p *logicParser) accept(word string) bool {
	if len(p.words) == 0 || !strings.EqualFold(p.words[0], word) {
		return false
	}
	p.words = p.words[1:]
	return true
}

func (p *logicParser) expected(what string) {
	found := "the end"
	if len(p.words) > 0 {
		found = fmt.Sprintf("%q", p.words[0])
	}
	p.err = cmp.Or(p.err, fmt.Errorf("expected %s, found %s", what, found))
}

func (p *logicParser) disjunction() logic {
	parts := []logic{p.conjunction()}
	for p.accept("or") {
		parts = append(parts, p.conjunction())
	}
	return anyOf(parts)
}

func (p *logicParser) conjunction() logic {
	parts := []logic{p.operand()}
	for p.accept("and") {
		parts = append(parts, p.operand())
	}
	return allOf(parts)
}

func (p *logicParser) operand() logic {
	if p.accept("not") {
		inner := p.operand()
		return func(holds func(int) bool) bool { return !inner(holds) }
	}
	if p.accept("(") {
		inner := p.disjunction()
		if !p.accept(")") {
			p.expected("a closing parenthesis")
		}
		return inner
	}
	for i, c := range p.conditions {
		if p.accept(c.name) {
			return only(i)
		}
	}
	p.expected("the name of a condition")
	return nil
}
