package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/agentlint/agentlint/internal/probe/calls"
	"github.com/agentlint/agentlint/internal/terminal"
)

const callsUsage = `Usage: agentprobe calls --rules FILE|DIR [flags] [LOG.jsonl|-]

Matches Agent Threat Rules on a log of JSON lines, or on standard input. A line
is keyed by the rules' fields, or is an MCP, OpenAI or Anthropic message.
`

func runCalls(args []string, std streams) (int, error) {
	flags := newFlagSet("calls", callsUsage, std, "text", "json", "sarif")
	rules := flags.StringArray("rules", nil, "`PATH` of a rule file or a folder of them; may be repeated")
	selfTest := flags.Bool("self-test", false, "run the cases embedded in the rules instead of a log")
	err := flags.parse(args)
	if err != nil {
		return 0, err
	}
	options := calls.Options{
		Rules: *rules, Format: flags.format, Version: version,
		Stdout: std.out, Stderr: std.err, Palette: terminal.NewPalette(flags.color, std.out),
	}

	var outcome calls.Outcome
	switch {
	case len(*rules) == 0:
		err = errors.New("--rules is required: name a rule file or a folder of them")
	case flags.NArg() > 1:
		err = fmt.Errorf("expected one log, found %d", flags.NArg())
	case *selfTest && flags.NArg() > 0:
		err = errors.New("--self-test takes no log")
	case *selfTest && flags.format == "sarif":
		err = errors.New("--self-test reports as text or json")
	case *selfTest:
		outcome, err = calls.SelfTest(options)
	case flags.NArg() == 0 || flags.Arg(0) == "-":
		outcome, err = calls.Scan(options, std.in, "stdin")
	default:
		outcome, err = scanFile(options, flags.Arg(0))
	}
	switch {
	case outcome.Failures > 0:
		return exitFail, err
	case outcome.Errors > 0:
		return exitCouldNotRun, err
	}
	return exitPass, err
}

func scanFile(options calls.Options, path string) (calls.Outcome, error) {
	log, err := os.Open(path)
	if err != nil {
		return calls.Outcome{}, err
	}
	defer func() { _ = log.Close() }()
	return calls.Scan(options, log, path)
}
