package rules_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/docs"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/rules")

var sections = []string{"## What it finds", "## Why it matters", "## Flawed", "## Fixed", "## Limits"}

func TestPagesHaveTheSameSections(t *testing.T) {
	for _, rule := range rules.All() {
		got := regexp.MustCompile(`(?m)^## .*`).FindAllString(rule.Page(), -1)
		if !slices.Equal(got, sections) {
			t.Errorf("%s.md has sections %q, want %q", rule.Name, got, sections)
		}
	}
}

func TestEveryPageHasARule(t *testing.T) {
	pages, err := fs.Glob(docs.Rules, "rules/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		name := strings.TrimSuffix(path.Base(page), ".md")
		if _, ok := rules.Lookup(name); !ok && name != "README" {
			t.Errorf("docs/%s describes no rule", page)
		}
	}
}

// All of a page above its first section comes from the catalogue.
func TestPageHeadsAreCurrent(t *testing.T) {
	for _, rule := range rules.All() {
		_, body, ok := strings.Cut(rule.Page(), sections[0])
		if !ok {
			t.Errorf("docs/rules/%s.md is missing or lacks %q", rule.Name, sections[0])
			continue
		}
		head := fmt.Sprintf("# %s\n\n%s\n\n- Kind: %s rule\n- Severity: %s\n- References: %s\n\n",
			rule.Name, rule.Summary, rule.Kind, rule.Severity, strings.Join(rule.References(), ", "))
		checkCurrent(t, rule.Name+".md", head+sections[0]+body)
	}
}

const indexText = `# Rules

Each page is also built in: ~agentlint --explain RULE~. The tests run every page's flawed and fixed example.

Severity belongs to a rule, and confidence to a finding. Low confidence is hidden unless you pass
~--min-confidence low~.

## Flow rules

A flow rule needs a trace from a place where the model's text enters to a sink, and reports at the sink.

%s
## Guard rules

A guard rule names the hole in a check or a policy. It reports there, and replaces the flow finding that it explains.

%s
## References

Pages cite CWE, the OWASP Top 10 for LLM Applications (LLM ids), the OWASP Top 10 for Agentic Applications (ASI ids) and
MITRE ATLAS (AML ids). The mapping is this project's own.

## Editing these pages

This index and each page's lines above "What it finds" are generated from ~analyzers/rules/catalogue.go~. Edit the rest
of a page in place, using only paragraphs, bullets and fenced code. To refresh the generated parts:

    go test ./analyzers/rules -run Current -update
`

func TestIndexIsCurrent(t *testing.T) {
	table := func(kind rules.Kind) string {
		rows := "| Rule | Severity | Summary |\n|---|---|---|\n"
		for _, rule := range rules.All() {
			if rule.Kind == kind {
				rows += fmt.Sprintf("| [%s](%[1]s.md) | %s | %s |\n", rule.Name, rule.Severity, rule.Summary)
			}
		}
		return rows
	}
	index := fmt.Sprintf(indexText, table(rules.Flow), table(rules.Guard))
	checkCurrent(t, "README.md", strings.ReplaceAll(index, "~", "`"))
}

func checkCurrent(t *testing.T, name, want string) {
	t.Helper()
	file := filepath.Join("..", "..", "docs", "rules", name)
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != want {
		t.Errorf("docs/rules/%s is stale; run: go test ./analyzers/rules -run Current -update", name)
	}
}
