// Agentprobe tests an agent at run time. It sends probes through a code tool
// to show whether its sandbox holds, and matches threat rules on recorded tool
// calls. It is a command of its own so that agentlint never runs anything.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/agentlint/agentlint/internal/terminal"
)

// version is set by the linker for a release.
var version = "dev"

const (
	exitPass        = 0
	exitFail        = 1
	exitCouldNotRun = 2
)

const (
	overview = `Usage:
  agentprobe sandbox [flags] -- COMMAND...          test the sandbox of an MCP server's code tool
  agentprobe calls --rules FILE|DIR [LOG.jsonl|-]   match threat rules on recorded events
  agentprobe --version

Run agentprobe sandbox --help or agentprobe calls --help for the flags.
`
	exitCodes = "\nExit codes: 0 pass, 1 fail, 2 could not run.\n"
)

type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	os.Exit(run(os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

func run(args []string, std streams) int {
	if len(args) == 0 {
		_, _ = io.WriteString(std.err, overview+exitCodes)
		return exitCouldNotRun
	}
	var code int
	var err error
	switch args[0] {
	case "sandbox":
		code, err = runSandbox(args[1:], std)
	case "calls":
		code, err = runCalls(args[1:], std)
	case "--version":
		_, err = fmt.Fprintln(std.out, "agentprobe", version)
	case "--help", "-h", "help":
		_, err = io.WriteString(std.out, overview+exitCodes)
	default:
		err = fmt.Errorf("unknown command %q; expected sandbox or calls", args[0])
	}
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return exitPass
	case err != nil:
		_, _ = fmt.Fprintln(std.err, "agentprobe:", terminal.Escape(strings.ReplaceAll(err.Error(), "\n", "; ")))
		return exitCouldNotRun
	}
	return code
}

// A flagSet has the flags that both commands take.
type flagSet struct {
	*pflag.FlagSet
	formats []string
	format  string
	color   terminal.Mode
}

func newFlagSet(name, usage string, std streams, formats ...string) *flagSet {
	f := &flagSet{FlagSet: pflag.NewFlagSet(name, pflag.ContinueOnError), formats: formats}
	f.SetOutput(io.Discard)
	f.Usage = func() { _, _ = io.WriteString(std.out, usage+"\nFlags:\n"+f.FlagUsages()+exitCodes) }
	f.StringVar(&f.format, "format", formats[0], "`FORMAT` of the report: "+strings.Join(formats, ", "))
	f.Var(&f.color, "color", "colour the report: auto, always or never")
	return f
}

func (f *flagSet) parse(args []string) error {
	if err := f.Parse(args); err != nil {
		return fmt.Errorf("%w; see agentprobe %s --help", err, f.Name())
	}
	if !slices.Contains(f.formats, f.format) {
		return fmt.Errorf("--format is %q; expected one of %s", f.format, strings.Join(f.formats, ", "))
	}
	return nil
}
