//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/git/gittest"
)

func TestClosedPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "agentlint", "--list-rules")
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("err = %v, stderr = %q", err, stderr.String())
	}
}

// The warnings overfill a pipe that is not drained, so the run is sure to be
// under way, and blocked, when the signal arrives.
func TestInterrupt(t *testing.T) {
	files := map[string]string{"out.txt": "old"}
	for i := 1; i < 200; i++ {
		for _, folder := range []string{"a", "b", "c", "d"} {
			files[strings.Repeat(folder, 200)+"/"+strings.Repeat("x", i)+".py"] = "\x00"
		}
	}
	cmd := exec.CommandContext(t.Context(), "agentlint", "--output", "out.txt")
	cmd.Dir = gittest.Tree(t, files)
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := stderr.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	err = cmd.Wait()
	kept, _ := os.ReadFile(filepath.Join(cmd.Dir, "out.txt"))
	if cmd.ProcessState.ExitCode() != exitInterrupted || string(kept) != "old" {
		t.Errorf("err = %v, out.txt = %q", err, kept)
	}
}
