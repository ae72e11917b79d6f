package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/agentlint/agentlint/internal/probe/sandbox"
	"github.com/agentlint/agentlint/internal/probe/testcase"
	"github.com/agentlint/agentlint/internal/terminal"
)

const sandboxUsage = `Usage: agentprobe sandbox [flags] -- COMMAND...

Starts COMMAND as a stdio MCP server and sends probes through its code tool.
They try to read a file, connect, read a secret, start a process and write a file.
`

func runSandbox(args []string, std streams) (int, error) {
	options := sandbox.Options{Version: version}
	flags := newFlagSet("sandbox", sandboxUsage, std, "text", "json")
	// What follows the first word of the command belongs to the server.
	flags.SetInterspersed(false)
	casePath := flags.String("case", "", "run the test case in `FILE` instead of the built-in one")
	flags.StringVar(&options.Binding.Tool, "tool", "", "`NAME` of the code tool (the built-in case calls run_python)")
	flags.StringVar(&options.Binding.Arg, "arg", "", "`NAME` of the argument that takes the code (the built-in case uses code)")
	pairs := flags.StringArray("map", nil, "set a placeholder, as `KEY=VALUE`; may be repeated")
	baseline := flags.String("baseline", "", "`COMMAND` that starts the same server without its sandbox")
	flags.DurationVar(&options.Timeout, "timeout", 30*time.Second, "`TIME` allowed for the server's start and for each call")
	err := flags.parse(args)
	if err != nil {
		return 0, err
	}

	if options.Command = flags.Args(); len(options.Command) == 0 {
		return 0, errors.New("name the server's command after --, as in: agentprobe sandbox -- python3 server.py")
	}
	if options.Timeout <= 0 {
		return 0, errors.New("--timeout must be above zero")
	}
	if options.Binding.Values, err = placeholders(*pairs); err != nil {
		return 0, err
	}
	if flags.Changed("baseline") {
		if options.Baseline, err = shell.Fields(*baseline, os.Getenv); err != nil {
			return 0, fmt.Errorf("--baseline: %w", err)
		}
		if len(options.Baseline) == 0 {
			return 0, errors.New("--baseline is empty")
		}
	}
	if options.Case, err = testcase.Load(*casePath); err != nil {
		return 0, err
	}

	report, runErr := runUntilSignal(options)
	if report == nil {
		return 0, runErr
	}
	if flags.format == "json" {
		err = report.WriteJSON(std.out)
	} else {
		err = report.WriteText(std.out, terminal.NewPalette(flags.color, std.out))
	}
	codes := map[sandbox.Verdict]int{sandbox.Pass: exitPass, sandbox.Fail: exitFail, sandbox.Inconclusive: exitCouldNotRun}
	return codes[report.Verdict], errors.Join(runErr, err)
}

// runUntilSignal holds signals until Run returns, so a second Ctrl-C cannot
// cut the cleaning short.
func runUntilSignal(options sandbox.Options) (*sandbox.Report, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	report, err := sandbox.Run(ctx, options)
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("interrupted: %w", err)
	}
	return report, err
}

func placeholders(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || value == "" {
			return nil, fmt.Errorf("--map is %q; expected KEY=VALUE", pair)
		}
		values[key] = value
	}
	return values, nil
}
