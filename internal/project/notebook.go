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

// A jsonValue is one value in a valid document.
type jsonValue struct {
	raw    json.RawMessage
	offset int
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
	if err := checkNotebook(data); err != nil {
		return nil, err
	}
	at := cursor{data: data, position: Position{1, 1}}
	cells := jsonValue{raw: data}.member("cells")
	for _, cell := range cells.children() {
		if string(cell.member("cell_type").raw) != `"code"` {
			continue
		}
		lines, err := at.lines(cell.member("source"))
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

func checkNotebook(data []byte) error {
	var notebook struct {
		Format   int        `json:"nbformat"`
		Cells    []struct{} `json:"cells"`
		Metadata struct {
			Kernel struct{ Language string } `json:"kernelspec"`
			Info   struct{ Name string }     `json:"language_info"`
		} `json:"metadata"`
	}
	err := json.Unmarshal(data, &notebook)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &LineError{lineAt(data, min(int(syntax.Offset), len(data))), "the notebook is not valid JSON: " + syntax.Error()}
	}
	language := strings.ToLower(cmp.Or(notebook.Metadata.Kernel.Language, notebook.Metadata.Info.Name, "python"))
	switch {
	case notebook.Format > 0 && notebook.Format < 4:
		return fmt.Errorf("notebook format %d is not supported; saving it in Jupyter converts it to format 4", notebook.Format)
	case notebook.Cells == nil:
		return errors.New("not a notebook: it has no list of cells")
	case !strings.Contains(language, "python"):
		return errNotSource
	}
	return nil
}

// children returns an array's elements, or an object's keys and values in turn.
// A key's raw is its decoded text.
func (v jsonValue) children() []jsonValue {
	decoder := json.NewDecoder(bytes.NewReader(v.raw))
	open, err := decoder.Token()
	if _, nested := open.(json.Delim); err != nil || !nested {
		return nil
	}
	var list []jsonValue
	for decoder.More() {
		if open == json.Delim('{') {
			key, _ := decoder.Token() // the document is known to be valid
			name, _ := key.(string)
			list = append(list, jsonValue{raw: []byte(name)})
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil
		}
		list = append(list, jsonValue{raw, v.offset + int(decoder.InputOffset()) - len(raw)})
	}
	return list
}

// member returns the last value of that name, as Python's json module does.
func (v jsonValue) member(name string) (found jsonValue) {
	list := v.children()
	for i := 0; i+1 < len(list); i += 2 {
		if string(list[i].raw) == name {
			found = list[i+1]
		}
	}
	return found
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
	case source.raw[0] == '[':
		parts = source.children()
	}
	var lines []cellLine
	var pending strings.Builder
	var origin Position
	for _, part := range parts {
		if part.raw[0] != '"' {
			return nil, &LineError{c.moveTo(part.offset).Line, "a cell's source must be a string or a list of strings"}
		}
		for at := 1; at < len(part.raw)-1; {
			if pending.Len() == 0 {
				origin = c.moveTo(part.offset + at)
			}
			length, ending := encodedLine(part.raw[at : len(part.raw)-1])
			var text string
			if err := json.Unmarshal([]byte(`"`+string(part.raw[at:at+length])+`"`), &text); err != nil {
				return nil, &LineError{origin.Line, "the notebook is not valid JSON: " + err.Error()}
			}
			pending.WriteString(strings.ReplaceAll(text, "\x00", " "))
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
