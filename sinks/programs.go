package sinks

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentlint/agentlint/internal/constant"
)

// A Command is a program that can start others or write files. programs.toml describes the fields.
type Command struct {
	Names           []string
	Always          string
	Runs            []string
	Writes          []string
	Redirects       []string
	Leading         bool
	RunsSubcommands []string `toml:"runs_subcommands"`
	Witness         string
	Valued          []string
	Wraps           bool
	Grammar         string
	Inline          []string
	Subcommands     map[string]struct{ Runs, Writes, Valued []string }
}

func mustDecode(name string, into any) {
	data, err := files.ReadFile(name)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(into)
	}
	if err != nil {
		panic(name + ": " + err.Error()) // tests decode every embedded file
	}
}

var commands = sync.OnceValue(func() map[string]*Command {
	var table struct{ Program []*Command }
	mustDecode("programs.toml", &table)
	byName := map[string]*Command{}
	for _, c := range table.Program {
		for _, name := range c.Names {
			byName[strings.ToLower(name)] = c
		}
	}
	return byName
})

// Prepare reads the tables of programs ahead of their first use.
func Prepare() {
	commands()
	sandboxes()
}

func baseName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), ".exe")
}

// Lookup finds a program by its name or path.
func Lookup(word string) *Command {
	name := baseName(word)
	if c := commands()[name]; c != nil {
		return c
	}
	return commands()[strings.TrimRight(name, "0123456789.")+"*"]
}

// A Launch is what the words before a hole say about the process.
type Launch struct {
	Program    *Command // nil if the table does not have it
	Executable string
	Subcommand string
	Wrapper    string // "docker exec", if the command is meant for a sandbox or another machine
	Script     bool   // the hole is where an interpreter takes its script

	atProgram bool
	closed    bool    // no later word is an option
	option    string  // the option whose value the hole is
	partial   string  // the author's text at the start of the hole's word
	inline    Grammar // the hole is an interpreter's program text
	text      string  // what precedes it there
	remote    bool
	sandbox   *sandbox
	settings  []string // the sandbox's options, each with its values
}

// Title names the program for a reader.
func (l Launch) Title() string {
	if l.Executable == "" || strings.Contains(l.Executable, constant.Unknown) {
		return "a process"
	}
	return strings.TrimSpace(l.Executable + " " + l.Subcommand)
}

// Interpreter returns the grammar of the script that the program reads.
func (l Launch) Interpreter() Grammar {
	if l.Program != nil && l.Program.Grammar == "shell" {
		return Shell
	}
	return Kernel
}

// readLaunch reads an argument list from its start, through any programs that wrap another.
func readLaunch(words []string) Launch {
	var l Launch
	for len(words) > 0 {
		l.Executable, l.Program, l.Subcommand = baseName(constant.Blank(words[0])), Lookup(words[0]), ""
		rest, wrapped := l.unwrap(words[1:])
		if !wrapped {
			l.readArguments(words[1:])
			return l
		}
		if l.inline != "" {
			return l
		}
		words = rest
	}
	l.atProgram = true
	return l
}

// unwrap returns the command that a wrapper runs, if the words reach that far.
func (l *Launch) unwrap(args []string) (rest []string, wrapped bool) {
	if box := findSandbox(l.Executable, args); box != nil {
		return l.enter(box, args)
	}
	if l.Executable == "eval" {
		l.inline, l.text = Shell, strings.Join(append(slices.Clone(args), ""), " ")
		return nil, true
	}
	if l.Program == nil || !l.Program.Wraps {
		return nil, false
	}
	duration := slices.Contains(l.Program.Names, "timeout")
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case slices.Contains(l.Program.Valued, word):
			if i++; i == len(args) {
				return nil, false
			}
		case strings.HasPrefix(word, "-"), strings.Contains(word, "="):
		case duration:
			duration = false
		default:
			return args[i:], true
		}
	}
	return nil, !duration
}

