package sinks

import (
	"strings"
)

// A Hazard is a set of things that the model's text may hold or do. Encoders
// and guards rule them out; a position says which of them matter.
type Hazard uint32

// The hazards.
const (
	Pipe Hazard = 1 << iota
	Semicolon
	And
	Or
	Background
	Newline
	Substitution
	Backtick
	ProcessSubstitution
	Redirection

	SingleQuote
	DoubleQuote
	Backslash
	Space
	Parenthesis
	Name // letters, with which to spell one

	Dash     // as the first character
	Option   // a dash at the start of a later word
	Program  // the choice of the first word
	Launcher // the arguments of a listed program

	Parent
	Absolute
	Symlink
	Host
	Anything // what only a closed set of values rules out

	Everything = Anything<<1 - 1
	Operators  = Redirection<<1 - 1
	Chaining   = Pipe | Semicolon | And | Or
	Traversal  = Parent | Absolute | Symlink
)

// A spelling lists the tokens that carry a hazard: it is gone when none can occur.
type spelling struct {
	hazard  Hazard
	name    string
	witness string // what follows a harmless command
	tokens  []string
}

var spellings = []spelling{
	{Semicolon, ";", "; id", []string{";"}},
	{Pipe, "|", " | id", []string{"|"}},
	{And, "&&", " && id", []string{"&&"}},
	{Or, "||", " || id", []string{"||"}},
	{Background, "&", " & id", []string{"&"}},
	{Newline, "newline", `\nid`, []string{"\n"}},
	{Substitution, "$( )", " $(id)", []string{"$("}},
	{Backtick, "backticks", " `id`", []string{"`"}},
	{ProcessSubstitution, "<( )", " <(id)", []string{"<(", ">("}},
	{Redirection, "redirection", " > out", []string{">"}},
	{SingleQuote, "'", "", []string{"'"}},
	{DoubleQuote, `"`, "", []string{`"`}},
	{Backslash, `\`, "", []string{`\`}},
	{Space, "", "", []string{" "}},
	{Parenthesis, "", "", []string{"("}},
	{Dash, "a leading dash", "", []string{"-"}},
	{Option, "", "", []string{" -"}},
	{Parent, "..", "", []string{"../"}},
	{Absolute, "an absolute path", "", []string{"/"}},
	{Symlink, "a symbolic link", "", []string{"../"}}, // links count only against a comparison with a root
}

// RuledOut returns the hazards that are gone when every text that refused accepts is refused.
func RuledOut(refused func(token string) bool) Hazard {
	var gone Hazard
	for _, s := range spellings {
		all := true
		for _, token := range s.tokens {
			all = all && refused(token)
		}
		if all {
			gone |= s.hazard
		}
	}
	return gone
}

// Without returns the hazards that a text cannot carry if it lacks a substring.
func Without(substring string) Hazard {
	if substring == "" {
		return 0
	}
	return RuledOut(func(token string) bool { return strings.Contains(token, substring) })
}

// Outside returns the hazards that cannot be spelled in an alphabet.
func Outside(admits func(rune) bool) Hazard {
	gone := RuledOut(func(token string) bool { return strings.ContainsFunc(token, func(r rune) bool { return !admits(r) }) })
	// e and j occur in numbers, and spell no useful name.
	if !strings.ContainsFunc("abcdfghiklmnopqrstuvwyz", admits) {
		gone |= Name
	}
	if !strings.ContainsFunc("./:", admits) {
		gone |= Host
	}
	if !strings.ContainsFunc("{<$(\n", admits) {
		gone |= Anything
	}
	return gone
}

// Names lists the hazards as a reader knows them.
func (h Hazard) Names() []string {
	var names []string
	for _, s := range spellings {
		if h&s.hazard != 0 && s.name != "" {
			names = append(names, s.name)
		}
	}
	return names
}

// Witness returns what, after a harmless command, shows the first of some shell operators.
func (h Hazard) Witness() string {
	for _, s := range spellings {
		if h&s.hazard != 0 {
			return s.witness
		}
	}
	return ""
}
