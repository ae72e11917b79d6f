package terminal_test

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/agentlint/agentlint/internal/terminal"
)

func TestColorOnATerminal(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	t.Cleanup(func() { _ = pty.Close() })
	for _, c := range []struct {
		mode          terminal.Mode
		noColor, term string
		want          bool
	}{
		{terminal.Auto, "", "xterm", true},
		{terminal.Auto, "1", "xterm", false},
		{terminal.Auto, "", "dumb", false},
		{terminal.Never, "", "xterm", false},
		{terminal.Always, "1", "dumb", true},
	} {
		t.Setenv("NO_COLOR", c.noColor)
		t.Setenv("TERM", c.term)
		if got := painted(terminal.NewPalette(c.mode, pty)); got != c.want {
			t.Errorf("--color %v, NO_COLOR=%q, TERM=%s: colour is %v", c.mode, c.noColor, c.term, got)
		}
	}

	if err := unix.IoctlSetWinsize(int(pty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 93}); err != nil {
		t.Fatal(err)
	}
	if got := terminal.Columns(pty); got != 93 {
		t.Errorf("Columns = %d, want 93", got)
	}
}
