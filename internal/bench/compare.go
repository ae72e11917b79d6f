package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/agentlint/agentlint/internal/project"
)

func (b *bench) ours(name string, t *tree) *tool {
	return &tool{name: name, dir: t.dir, argv: []string{b.agentlint, "--exit-zero", "--jobs", strconv.Itoa(b.jobs)}}
}

// others returns the tools that apply to a tree, which was copied from dir.
func (b *bench) others(t *tree, dir string) (tools []*tool) {
	jobs := strconv.Itoa(b.jobs)
	if t.languages[project.Python] {
		tools = append(tools,
			&tool{name: "ruff", dir: t.dir, argv: strings.Fields("ruff check --isolated --no-cache --select S --exit-zero ."), env: []string{"RAYON_NUM_THREADS=" + jobs}},
			&tool{name: "bandit", dir: t.dir, argv: strings.Fields("bandit --recursive --quiet --exit-zero .")})
	}
	if t.languages[project.Go] {
		// gosec needs the real module, with its dependencies already present.
		argv := strings.Fields("gosec -quiet -no-fail -concurrency " + jobs + " ./...")
		tools = append(tools, &tool{name: "gosec", dir: dir, argv: argv, env: []string{"GOPROXY=off", "GOTOOLCHAIN=local"}})
	}
	return slices.DeleteFunc(tools, func(other *tool) bool {
		if slices.Contains(strings.Split(b.skip, ","), other.name) {
			return true
		}
		_, err := exec.LookPath(other.name)
		if err != nil {
			fmt.Fprintf(b.out, "%s is not installed\n", other.name)
		}
		return err != nil
	})
}

func (b *bench) table(heads string, rows []string) error {
	w := tabwriter.NewWriter(b.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "\n%s\n%s\n", heads, strings.Join(rows, "\n"))
	return w.Flush()
}

func (b *bench) compareTools(ctx context.Context, dir string) error {
	t, err := b.copyTree(ctx, dir, 1)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Fprintf(b.out, "%s: %d files, %d lines\n", dir, t.files, t.lines)
	stage := func(name, stage string) *tool {
		return &tool{name: name, dir: t.dir, argv: []string{self, "-stage", stage, "-jobs", strconv.Itoa(b.jobs), "."}}
	}
	tools := append([]*tool{b.ours("agentlint", t), stage("parse only", "parse"), stage("parse and lower", "lower")}, b.others(t, dir)...)
	if err := b.measure(ctx, tools...); err != nil {
		return err
	}
	var rows []string
	for _, each := range tools {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.2f", each.name, each.figures(), each.seconds()/tools[0].seconds()))
	}
	return b.table("tool\t"+figureHeads+"\twall / agentlint's", rows)
}

func (b *bench) compareSizes(ctx context.Context, dir string) error {
	var tools []*tool
	for _, copies := range []int{1, b.scale} {
		t, err := b.copyTree(ctx, dir, copies)
		if err != nil {
			return err
		}
		tools = append(tools, b.ours(fmt.Sprintf("%d\t%d", copies, t.lines), t))
	}
	if err := b.measure(ctx, tools...); err != nil {
		return err
	}
	var rows []string
	for _, each := range tools {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.2f", each.name, each.figures(), each.seconds()/tools[0].seconds()))
	}
	return b.table("copies\tlines\t"+figureHeads+"\twall / one copy's", rows)
}

// compareTrees takes the start-up time from each run, or the smallest trees would look the slowest.
func (b *bench) compareTrees(ctx context.Context, dirs []string) error {
	empty := &tree{dir: filepath.Join(b.scratch, "empty")}
	if err := os.Mkdir(empty.dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(empty.dir, "a.py"), nil, 0o600); err != nil {
		return err
	}
	var tools []*tool
	lines := map[*tool]int{}
	for _, dir := range dirs {
		t, err := b.copyTree(ctx, dir, 1)
		if err != nil {
			return err
		}
		each := b.ours(fmt.Sprintf("%s\t%d", dir, t.lines), t)
		each.control = b.ours("start-up", empty)
		tools, lines[each] = append(tools, each), t.lines
	}
	if err := b.measure(ctx, tools...); err != nil {
		return err
	}
	var rates, starts []float64
	rate := map[*tool]float64{}
	for _, each := range tools {
		rate[each] = each.excess() * 1e6 / float64(lines[each])
		rates, starts = append(rates, rate[each]), append(starts, each.control.seconds())
	}
	fmt.Fprintf(b.out, "start-up takes %.3f s, which is left out of the time per line\n", median(starts))
	slices.SortStableFunc(tools, func(a, b *tool) int { return cmp.Compare(rate[b], rate[a]) })
	var rows []string
	for _, each := range tools {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.1f\t%.2f", each.name, each.figures(), rate[each], rate[each]/median(rates)))
	}
	return b.table("tree\tlines\t"+figureHeads+"\tµs a line\t/ median", rows)
}
