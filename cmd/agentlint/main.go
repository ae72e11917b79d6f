// Agentlint traces the text that a language model controls to the places in an
// agent's Python or Go code where it can do harm.
//
// Usage:
//
//	agentlint [flags] [./... | DIR/... | DIR | FILE]...
//
// Run agentlint --help for the flags; docs/usage.md has the details.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/driver"
	"github.com/agentlint/agentlint/internal/report"
	"github.com/agentlint/agentlint/internal/terminal"
)

// version is set for a release with -ldflags "-X main.version=1.2.3".
var version = "dev"

const (
	exitClean       = 0
	exitFindings    = 1
	exitFailure     = 2
	exitIncomplete  = 3
	exitInterrupted = 130 // what a shell reports after Ctrl-C
)

func main() {
	serveVet(os.Args[1:])
	driver.TuneCollector()
	os.Exit(standalone(analyze))
}

// standalone runs agentlint as a command of its own, and returns the exit code.
func standalone(engine driver.Engine) int {
	// A closed pipe then fails the write, instead of killing the process.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process, whatever it is doing
	return run(ctx, os.Args[1:], os.Stdout, os.Stderr, engine)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer, engine driver.Engine) int {
	c, err := parseCommand(args)
	c.Version, c.Stdout, c.Stderr = buildVersion(), stdout, stderr
	var outcome driver.Outcome
	if err == nil {
		outcome, err = c.execute(ctx, engine)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return exitInterrupted // in silence, since stderr may be what is blocked
	case err != nil:
		complain(stderr, c.Color, err)
		return exitFailure
	case c.exitZero:
		return exitClean
	case outcome.Findings:
		return exitFindings
	case outcome.Incomplete:
		return exitIncomplete
	}
	return exitClean
}

func (c *command) execute(ctx context.Context, engine driver.Engine) (outcome driver.Outcome, err error) {
	if c.Dir, err = os.Getwd(); err != nil {
		return outcome, fmt.Errorf("cannot find the current folder: %w", err)
	}
	var text bytes.Buffer
	switch {
	case c.help:
		return outcome, driver.Write(ctx, c.Stdout, []byte(helpText()))
	case c.version:
		return outcome, driver.Write(ctx, c.Stdout, []byte("agentlint "+c.Version+"\n"))
	case c.listRules && c.Format == driver.JSON:
		err = report.ListRulesJSON(&text, c.Version)
	case c.listRules:
		err = report.ListRules(&text, c.Style())
	case c.explain != "":
		rule, _ := rules.Lookup(c.explain) // parseCommand has checked it
		err = report.Explain(&text, rule, c.Style())
	default:
		return driver.Run(ctx, c.Options, engine)
	}
	if err != nil {
		return outcome, err
	}
	return outcome, c.Deliver(ctx, text.Bytes())
}

// complain escapes the message, which may quote the scanned project.
func complain(stderr io.Writer, color terminal.Mode, err error) {
	text := terminal.NewPalette(color, stderr).Paint(terminal.Error, "error:") + " "
	for i, line := range strings.Split(err.Error(), "\n") {
		if i > 0 {
			text += "       "
		}
		text += terminal.Inert(terminal.Escape(strings.ReplaceAll(line, "\t", "  "))) + "\n"
	}
	_, _ = io.WriteString(stderr, text) // there is nowhere left to report this
}

// buildVersion falls back to the version that go install or go build recorded.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "dev" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}
