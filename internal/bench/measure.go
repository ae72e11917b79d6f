package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A tool is a command to time.
type tool struct {
	name, dir string
	argv, env []string
	control   *tool // if set, it runs just before each timed run

	wall, cpu []time.Duration
	peak      int64 // bytes, in the run that took the most
}

// measure takes the tools in turn, so that a change in the machine's load touches them alike. The
// order differs each round, because a run is slower after a long one. The first round only warms the caches.
func (b *bench) measure(ctx context.Context, tools ...*tool) error {
	order, random := slices.Clone(tools), rand.New(rand.NewPCG(1, 1))
	for round := range b.runs + 1 {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, t := range order {
			if err := t.turn(ctx, round > 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// pairedTurn is how long a tool and its control alternate. A small tree differs from start-up by less than one run from the next.
const pairedTurn = 200 * time.Millisecond

func (t *tool) turn(ctx context.Context, timed bool) error {
	if t.control == nil || !timed {
		return t.run(ctx, timed)
	}
	for start := time.Now(); time.Since(start) < pairedTurn; {
		if err := errors.Join(t.control.run(ctx, true), t.run(ctx, true)); err != nil {
			return err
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

// excess returns the median of the seconds by which a run was longer than its control's.
func (t *tool) excess() float64 {
	differences := make([]time.Duration, len(t.wall))
	for i, wall := range t.wall {
		differences[i] = wall - t.control.wall[i]
	}
	return max(median(differences).Seconds(), 0)
}

const figureHeads = "wall s\tfastest\tslowest\tCPU s\tpeak MiB"

func (t *tool) figures() string {
	return fmt.Sprintf("%.3f\t%.3f\t%.3f\t%.3f\t%d", t.seconds(), slices.Min(t.wall).Seconds(), slices.Max(t.wall).Seconds(), median(t.cpu).Seconds(), t.peak>>20)
}
