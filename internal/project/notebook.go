package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A cellLine is a line of code, and where it starts in the notebook's JSON.
type cellLine struct {
	text   string
	origin Position
}

// decodeNotebook joins the code cells into one module, as running them in order would.
func decodeNotebook(rel string, data []byte) (*File, error) {
	file := &File{Path: rel, Language: Python}
	if len(bytes.TrimSpace(data)) == 0 {
		return file, nil // what an editor leaves for a new notebook
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("a Git LFS pointer, not the notebook itself; run git lfs pull")
	}
	bareCRToLF(data)
	if err := checkUTF8(data, "a notebook must be UTF-8"); err != nil {
		return nil, err
	}
	cells, err := notebookCells(data)
	if err != nil {
		return nil, err
	}
	at := cursor{data: data, position: Position{1, 1}}
	for _, cell := range cells {
		members := cell.members()
		if members["cell_type"].text() != "code" {
			continue
		}
		lines, err := at.lines(members["source"])
		if err != nil {
			return nil, err
		}
		for _, line := range withoutMagics(lines) {
			file.Text = append(append(file.Text, line.text...), '\n')
			file.Origin = append(file.Origin, line.origin)
		}
	}
	if len(file.Text) > maxSourceSize {
		return nil, fmt.Errorf("its code is %w", tooLarge(int64(len(file.Text)), maxSourceSize))
	}
	return file, nil
}

// notebookCells checks that data is a Python notebook, and returns its cells.
func notebookCells(data []byte) ([]jsonValue, error) {
	if !json.Valid(data) {
		err := json.Unmarshal(data, &struct{}{})
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = lineAt(data, min(int(syntax.Offset), len(data)))
		}
		return nil, &LineError{line, "the notebook is not valid JSON: " + err.Error()}
	}
	trimmed := bytes.TrimLeft(data, jsonSpace)
	notebook := jsonValue{trimmed, len(data) - len(trimmed)}.members()
	metadata := notebook["metadata"].members()
	language := cmp.Or(metadata["kernelspec"].members()["language"].text(), metadata["language_info"].members()["name"].text(), "python")
	switch format := string(notebook["nbformat"].raw); {
	case len(format) == 1 && format < "4":
		return nil, fmt.Errorf("notebook format %s is not supported; saving it in Jupyter converts it to format 4", format)
	case !notebook["cells"].is('['):
		return nil, errors.New("not a notebook: it has no list of cells")
	case !strings.Contains(strings.ToLower(language), "python"):
		return nil, errNotSource
	}
	return notebook["cells"].children(), nil
}

// A cursor turns rising offsets into positions, in one pass over the file.
type cursor struct {
	data     []byte
	offset   int
	position Position
}

func (c *cursor) moveTo(offset int) Position {
	passed := c.data[c.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		c.position = Position{c.position.Line + bytes.Count(passed, []byte("\n")), 1}
		passed = passed[last+1:]
	}
	c.position.Column += utf8.RuneCount(passed)
	c.offset = offset
	return c.position
}

// lines splits a cell's source: one string, or a list of strings that need not
// be whole lines.
func (c *cursor) lines(source jsonValue) ([]cellLine, error) {
	parts := []jsonValue{source}
	switch {
	case len(source.raw) == 0, string(source.raw) == "null":
		return nil, nil
	case source.is('['):
		parts = source.children()
	}
	var lines []cellLine
	var pending strings.Builder
	var origin Position
	for _, part := range parts {
		if !part.is('"') {
			return nil, &LineError{c.moveTo(part.offset).Line, "a cell's source must be a string or a list of strings"}
		}
		for at := 1; at < len(part.raw)-1; {
			if pending.Len() == 0 {
				origin = c.moveTo(part.offset + at)
			}
			length, ending := encodedLine(part.raw[at : len(part.raw)-1])
			pending.WriteString(strings.ReplaceAll(unescape(part.raw[at:at+length]), "\x00", " "))
			if at += length + ending; ending > 0 {
				lines = append(lines, cellLine{pending.String(), origin})
				pending.Reset()
			}
		}
	}
	if pending.Len() > 0 {
		lines = append(lines, cellLine{pending.String(), origin})
	}
	return lines, nil
}

// encodedLine measures the first line of a JSON string's body, and its ending.
func encodedLine(body []byte) (length, ending int) {
	for i := 0; i < len(body); i++ {
		if body[i] != '\\' {
			continue
		}
		for _, end := range []string{`\n`, `\r\n`, `\r`, `\u000a`, `\u000A`, `\u000d`, `\u000D`} {
			if bytes.HasPrefix(body[i:], []byte(end)) {
				return i, len(end)
			}
		}
		i++
	}
	return len(body), 0
}
