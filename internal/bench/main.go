// Bench times agentlint beside its own parsers, Ruff, Bandit and gosec.
//
// Usage, from a checkout of agentlint:
//
//	go run ./internal/bench [flags] DIR        compare the tools on one tree
//	go run ./internal/bench -scale 10 DIR      compare one copy of a tree with ten
//	go run ./internal/bench -per-line DIR...   compare trees by agentlint's time per line
//
// docs/performance.md explains the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
)

// A bench holds the flags, and what every mode needs.
type bench struct {
	runs, jobs, scale int
	perLine           bool
	agentlint, skip   string
	stage             string

	scratch string
	out     io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	b := &bench{out: out}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.IntVar(&b.runs, "runs", 5, "timed runs of each tool, after one that is not timed")
	flags.IntVar(&b.jobs, "jobs", runtime.GOMAXPROCS(0), "workers, for the tools that can be told")
	flags.IntVar(&b.scale, "scale", 0, "compare one copy of the tree with this many")
	flags.BoolVar(&b.perLine, "per-line", false, "compare several trees by agentlint's time per line")
	flags.StringVar(&b.agentlint, "agentlint", "", "the program to time; by default this checkout is built")
	flags.StringVar(&b.skip, "skip", "", "tools to leave out, such as bandit,gosec")
	flags.StringVar(&b.stage, "stage", "", "only run this `stage`, parse or lower, once; bench calls itself this way")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() == 0 || flags.NArg() > 1 && !b.perLine:
		return errors.New("name one folder, or several with -per-line")
	case b.runs < 1 || b.jobs < 1 || b.scale < 0:
		return errors.New("-runs, -jobs and -scale must be positive")
	case b.stage != "":
		return runStage(ctx, b.stage, flags.Arg(0), b.jobs)
	}
	if b.scratch, err = os.MkdirTemp("", "agentlint-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.findAgentlint(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s/%s, %d cores, %d jobs, %s; medians of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.jobs, runtime.Version(), b.runs)
	switch {
	case b.perLine:
		return b.compareTrees(ctx, flags.Args())
	case b.scale > 0:
		return b.compareSizes(ctx, flags.Arg(0))
	}
	return b.compareTools(ctx, flags.Arg(0))
}

func (b *bench) findAgentlint(ctx context.Context) (err error) {
	if b.agentlint == "" {
		const command = "github.com/agentlint/agentlint/cmd/agentlint"
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.scratch, command).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build agentlint: %w\n%s", err, strings.TrimSpace(string(out)))
		}
		b.agentlint = filepath.Join(b.scratch, "agentlint")
	}
	if b.agentlint, err = exec.LookPath(b.agentlint); err == nil {
		b.agentlint, err = filepath.Abs(b.agentlint) // it runs in another folder
	}
	return err
}
