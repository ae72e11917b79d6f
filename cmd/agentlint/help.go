package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

const helpHead = `agentlint traces the text that a language model controls to the places in an
agent's Python or Go code where it can do harm. It never runs that code.

Usage:
  agentlint [flags] [./... | DIR/... | DIR | FILE]...

The whole project is analysed, and the arguments select the findings that touch
them. No argument means ./...

Examples:
  agentlint ./...                            scan the current folder
  agentlint --inventory                      see what the model can reach
  agentlint --why tools.py:41                ask about one sink
  agentlint --changed-since origin/main      check a branch
  agentlint --write-baseline baseline.json   accept today's findings,
  agentlint --baseline baseline.json         then report only new ones
  agentlint --format sarif -o results.sarif  write for GitHub code scanning
`

const helpTail = `
To silence one finding, put a comment on its statement or on the line above:
  # agentlint: ignore[shell-injection] the reason

Exit codes:
  0  no findings, and every file was read
  1  findings
  2  bad usage or configuration, or no source file found
  3  no findings, but some file could not be read or analysed
`

func helpText() string {
	const column = 26
	var text strings.Builder
	text.WriteString(helpHead)
	for _, group := range new(command).flagGroups() {
		fmt.Fprintf(&text, "\n%s:\n", group.title)
		group.flags.VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := "--" + f.Name + " " + value
			if f.Shorthand != "" {
				name = "-" + f.Shorthand + ", " + name
			}
			fmt.Fprintf(&text, "  %-*s%s\n", column-2, name, strings.ReplaceAll(usage, "\n", "\n"+strings.Repeat(" ", column)))
		})
	}
	return text.String() + helpTail
}
