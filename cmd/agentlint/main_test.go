package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentlint/agentlint/internal/driver"
	"github.com/agentlint/agentlint/internal/git/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"agentlint": main})
}

// TestCLI runs the scripts in testdata/cli. Those named git_* need git.
func TestCLI(t *testing.T) {
	scripts, err := filepath.Glob("../../testdata/cli/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	needsGit := func(script string) bool { return strings.HasPrefix(filepath.Base(script), "git_") }
	t.Run("plain", func(t *testing.T) {
		runScripts(t, slices.DeleteFunc(slices.Clone(scripts), needsGit))
	})
	t.Run("git", func(t *testing.T) {
		gittest.Need(t)
		runScripts(t, slices.DeleteFunc(slices.Clone(scripts), func(script string) bool { return !needsGit(script) }))
	})
}

func runScripts(t *testing.T, scripts []string) {
	testscript.Run(t, testscript.Params{
		Files:               scripts,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "resave": resave},
		Setup: func(env *testscript.Env) error {
			// The race detector would otherwise sleep for a second at each exit.
			env.Vars = slices.Concat(env.Vars, gittest.Env, []string{"GORACE=atexit_sleep_ms=0"})
			return nil
		},
	})
}

// status CODE COMMAND... runs a command and checks its exit code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// resave FORM FILE... rewrites files as some other editor would save them.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		text := ts.ReadFile(name)
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		ts.Check(err)
		saved, ok := map[string]string{
			"notepad": "\ufeff" + crlf, "utf16": utf16, "cr": strings.ReplaceAll(text, "\n", "\r"),
			"latin1": strings.ReplaceAll(text, "é", "\xe9"),
		}[args[0]]
		if !ok {
			ts.Fatalf("unknown form %q", args[0])
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(saved), 0o600))
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/usage.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range new(command).flagGroups() {
		group.flags.VisitAll(func(f *pflag.Flag) {
			if !bytes.Contains(page, []byte("`--"+f.Name)) {
				t.Errorf("docs/usage.md does not mention --%s", f.Name)
			}
		})
	}
	for line := range strings.SplitSeq(helpText(), "\n") {
		if len(line) > 80 {
			t.Errorf("this line of --help does not fit a terminal: %s", line)
		}
	}
}

func TestParsePlace(t *testing.T) {
	for text, want := range map[string]driver.Place{
		"a.py:12": {File: "a.py", Line: 12}, "a.py:12:5:": {File: "a.py", Line: 12}, `C:\a.py:3`: {File: `C:\a.py`, Line: 3},
		"a.py": {}, "a.py:0": {}, ":3": {}, "12": {},
	} {
		if got, err := parsePlace(text); (err == nil) != (want.Line > 0) || err == nil && got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestSplitGlobs(t *testing.T) {
	got := splitGlobs([]string{"a, *.{py,go},b", "c"})
	if want := []string{"a", "*.{py,go}", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
