package sinks

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
)

// sandboxes.toml describes the fields.
type sandbox struct {
	Names                    []string
	Subcommand               string
	Operands, Values         int
	Dashes, Shell, Hidden    bool
	Switches, Singles, Pairs []string
	Open                     []string
	Rule                     []struct {
		Match         string
		Closes, Opens []string
		Hides, Last   bool

		pattern func() *regexp.Regexp
	}
}

var sandboxes = sync.OnceValue(func() []*sandbox {
	var table struct{ Sandbox []*sandbox }
	mustDecode("sandboxes.toml", &table)
	for _, box := range table.Sandbox {
		for i, rule := range box.Rule {
			box.Rule[i].pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)^(?:" + rule.Match + ")") })
		}
	}
	return table.Sandbox
})

func findSandbox(name string, args []string) *sandbox {
	for _, box := range sandboxes() {
		if slices.Contains(box.Names, name) && (box.Subcommand == "" || slices.Contains(args[:min(len(args), 5)], box.Subcommand)) {
			return box
		}
	}
	return nil
}

func (box *sandbox) arity(option string) int {
	switch {
	case strings.Contains(option, "="), slices.Contains(box.Switches, option):
		return 0
	case slices.Contains(box.Singles, option):
		return 1
	case slices.Contains(box.Pairs, option):
		return 2
	}
	return box.Values
}

// enter reads a sandbox's own words, and returns those of the command inside it.
func (l *Launch) enter(box *sandbox, args []string) (rest []string, wrapped bool) {
	var settings []string
	i, operands := 0, box.Operands
	if box.Subcommand != "" {
		i = slices.Index(args, box.Subcommand) + 1
	}
words:
	for ; i < len(args); i++ {
		switch word := constant.Blank(args[i]); {
		case word == "--":
			if box.Dashes || operands == 0 {
				i, operands = i+1, 0
				break words
			}
		case strings.HasPrefix(word, "-") && (operands > 0 || box.Operands == 0 || box.Dashes):
			n := box.arity(word)
			if i+n >= len(args) {
				return nil, false
			}
			settings = append(settings, strings.Join(append([]string{strings.Replace(word, "=", " ", 1)}, args[i+1:i+1+n]...), " "))
			i += n
		case word == constant.Unknown && i+1 < len(args) && (operands == 0 || strings.HasPrefix(args[i+1], "-")) && !isInline(args[i+1]):
			settings = append(settings, word) // more options, from a list that cannot be read
		case operands == 0:
			break words
		default:
			operands--
		}
	}
	if operands > 0 {
		return nil, false
	}
	l.Wrapper, l.sandbox, l.settings, l.remote = strings.TrimSpace(l.Executable+" "+box.Subcommand), box, settings, box.Hidden
	if box.Shell {
		l.inline, l.text = Shell, strings.Join(append(slices.Clone(args[i:]), ""), " ")
	}
	return args[i:], true
}

func isInline(word string) bool { return word == "-c" || word == "-lc" }

// Capabilities are the things that a launched process may be kept from doing.
var Capabilities = []string{"read-files", "network", "environment", "processes", "write-files"}

// A Confinement is the verdict on a launch.
type Confinement struct {
	Sandbox      string // empty on the host
	Unknown      bool   // the settings are somewhere that cannot be read
	Capabilities []finding.Capability
}

// Confine judges the launch of the process that reads a hole. Settings are the
// keywords of an SDK call that starts the named sandbox, if there is one.
func (p *Position) Confine(sdk string, settings []string, ownEnvironment bool) Confinement {
	line := p.Outer
	if p.Grammar == Argv {
		line += p.Prefix
	} else if p.Word != nil {
		line = p.Word.Outer + p.Word.Prefix
	}
	words, _ := splitWords(constant.Blank(line))
	l := readLaunch(words)
	if sdk != "" {
		l.Wrapper, l.sandbox, l.settings = sdk, findSandbox(sdk, []string{"run"}), settings
	}
	c := Confinement{Sandbox: l.Wrapper, Unknown: l.sandbox == nil && p.Remote || l.sandbox != nil && l.sandbox.Hidden}
	for _, name := range Capabilities {
		verdict := finding.Capability{Name: name, Open: true, Reason: "the process runs on the host"}
		if l.sandbox != nil {
			verdict.Open, verdict.Reason = slices.Contains(l.sandbox.Open, name), "the default of "+l.Wrapper
		}
		if name == "environment" && verdict.Open {
			if verdict.Reason = "the process inherits it"; ownEnvironment || len(words) > 1 && baseName(words[0]) == "env" && words[1] == "-i" {
				verdict.Open, verdict.Reason = false, "the launch gives the process an environment of its own"
			}
		}
		c.Capabilities = append(c.Capabilities, verdict)
	}
	if l.sandbox != nil {
		c.apply(l.sandbox, slices.Clone(l.settings))
	}
	return c
}

func (c *Confinement) apply(box *sandbox, settings []string) {
	c.Unknown = c.Unknown || slices.ContainsFunc(settings, func(s string) bool {
		return s == constant.Unknown || s == "-p "+constant.Unknown && box.Values > 0 && box.Operands == 0 || strings.Contains(s, "net") && strings.HasSuffix(s, " "+constant.Unknown)
	})
	for _, rule := range box.Rule {
		for at, setting := range settings {
			if !rule.pattern().MatchString(setting) {
				continue
			}
			if c.Unknown = c.Unknown || rule.Hides; rule.Last {
				settings[at] = ""
			}
			for i := range c.Capabilities {
				verdict := &c.Capabilities[i]
				if opens := slices.Contains(rule.Opens, verdict.Name); opens || slices.Contains(rule.Closes, verdict.Name) {
					verdict.Open, verdict.Reason = opens, brief(setting)
					c.Unknown = c.Unknown && (!opens || len(rule.Opens) == 1)
				}
			}
		}
	}
}

func brief(setting string) string {
	setting = strings.ReplaceAll(strings.Join(strings.Fields(setting), " "), constant.Unknown, "…")
	if runes := []rune(setting); len(runes) > 60 {
		return string(runes[:60]) + "…"
	}
	return setting
}

// Open lists the capabilities that stay open.
func (c Confinement) Open() []string {
	var open []string
	for _, verdict := range c.Capabilities {
		if verdict.Open {
			open = append(open, verdict.Name)
		}
	}
	return open
}
