// Package gittest builds files and git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Env keeps the user's own git configuration out of a test.
var Env = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Need skips a test if git is absent. In CI that is a failure.
func Need(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("git is not installed, and CI must have it")
		}
		t.Skip("git is not installed")
	}
}

// Run runs git in dir.
func Run(t *testing.T, dir string, args ...string) {
	t.Helper()
	Need(t)
	cmd := exec.CommandContext(t.Context(), "git", args...)
	// Under a commit hook, inherited variables would name the real repository.
	cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}, Env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// Commit commits everything in dir, making it a repository if it is not one.
func Commit(t *testing.T, dir string) {
	t.Helper()
	Run(t, dir, "init", "--quiet")
	Run(t, dir, "add", "--all")
	Run(t, dir, "commit", "--quiet", "--message", "Change")
}

// Tree returns a new folder, with links resolved, that holds the files.
func Tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	return dir
}

// Write puts files, named by slash-separated paths, in dir.
func Write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for path, text := range files {
		name := filepath.Join(dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
