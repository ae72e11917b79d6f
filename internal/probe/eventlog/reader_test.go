package eventlog

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readAll(t *testing.T, log string) []Line {
	t.Helper()
	var lines []Line
	for reader := NewReader(strings.NewReader(log), []string{"custom"}); ; {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
}

func TestShapes(t *testing.T) {
	call := Event{ToolName: {"sh"}, ToolArgs: {`{"z":"ls","a":1}`}}
	const (
		args      = `{"z": "ls", "a": 1}`
		function  = `{"name": "sh", "arguments": "{\"z\": \"ls\", \"a\": 1}"}`
		openAI    = `{"id": "c", "type": "function", "function": ` + function + `}`
		anthropic = `{"type": "tool_use", "id": "c", "name": "sh", "input": ` + args + `}`
		mcp       = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "sh", "arguments": ` + args + `}}`
		blocks    = `[{"type": "text", "text": "out"}, {"type": "image", "data": "AAAA"}]`
	)
	response := Event{ToolResponse: {"out"}}
	for line, want := range map[string][]Event{
		`{"tool_name": "sh", "tool_args": ` + args + `, "time": 3}`: {call},
		`{"tool_name": "sh", "tool_input": ` + args + `}`:           {call},
		`{"custom": "x", "user_input": "hi", "content": null}`:      {{"custom": {"x"}, UserInput: {"hi"}}},

		mcp:                                   {call},
		"[" + mcp + "," + mcp + "]":           {call, call},
		`{"time": 3, "message": ` + mcp + `}`: {call},
		`{"jsonrpc": "2.0", "result": {"content": ` + blocks + `}}`:  {response},
		`{"jsonrpc": "2.0", "error": {"code": 1, "message": "out"}}`: {response},
		`{"jsonrpc": "2.0", "result": {"tools": [{"name": "sh", "description": "runs"}]}}`: {
			{ToolName: {"sh"}, ToolDescription: {"runs"}},
		},
		`{"jsonrpc": "2.0", "method": "initialize", "params": {}}`: nil,

		openAI:   {call},
		function: {call},
		`{"choices": [{"message": {"role": "assistant", "content": null, "tool_calls": [` + openAI + `]}}]}`: {call},
		`{"role": "assistant", "function_call": ` + function + `}`:                                           {call},
		`{"output": [` + function + `, {"type": "function_call_output", "output": "out"}]}`:                  {call, response},
		`{"messages": [{"role": "user", "content": "hi"}, {"role": "tool", "content": "out"}]}`: {
			{UserInput: {"hi"}}, response,
		},

		anthropic: {call},
		`{"role": "assistant", "content": [{"type": "text", "text": "ok"}, ` + anthropic + `]}`: {
			{AgentOutput: {"ok"}}, call,
		},
		`{"content": [` + anthropic + `]}`:                                                  {call},
		`{"role": "user", "content": [{"type": "tool_result", "content": ` + blocks + `}]}`: {response},

		`{"level": "info", "message": "started"}`: nil,
	} {
		if got := readAll(t, line)[0]; got.Err != nil || !reflect.DeepEqual(got.Events, want) {
			t.Errorf("%s\n got %v, %v\nwant %v", line, got.Events, got.Err, want)
		}
	}
}

func TestEscapesHideNothing(t *testing.T) {
	got := Texts([]byte(`{"a": "x\u003b \u003e\/y", "b": ["rm\t-rf \"z\""], "n": 1.50}`))
	want := []string{`{"a":"x; >/y","b":["rm\t-rf \"z\""],"n":1.50}`, "rm\t-rf \"z\""}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadLineDoesNotStopTheLog(t *testing.T) {
	for bad, want := range map[string]string{
		`{"tool_args": `:                         "not a line of JSON",
		`{} {}`:                                  "not a line of JSON",
		`"text"`:                                 "expected a JSON object",
		`[1, 2]`:                                 "expected a JSON object",
		`{"method": "tools/call", "params": []}`: "the tool call has no name",
		strings.Repeat("x", maxLine+1):           "longer than 16 MiB",

		strings.Repeat(`{"message":`, 40) + "{}" + strings.Repeat("}", 40): "nested more than",
	} {
		lines := readAll(t, "\n"+bad+"\n"+`{"user_input": "hi"}`)
		if len(lines) != 2 || lines[0].Number != 2 || lines[0].Err == nil || !strings.Contains(lines[0].Err.Error(), want) {
			t.Fatalf("%.40s: got %v, want %q at line 2", bad, lines, want)
		}
		if lines[1].Number != 3 || len(lines[1].Events) != 1 {
			t.Errorf("%.40s: the next line is %v", bad, lines[1])
		}
	}
}

func TestLogsSavedOnWindows(t *testing.T) {
	const log = "{\"user_input\": \"é\"}\r\n\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	if err != nil {
		t.Fatal(err)
	}
	want := []Line{{Number: 1, Events: []Event{{UserInput: {"é"}}}}}
	for _, saved := range []string{log, "\ufeff" + log, utf16} {
		if got := readAll(t, saved); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v", saved, got)
		}
	}
}
