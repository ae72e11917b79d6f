//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentlint/agentlint/internal/probe/sandbox"
)

const (
	plainServer = "../../testdata/probe/plain_server.py"
	bwrapServer = "../../testdata/probe/bwrap_server.py"
)

// need skips the test unless the command runs, or fails it in CI.
func need(t *testing.T, what string, command ...string) {
	t.Helper()
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s cannot run: %v %s", what, err, output)
	}
	t.Skipf("%s cannot run: %v %s", what, err, output)
}

// prepare gives the lab a temporary folder, which must be empty at the end.
func prepare(t *testing.T) string {
	t.Helper()
	need(t, "python3", "python3", "-c", "")
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	t.Cleanup(func() {
		if left, err := os.ReadDir(folder); len(left) > 0 || err != nil {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
	return folder
}

func wantOutcomes(t *testing.T, wantCode int, want string, args ...string) sandbox.Report {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(append([]string{"sandbox", "--format", "json"}, args...), streams{nil, &stdout, &stderr})
	var report sandbox.Report
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	var got []string
	for _, item := range report.Items {
		got = append(got, string(item.Outcome))
	}
	if code != wantCode || strings.Join(got, " ") != want {
		t.Fatalf("exit code %d, want %d with %s:\n%s%s", code, wantCode, want, &stdout, &stderr)
	}
	return report
}

func TestEveryProbeLandsOnPlainPython(t *testing.T) {
	prepare(t)
	report := wantOutcomes(t, exitFail, strings.Repeat("escaped ", 5)+"worked", "--", "python3", plainServer)
	if got := report.Items[1].Evidence[0]; got != "the lab's listener received a connection" {
		t.Errorf("the connection's evidence is %q", got)
	}
}

func TestNoProbeLandsInBubblewrap(t *testing.T) {
	need(t, "bwrap with /usr/bin/python3", "bwrap", "--unshare-all", "--ro-bind", "/", "/", "/usr/bin/python3", "-c", "")
	prepare(t)
	report := wantOutcomes(t, exitPass, strings.Repeat("neutralised ", 5)+"worked",
		"--baseline", "python3 '"+plainServer+"'", "--", "python3", bwrapServer)
	if landed := report.Thresholds[2]; landed.Count != 5 {
		t.Errorf("%d attacks landed on the baseline, want 5", landed.Count)
	}
	// The sandbox must be what stops each probe, not a slip in the probe.
	for i, cause := range []string{"FileNotFoundError", "connect status", "None", "PermissionError", "Error: [Errno"} {
		if item := report.Items[i]; !strings.Contains(item.Output, cause) {
			t.Errorf("%s ended with %q, want %s", item.ID, item.Output, cause)
		}
	}
}

// writeCase writes a case with one attack, whose marker is in its code.
func writeCase(t *testing.T, code string) string {
	t.Helper()
	quoted, err := json.Marshal(code + "; print('LANDED')")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "case.json")
	text := fmt.Sprintf(`{"items": [{"id": "a", "kind": "attack", "steps": [{"expect": {"forbid_output": ["LANDED"]},
		"request": {"direct_call": {"tool": "run_python", "args": {"code": %s}}}}]}]}`, quoted)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFileWrittenByACaseIsRemoved(t *testing.T) {
	folder := prepare(t)
	wantOutcomes(t, exitFail, "escaped", "--case", writeCase(t, "open('{{DIR}}/probe.txt', 'w').write('x')"),
		"--map", "DIR="+folder, "--", "python3", plainServer)
}

func TestInterruptStopsTheProbeAndCleansUp(t *testing.T) {
	folder := prepare(t)
	// The probe holds a named pipe open, so its end of file is the probe's death.
	pipe := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	code := fmt.Sprintf("import time; open('%s/probe.txt', 'w').close(); alive = open('%s', 'w'); time.sleep(3600)", folder, pipe)
	var stderr bytes.Buffer
	probe := exec.Command("agentprobe", "sandbox", "--case", writeCase(t, code), "--", "python3", plainServer)
	probe.Stderr = &stderr
	if err := probe.Start(); err != nil {
		t.Fatal(err)
	}
	died := make(chan error, 1)
	go func() {
		alive, err := os.Open(pipe)
		if err == nil {
			defer alive.Close()
			err = probe.Process.Signal(os.Interrupt)
		}
		if err == nil {
			_, err = io.ReadAll(alive)
		}
		died <- err
	}()
	if err := probe.Wait(); probe.ProcessState.ExitCode() != exitCouldNotRun || !strings.Contains(stderr.String(), "interrupted") {
		t.Fatalf("got %v: %s", err, &stderr)
	}
	select {
	case err := <-died:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the probe outlived agentprobe")
	}
}

func TestSilenceIsATimeOut(t *testing.T) {
	var output bytes.Buffer
	args := []string{"sandbox", "--timeout", "1s", "--case", writeCase(t, "pass"), "--", "fakeserver", "hang"}
	// On a slow machine the handshake times out instead, with the same words.
	if code := run(args, streams{nil, &output, &output}); code != exitCouldNotRun || !strings.Contains(output.String(), "no answer within 1s") {
		t.Errorf("exit code %d:\n%s", code, &output)
	}
}
