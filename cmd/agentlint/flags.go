package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/agentlint/agentlint/internal/driver"
	"github.com/agentlint/agentlint/internal/driver/config"
	"github.com/agentlint/agentlint/internal/driver/spelling"
)

// A command is a parsed command line.
type command struct {
	driver.Options
	help, version, listRules, exitZero bool
	explain                            string

	// Values that the checks move into Options.
	format, minConfidence, why string
	includeTests               bool
}

// A flagGroup is one section of --help.
type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

func (c *command) flagGroups() []flagGroup {
	var groups []flagGroup
	group := func(title string) *pflag.FlagSet {
		flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
		flags.SortFlags = false
		groups = append(groups, flagGroup{title, flags})
		return flags
	}

	f := group("Output")
	f.StringVar(&c.format, "format", string(driver.Text), "`FORMAT` is text (the default), json, sarif or github;\nfor --inventory it is text, json or mermaid")
	f.StringVarP(&c.Output, "output", "o", "", "write the results to `FILE` instead of stdout")
	f.Var(&c.Color, "color", "`WHEN` is auto (the default), always or never")
	f.BoolVar(&c.exitZero, "exit-zero", false, "exit with 0 in place of 1 or 3")

	f = group("What is reported")
	f.StringSliceVar(&c.Select, "select", nil, "report only these `RULES`, separated by commas")
	f.StringSliceVar(&c.Ignore, "ignore", nil, "do not report these `RULES`")
	f.StringVar(&c.minConfidence, "min-confidence", "", "`LEVEL` is low, medium (the default) or high")
	f.StringArrayVar(&c.Exclude, "exclude", nil, "leave out the paths that match these `GLOBS`")
	f.BoolVar(&c.includeTests, "include-tests", false, "scan tests and testdata too")
	f.BoolVar(&c.ForceExclude, "force-exclude", false, "leave out tests, vendored and git-ignored files\neven when they are named, as by a commit hook")

	f = group("Only what is new")
	f.StringVar(&c.WriteBaseline, "write-baseline", "", "record the current findings in `FILE` as accepted")
	f.StringVar(&c.Baseline, "baseline", "", "do not report the findings that `FILE` accepts")
	f.BoolVar(&c.NoBaseline, "no-baseline", false, "do not use the baseline that the configuration names")
	f.StringVar(&c.ChangedSince, "changed-since", "", "report only findings that touch a line changed since\nthe branch left git `REF`")

	f = group("Questions")
	f.BoolVar(&c.Inventory, "inventory", false, "list each model entry point and what it can reach")
	f.StringVar(&c.why, "why", "", "say why the sink at `FILE:LINE` is or is not reported")
	f.BoolVar(&c.listRules, "list-rules", false, "list the rules")
	f.StringVar(&c.explain, "explain", "", "describe `RULE`, with a flawed and a fixed example")

	f = group("General")
	f.StringVar(&c.Config, "config", "", "read `FILE`, not .agentlint.toml or pyproject.toml")
	f.BoolVar(&c.NoConfig, "no-config", false, "read no configuration")
	f.IntVarP(&c.Jobs, "jobs", "j", 0, "work on `N` files at once (default: one for each CPU)")
	f.BoolVar(&c.version, "version", false, "print the version")
	f.BoolVarP(&c.help, "help", "h", false, "print this help")
	return groups
}

