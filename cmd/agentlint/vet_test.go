package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestVet runs the real go vet, with this test's binary as agentlint.
func TestVet(t *testing.T) {
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip("the go command is not installed")
	}
	tool, err := exec.LookPath("agentlint") // TestMain has put it first
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/vet",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "AGENTLINT="+tool, "GOCACHE="+strings.TrimSpace(string(cache)),
				"GOPROXY=off", "GOTOOLCHAIN=local", "GORACE=atexit_sleep_ms=0")
			return nil
		},
	})
}

func TestCalledByVet(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"vet.cfg": `{"ImportPath": "a", "GoFiles": ["a.go"]}`, "setup.cfg": "[metadata]\n", "other.cfg": "{}"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]bool{
		"-V=full": true, "-flags": true, "vet.cfg": true, "-json vet.cfg": true,
		"": false, "--version": false, "help": false, "./...": false, "-- -flags": false,
		"setup.cfg": false, "--config other.cfg": false, "absent.cfg": false,
	} {
		if got := calledByVet(strings.Fields(args)); got != want {
			t.Errorf("calledByVet(%q) = %t", args, got)
		}
	}
}
