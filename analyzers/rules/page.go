package rules

import (
	"strings"

	"github.com/agentlint/agentlint/docs"
)

// Page returns the rule's documentation as Markdown: a title, the summary and
// the ids, then the same five sections for every rule.
func (r Rule) Page() string {
	page, err := docs.Rules.ReadFile("rules/" + r.Name + ".md")
	if err != nil {
		return "" // not a rule of the catalogue
	}
	// Git on Windows may have converted the line endings before the build.
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}
