//go:build unix

package project

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPipes(t *testing.T) {
	base := tree(t, "project/a.py project/pkg/b.py project/source.txt outside/c.py")
	dir := filepath.Join(base, "project")
	for name, target := range map[string]string{
		"again.py": "a.py", "only.py": "source.txt", "pkg/up": "..", "alias": "pkg",
		"away": "../outside", "away.py": "../outside/c.py", "dangling.py": "nothing", "loop.py": "loop.py",
		".venv": "../outside",
	} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, pipe := range []string{"pipe.py", "pipe", ".gitignore", "pkg/go.mod"} {
		if err := syscall.Mkfifo(filepath.Join(dir, pipe), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, c := load(t, dir, Options{})
	wantFiles(t, c, "a.py only.py pkg/b.py")
	wantProblems(t, c,
		"away skipped=false a link to a folder outside the project",
		"away.py skipped=true a link to a file outside the project",
		"dangling.py skipped=true a link to a file that does not exist",
		"loop.py skipped=true a link that cannot be resolved: too many links",
		"pipe.py skipped=true a named pipe",
		"pkg/go.mod skipped=false a named pipe")

	if p, _ := load(t, dir, Options{}, "again.py"); !p.Selects("a.py") {
		t.Error("a link given as an argument does not select its target")
	}
	_, c = load(t, dir, Options{}, "away")
	wantFiles(t, c, "c.py")
}

func TestUnreadable(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read every file")
	}
	dir := tree(t, "a.py secret.py")
	if err := os.Chmod(filepath.Join(dir, "secret.py"), 0); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(dir, "locked"), 0); err != nil {
		t.Fatal(err)
	}
	_, c := load(t, dir, Options{})
	wantFiles(t, c, "a.py")
	wantProblems(t, c,
		"locked skipped=true the folder cannot be listed: permission denied",
		"secret.py skipped=true cannot be read: permission denied")
}