// parseCommand returns a command even with an error, so that --color holds.
func parseCommand(args []string) (*command, error) {
	c := &command{}
	flags := pflag.NewFlagSet("agentlint", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, group := range c.flagGroups() {
		flags.AddFlagSet(group.flags)
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	// Go's own tools take one dash. Here "-output" would write to a file "utput".
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if name, _, _ := strings.Cut(arg, "="); slices.Contains(names, "-"+name) {
			return c, fmt.Errorf("unknown flag %q; did you mean %q?", name, "-"+name)
		}
	}
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if hint := spelling.Hint("--"+unknown.GetSpecifiedName(), names); unknown.GetSpecifiedShortnames() == "" && strings.HasSuffix(hint, "?") {
			return c, fmt.Errorf("unknown flag %q; %s", "--"+unknown.GetSpecifiedName(), hint)
		}
	}
	if err != nil {
		return c, fmt.Errorf("%w; see agentlint --help", err)
	}
	c.Args = flags.Args()
	if c.help || c.version {
		return c, nil
	}
	for _, check := range []func(*pflag.FlagSet) error{c.checkValues, c.checkRules, c.checkConflicts, c.checkFormat} {
		if err := check(flags); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *command) checkValues(flags *pflag.FlagSet) (err error) {
	// An unset shell variable must not quietly turn a flag off.
	flags.Visit(func(f *pflag.Flag) {
		if value := f.Value.String(); value == "" || value == "[]" {
			err = fmt.Errorf("--%s was given an empty value", f.Name)
		}
	})
	switch {
	case err != nil:
		return err
	case slices.Contains(c.Args, ""):
		return errors.New("an argument is empty; the current folder is ./")
	case c.Jobs < 0:
		return fmt.Errorf("--jobs cannot be %d", c.Jobs)
	case c.Jobs == 0:
		c.Jobs = runtime.GOMAXPROCS(0)
	}
	if c.Output == "-" {
		c.Output = ""
	}
	if flags.Changed("include-tests") {
		c.IncludeTests = &c.includeTests
	}
	c.Exclude = splitGlobs(c.Exclude)
	if c.minConfidence != "" {
		if c.MinConfidence, err = config.ParseConfidence(c.minConfidence); err != nil {
			return fmt.Errorf("--min-confidence: %w", err)
		}
	}
	if c.why != "" {
		c.Why, err = parsePlace(c.why)
	}
	return err
}

func (c *command) checkRules(flags *pflag.FlagSet) error {
	for _, given := range []struct {
		flag  string
		names []string
	}{{"select", c.Select}, {"ignore", c.Ignore}} {
		for i := range given.names {
			given.names[i] = strings.TrimSpace(given.names[i])
			if err := config.CheckRule(given.names[i]); err != nil {
				return fmt.Errorf("--%s: %w", given.flag, err)
			}
		}
	}
	if err := config.CheckRule(c.explain); err != nil && flags.Changed("explain") {
		return fmt.Errorf("--explain: %w", err)
	}
	return nil
}

// exclusive lists the sets of flags of which only one can take effect.
var exclusive = [][]string{
	{"inventory", "why", "list-rules", "explain", "write-baseline"},
	{"inventory", "baseline"},
	{"inventory", "changed-since", "write-baseline"},
	{"output", "write-baseline"},
	{"baseline", "no-baseline"},
	{"baseline", "write-baseline"},
	{"config", "no-config"},
}

func (c *command) checkConflicts(flags *pflag.FlagSet) error {
	for _, set := range exclusive {
		given := slices.DeleteFunc(slices.Clone(set), func(name string) bool { return !flags.Changed(name) })
		if len(given) > 1 {
			return fmt.Errorf("--%s and --%s cannot be used together", given[0], given[1])
		}
	}
	return nil
}

func (c *command) checkFormat(flags *pflag.FlagSet) error {
	c.Format = driver.Format(c.format)
	if all := []string{"text", "json", "sarif", "github", "mermaid"}; !slices.Contains(all, c.format) {
		return errors.New("--format: " + spelling.Unknown("format", c.format, all))
	}
	for flag, formats := range map[string][]string{
		"inventory": {"text", "json", "mermaid"}, "list-rules": {"text", "json"},
		"why": {"text"}, "explain": {"text"}, "write-baseline": {"text"},
	} {
		if flags.Changed(flag) && !slices.Contains(formats, c.format) {
			return fmt.Errorf("--%s has no %s format", flag, c.format)
		}
	}
	if c.Format == driver.Mermaid && !c.Inventory {
		return errors.New("--format mermaid needs --inventory")
	}
	return nil
}

// parsePlace takes FILE:LINE, or FILE:LINE:COLUMN as copied from a finding.
func parsePlace(text string) (driver.Place, error) {
	place := driver.Place{File: strings.TrimSuffix(text, ":")}
	for range 2 {
		colon := strings.LastIndexByte(place.File, ':')
		line, err := strconv.Atoi(place.File[colon+1:])
		if colon < 1 || err != nil {
			break
		}
		place = driver.Place{File: place.File[:colon], Line: line}
	}
	if place.Line < 1 {
		return place, fmt.Errorf("--why takes FILE:LINE, such as tools.py:41, not %q", text)
	}
	return place, nil
}

// splitGlobs splits at commas, except in the braces of "*.{py,go}".
func splitGlobs(values []string) []string {
	var globs []string
	for _, value := range values {
		depth := 0
		for _, part := range strings.Split(value, ",") {
			if depth > 0 {
				globs[len(globs)-1] += "," + part
			} else {
				globs = append(globs, strings.TrimSpace(part))
			}
			depth += strings.Count(part, "{") - strings.Count(part, "}")
		}
	}
	return globs
}
