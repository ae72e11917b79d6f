// Package terminal decides when output is coloured, and makes scanned text
// safe to print. It is not a public API.
package terminal

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// A Mode is a value of --color. *Mode is a flag.Value and a pflag.Value.
type Mode uint8

// The modes. The zero value is Auto.
const (
	Auto Mode = iota
	Always
	Never
)

var modeNames = [...]string{Auto: "auto", Always: "always", Never: "never"}

func (m Mode) String() string { return modeNames[m] }

// Set parses the flag's value.
func (m *Mode) Set(text string) error {
	for mode, name := range modeNames {
		if name == text {
			*m = Mode(mode)
			return nil
		}
	}
	return errors.New("must be auto, always or never")
}

// Type names the flag's value in --help.
func (Mode) Type() string { return "WHEN" }

// A Style is a list of SGR parameters.
type Style string

// The styles, named by role so that one role looks the same everywhere.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Error   Style = "1;31"
	Success Style = "1;32"
	Warning Style = "1;33"
	Gutter  Style = "1;34"
	Place   Style = "36"
)

// A Palette paints text, or leaves it alone. The zero value leaves it alone.
type Palette struct{ on bool }

// NewPalette returns the palette for writing to w. Always outranks NO_COLOR,
// because a flag is a more specific request than the environment.
func NewPalette(mode Mode, w io.Writer) Palette {
	if mode == Never {
		return Palette{}
	}
	if mode == Auto && os.Getenv("NO_COLOR") != "" {
		return Palette{}
	}
	// Interactive comes first: on Windows it turns escape sequences on.
	return Palette{on: Interactive(w) || mode == Always}
}

// Paint wraps text in a style. It does not escape the text.
func (p Palette) Paint(style Style, text string) string {
	if !p.on || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Interactive reports whether w is a terminal that obeys escape sequences,
// and so can take colour or a progress line.
func Interactive(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && enableSequences(f)
}

// Columns returns the width of w, or 0 if it is not a terminal.
func Columns(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok {
		return 0
	}
	columns, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0
	}
	return columns
}
