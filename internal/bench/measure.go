package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A tool is a command to time.
type tool struct {
	name, dir string
	argv, env []string

	wall, cpu []time.Duration
	peak      int64 // bytes, in the run that took the most
}

// measure takes the tools in turn, so that a change in the machine's load
// touches them alike. The first round only warms the caches.
func (b *bench) measure(ctx context.Context, tools ...*tool) error {
	for round := range b.runs + 1 {
		for _, t := range tools {
			if err := t.run(ctx, round > 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tool) run(ctx context.Context, timed bool) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.argv[0], t.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = t.dir, append(os.Environ(), t.env...), &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	// Every tool is told to exit with 0 on findings, so a failure is never timed as a quick run.
	if err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", t.name, err, &stderr)
	}
	if timed {
		t.wall, t.cpu = append(t.wall, wall), append(t.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		t.peak = max(t.peak, peakMemory(cmd.ProcessState))
	}
	return nil
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (t *tool) seconds() float64 { return median(t.wall).Seconds() }

const figureHeads = "wall s\tfastest\tslowest\tCPU s\tpeak MiB"

func (t *tool) figures() string {
	return fmt.Sprintf("%.3f\t%.3f\t%.3f\t%.3f\t%d", t.seconds(), slices.Min(t.wall).Seconds(), slices.Max(t.wall).Seconds(), median(t.cpu).Seconds(), t.peak>>20)
}
