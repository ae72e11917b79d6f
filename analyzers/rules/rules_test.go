package rules_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/analyzers/rules"
)

// Suppressions, baselines and configuration files hold these names.
func TestPublishedNamesRemain(t *testing.T) {
	for _, name := range strings.Fields(`
		code-injection shell-injection argument-injection path-traversal sql-injection request-forgery
		template-injection unsafe-deserialization unconfined-exec ast-attribute-access ast-unchecked-callee
		weak-code-sandbox first-token-allowlist allowlisted-launcher command-denylist weak-path-check
		unenforced-policy skipped-guard`) {
		if rule, ok := rules.Lookup(name); !ok || rule.Name != name {
			t.Errorf("Lookup(%q) = %q, %v", name, rule.Name, ok)
		}
	}
	if _, ok := rules.Lookup("code"); ok {
		t.Error("Lookup accepted part of a name")
	}
}

func TestNamesAreUnique(t *testing.T) {
	names := slices.Sorted(slices.Values(rules.Names()))
	if len(slices.Compact(names)) != len(rules.All()) {
		t.Errorf("a name is repeated in %v", rules.Names())
	}
}

func TestEveryRuleCarriesEachStandard(t *testing.T) {
	shape := regexp.MustCompile(`^(CWE-\d+ )+(OWASP LLM\d\d:2025 )+(OWASP ASI\d\d:2026 )+(ATLAS AML\.T\d{4} )+$`)
	for _, rule := range rules.All() {
		if ids := strings.Join(rule.References(), " "); !shape.MatchString(ids + " ") {
			t.Errorf("%s has ids %q", rule.Name, ids)
		}
	}
}

func TestGitHubShowsTheSameSeverity(t *testing.T) {
	bands := map[rules.Severity][2]float64{rules.Medium: {4, 6.9}, rules.High: {7, 8.9}}
	for _, rule := range rules.All() {
		if band := bands[rule.Severity]; rule.SecuritySeverity < band[0] || rule.SecuritySeverity > band[1] {
			t.Errorf("%s is %q but scores %.1f", rule.Name, rule.Severity, rule.SecuritySeverity)
		}
	}
}
