// Package project finds, reads and decodes the files of a project, and maps
// byte offsets in them to lines and columns. It is not a public API.
package project

import (
	"bytes"
	"sort"
	"sync"
	"unicode/utf8"
)

// Language names a front end.
type Language string

// The languages that can be analysed.
const (
	Python Language = "python"
	Go     Language = "go"
)

// A File is one decoded source file.
type File struct {
	Path     string // slash-separated, relative to the project
	Language Language
	Text     []byte // UTF-8 with no BOM; every line ends in LF or CRLF

	// Origin is set where Text was extracted from a container (a notebook).
	// It holds, for each line of Text, where that line starts on disk.
	Origin []Position

	once  sync.Once
	lines []int32
}

// A Module is a go.mod file.
type Module struct {
	Dir  string // slash-separated, relative to the project; "." for its root
	Path string // the module directive
}

// A Position is a line and a column, both from 1. Columns count code points.
type Position struct{ Line, Column int }

// A Span is a range of bytes in a file's Text.
type Span struct {
	File       *File
	Start, End int
}

func (f *File) lineStarts() []int32 {
	f.once.Do(func() {
		f.lines = []int32{0}
		for at := 0; ; {
			n := bytes.IndexByte(f.Text[at:], '\n')
			if n < 0 {
				return
			}
			at += n + 1
			f.lines = append(f.lines, int32(at))
		}
	})
	return f.lines
}

// Position locates a byte offset in Text.
func (f *File) Position(offset int) Position {
	offset = min(max(offset, 0), len(f.Text))
	starts := f.lineStarts()
	line := sort.Search(len(starts), func(i int) bool { return int(starts[i]) > offset })
	return Position{line, utf8.RuneCount(f.Text[starts[line-1]:offset]) + 1}
}

// Line returns a line of Text without its ending. It is empty past the end.
func (f *File) Line(line int) Span {
	starts := f.lineStarts()
	if line < 1 || line > len(starts) {
		return Span{f, len(f.Text), len(f.Text)}
	}
	start, end := int(starts[line-1]), len(f.Text)
	if line < len(starts) {
		end = int(starts[line])
	}
	return Span{f, start, start + len(bytes.TrimRight(f.Text[start:end], "\r\n"))}
}

// Text returns the source that the span covers.
func (s Span) Text() string { return string(s.File.Text[s.Start:s.End]) }

// From returns where the span starts, as an editor would show it.
func (s Span) From() Position { return s.File.onDisk(s.Start) }

// To returns the position just past the span, as an editor would show it.
func (s Span) To() Position { return s.File.onDisk(s.End) }

func (f *File) onDisk(offset int) Position {
	p := f.Position(offset)
	if len(f.Origin) == 0 {
		return p
	}
	origin := f.Origin[min(p.Line, len(f.Origin))-1]
	return Position{origin.Line, origin.Column + p.Column - 1}
}