// isForeignToShells recognises a long option that no shell has.
func isForeignToShells(word string) bool {
	return strings.HasPrefix(word, "--") && !slices.Contains([]string{"--login", "--norc", "--noprofile", "--posix", "--no-rcs", "--no-config", "--rcfile", "--restricted", "--"}, word)
}

func (l *Launch) readArguments(args []string) {
	if l.Program == nil {
		// A shell's path is often a setting; its flag gives it away.
		if n := len(args); n > 0 && l.Executable == constant.Unknown && slices.Contains([]string{"-c", "-lc", "-ic", "/c", "/C", "-Command"}, args[n-1]) && !slices.ContainsFunc(args, isForeignToShells) {
			l.inline = Shell
		}
		return
	}
	for i, word := range args {
		previous := l.option
		switch l.option = ""; {
		case l.closed || previous != "":
			l.closed = l.closed || previous == "-m" && l.Program.Grammar != "" // the rest belongs to the module
		case slices.Contains(l.Program.Inline, word):
			if l.closed = true; i == len(args)-1 {
				l.inline = l.Interpreter()
			}
		case word == "--" || word == "--end-of-options":
			l.closed = true
		case slices.Contains(l.Program.Valued, word), slices.Contains(l.Program.Subcommands[l.Subcommand].Valued, word), slices.Contains(l.Options(true), word), strings.HasPrefix(word, "--") && i == len(args)-1 && l.Subcommand == "" && len(l.Program.Valued) == 0:
			l.option = word
		case strings.HasPrefix(word, "-"):
		case l.Program.Grammar != "":
			l.closed = true // the rest belongs to the script
		case (l.Subcommand == "run" || l.Subcommand == "exec") && slices.Contains(l.Program.RunsSubcommands, l.Subcommand):
			l.closed = true // the rest belongs to the program that it runs
		case l.Subcommand == "" && len(l.Program.Subcommands)+len(l.Program.RunsSubcommands) > 0:
			l.Subcommand = word
		}
	}
	l.Script = l.Program.Grammar != "" && !l.closed && l.option == ""
}

// Options returns the harmful options that the hole can become. With many, it can add words too.
func (l Launch) Options(many bool) []string {
	if l.Program == nil || l.closed || l.option != "" && !many {
		return nil
	}
	own := l.Program.Subcommands[strings.ReplaceAll(l.Subcommand, "_", "-")]
	options := slices.Concat(own.Runs, own.Writes)
	if l.Subcommand == "" || !l.Program.Leading {
		options = slices.Concat(options, l.Program.Inline, l.Program.Runs, l.Program.Writes, l.Program.Redirects)
	}
	return options
}

// runsNext reports whether the hole is the value of an option that starts a program, as after "git -c".
func (l Launch) runsNext() bool {
	return !l.closed && slices.Contains(l.Program.Runs, l.option) && l.Program.Grammar == "" && (l.Subcommand == "" || !l.Program.Leading)
}

// runsValue reports whether the program runs the value of an option that the author wrote.
func (l Launch) runsValue(option string) bool {
	return strings.HasPrefix(option, "--") && slices.Contains(l.Program.Subcommands[l.Subcommand].Runs, option)
}

// Abilities returns the arguments with which an allowlist's entry, such as "git diff", runs
// programs or writes files. Always is set if it needs none.
func Abilities(entry string) (runs, writes []string, always bool) {
	words := strings.Fields(entry)
	if len(words) == 0 || Lookup(words[0]) == nil {
		return nil, nil, false
	}
	c := Lookup(words[0])
	if len(words) == 1 {
		return slices.Concat(c.Inline, c.Runs, c.RunsSubcommands), c.Writes, c.Always == "runs"
	}
	own := c.Subcommands[words[1]]
	if slices.Contains(c.RunsSubcommands, words[1]) || slices.Contains(c.Inline, words[1]) {
		return nil, nil, true
	}
	if c.Leading || c.Grammar != "" {
		return own.Runs, own.Writes, false
	}
	return slices.Concat(own.Runs, c.Runs), slices.Concat(own.Writes, c.Writes), false
}
