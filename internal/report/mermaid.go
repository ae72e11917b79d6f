package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/finding"
)

// InventoryMermaid writes a flowchart from entries to capabilities. One edge
// stands for all of an entry's sinks with one capability and verdict, because
// a node for each sink makes a real project unreadable.
func InventoryMermaid(w io.Writer, r *Report) error {
	p := newPrinter(w, Options{})
	p.line("flowchart LR")
	if len(r.Entries) == 0 {
		p.line(`  none["no model entry points"]`)
	}
	seen := map[string]bool{}
	for i, entry := range r.Entries {
		name, place := clip(prose(entry.Name), maxNameColumns), toJSONPlace(entry.Span)
		p.line(fmt.Sprintf(`  e%d["%s<br/>%s, %s:%d"]`,
			i, mermaidText(name), mermaidText(entry.Kind), mermaidText(p.path(place.Path)), place.Line))
		for _, reach := range entry.Reaches {
			seen[reach.Capability] = true
		}
	}
	capabilities := slices.Sorted(maps.Keys(seen))
	for i, capability := range capabilities {
		p.line(fmt.Sprintf(`  c%d(["%s"])`, i, mermaidText(capability)))
	}
	for e, entry := range r.Entries {
		for c, capability := range capabilities {
			for v, sinks := range sinksByVerdict(entry, capability) {
				if sinks == 0 {
					continue
				}
				label := "guard " + strings.ReplaceAll(verdicts[v].name, "-", " ")
				if sinks > 1 {
					label += ", " + count(sinks, "sink")
				}
				p.line(fmt.Sprintf(`  e%d %s|"%s"| c%d`, e, verdicts[v].arrow, label, c))
			}
		}
	}
	return p.flush()
}

func sinksByVerdict(entry finding.Entry, capability string) []int {
	sinks := make([]int, len(verdicts))
	for _, reach := range entry.Reaches {
		if reach.Capability == capability {
			sinks[rank(reach.Guard)]++
		}
	}
	return sinks
}

// mermaidText writes all but plainly harmless characters as entity codes. A
// label is parsed as Mermaid, then as Markdown, then as HTML, and the graph may
// sit in a Markdown fence. An underscore is emphasis unless it is inside a word.
// Even spaces and colons count: Mermaid looks for "direction TB" and
// "style...:#" inside labels too.
func mermaidText(text string) string {
	runes := []rune(text)
	word := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		inner := r == '_' && word(i-1) && word(i+1)
		if word(i) || inner || strings.ContainsRune("./-", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
