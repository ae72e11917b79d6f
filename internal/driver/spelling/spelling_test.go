package spelling

import "testing"

func TestHint(t *testing.T) {
	valid := []string{"shell-injection", "sql-injection", "exclude"}
	for name, want := range map[string]string{
		"shell_injection": `did you mean "shell-injection"?`,
		"SQL":             `did you mean "sql-injection"?`,
		"excludes":        `did you mean "exclude"?`,
		"B602":            "choose from shell-injection, sql-injection, exclude",
		"":                "choose from shell-injection, sql-injection, exclude",
	} {
		if got := Hint(name, valid); got != want {
			t.Errorf("Hint(%q) = %s, want %s", name, got, want)
		}
	}
}
