// Package prerequisite finds the outside programs that tests need. It is not a
// public API.
package prerequisite

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program on PATH. If there is none it skips the
// test, or fails it when CI is set, where a skip would go unnoticed.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is needed in CI: %v", name, err)
	}
	t.Skipf("%s is not installed", name)
	return ""
}
