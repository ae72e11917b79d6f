// Package eventlog reads the events of an agent from a JSON Lines log, one
// line at a time, and names their parts as Agent Threat Rules do.
package eventlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The standard fields.
const (
	Content         = "content"
	UserInput       = "user_input"
	AgentOutput     = "agent_output"
	AgentMessage    = "agent_message"
	ToolName        = "tool_name"
	ToolArgs        = "tool_args"
	ToolResponse    = "tool_response"
	ToolDescription = "tool_description"
)

// StandardFields lists the fields that make a line an event whatever the rules.
var StandardFields = []string{
	Content, UserInput, AgentOutput, AgentMessage, ToolName, ToolArgs, ToolResponse, ToolDescription,
}

// maxLine keeps a file without newlines from filling memory.
const maxLine = 16 << 20

// An Event is one message, tool call or tool result. It maps a field to its
// texts: a structured value has several, as described at [Texts].
type Event map[string][]string

// A Line is a non-blank line of the log.
type Line struct {
	Number int
	Events []Event
	// Err tells why all or part of the line could not be read.
	Err error
}

// A Reader yields the lines of a log.
type Reader struct {
	in     *bufio.Reader
	fields map[string]bool
	number int
	buffer []byte
}

// NewReader reads a log in UTF-8, or in UTF-16 with a byte order mark. Keys in
// extraFields are taken as fields, beside the standard ones.
func NewReader(in io.Reader, extraFields []string) *Reader {
	r := &Reader{
		in:     bufio.NewReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop))),
		fields: map[string]bool{},
	}
	for _, field := range slices.Concat(StandardFields, extraFields) {
		r.fields[field] = true
	}
	return r
}

// Next returns the next line, or io.EOF after the last. An error means that
// the log cannot be read further; a bad line is reported in [Line.Err].
func (r *Reader) Next() (Line, error) {
	for {
		text, tooLong, err := r.readLine()
		if err != nil {
			return Line{}, err
		}
		r.number++
		line := Line{Number: r.number}
		switch text = bytes.TrimSpace(text); {
		case tooLong:
			line.Err = fmt.Errorf("the line is longer than %d MiB", maxLine>>20)
		case len(text) == 0:
			continue
		default:
			line.Events, line.Err = r.parse(text)
		}
		return line, nil
	}
}

func (r *Reader) readLine() (text []byte, tooLong bool, err error) {
	r.buffer = r.buffer[:0]
	for {
		part, err := r.in.ReadSlice('\n')
		if tooLong = tooLong || len(r.buffer)+len(part) > maxLine; !tooLong {
			r.buffer = append(r.buffer, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if errors.Is(err, io.EOF) && len(r.buffer) > 0 {
			err = nil
		}
		return r.buffer, tooLong, err
	}
}

func (r *Reader) parse(text []byte) ([]Event, error) {
	var value json.RawMessage
	if err := json.Unmarshal(text, &value); err != nil {
		return nil, fmt.Errorf("not a line of JSON: %w", err)
	}
	if value[0] != '{' && (value[0] != '[' || len(objects(value)) == 0) {
		return nil, errors.New("expected a JSON object, or an array of objects")
	}
	c := collector{fields: r.fields}
	c.visit(value)
	return c.events, c.err
}
