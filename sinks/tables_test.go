package sinks

import (
	"regexp"
	"slices"
	"testing"
)

func TestProgramsTable(t *testing.T) {
	var table struct{ Program []*Command }
	mustDecode("programs.toml", &table)
	if len(table.Program) < 80 {
		t.Errorf("the table has %d programs, want at least 80", len(table.Program))
	}
	seen := map[string]bool{}
	for i, c := range table.Program {
		if len(c.Names) == 0 {
			t.Errorf("program %d has no name", i)
		}
		if !slices.Contains([]string{"", "runs", "writes"}, c.Always) || !slices.Contains([]string{"", "shell", "code"}, c.Grammar) {
			t.Errorf("%v: always is %q and grammar is %q", c.Names, c.Always, c.Grammar)
		}
		for _, name := range c.Names {
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			if seen[name] = true; Lookup("/usr/bin/"+name) == nil {
				t.Errorf("%s cannot be looked up", name)
			}
		}
	}
}

func TestSandboxesTable(t *testing.T) {
	if len(sandboxes()) == 0 {
		t.Fatal("the table is empty")
	}
	for _, box := range sandboxes() {
		for _, name := range box.Names {
			if findSandbox(name, []string{box.Subcommand}) != box {
				t.Errorf("an earlier row hides %s %s", name, box.Subcommand)
			}
		}
		named := box.Open
		for _, rule := range box.Rule {
			named = slices.Concat(named, rule.Opens, rule.Closes)
			if _, err := regexp.Compile(rule.Match); err != nil {
				t.Errorf("%v: %v", box.Names, err)
			}
		}
		for _, name := range named {
			if !slices.Contains(Capabilities, name) {
				t.Errorf("%v: %q is not a capability", box.Names, name)
			}
		}
	}
}
