package eventlog

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds the envelopes around an event. Each level is parsed anew,
// so without it a deeply nested line would take quadratic time.
const maxDepth = 16

type object map[string]json.RawMessage

// objects returns the object that value is, or the objects that it lists.
func objects(value json.RawMessage) []object {
	if len(value) == 0 {
		return nil
	}
	items := []json.RawMessage{value}
	if value[0] == '[' {
		items = nil
		if json.Unmarshal(value, &items) != nil {
			return nil
		}
	}
	var found []object
	for _, item := range items {
		var o object
		if item[0] == '{' && json.Unmarshal(item, &o) == nil {
			found = append(found, o)
		}
	}
	return found
}

// child returns the object under key, or an empty one.
func (o object) child(key string) object {
	if found := objects(o[key]); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (o object) text(key string) string {
	text, _ := stringValue(o[key])
	return text
}

func (o object) has(key string) bool { return len(o[key]) > 0 && string(o[key]) != "null" }

// A collector gathers the events of one line.
type collector struct {
	fields map[string]bool
	events []Event
	err    error
	depth  int
}

func (c *collector) visit(value json.RawMessage) {
	if c.depth++; c.depth > maxDepth {
		c.err = fmt.Errorf("messages are nested more than %d deep", maxDepth)
	} else {
		for _, o := range objects(value) {
			c.recognise(o)
		}
	}
	c.depth--
}

func (c *collector) recognise(o object) {
	kind := o.text("type")
	switch {
	case o.text("method") == "tools/call":
		params := o.child("params")
		c.call(params, params["arguments"])
	case o.has("jsonrpc"):
		c.response(o)
	case strings.HasSuffix(kind, "tool_use") && o.has("input"), kind == "custom_tool_call":
		c.call(o, o["input"])
	case o.child("function").has("arguments"):
		function := o.child("function")
		c.call(function, function["arguments"])
	case o.has("name") && o.has("arguments"):
		c.call(o, o["arguments"])
	case strings.HasSuffix(kind, "tool_result"):
		c.add(ToolResponse, blockTexts(o["content"]))
	case strings.HasSuffix(kind, "_call_output"):
		c.add(ToolResponse, blockTexts(o["output"]))
	case o.has("role"), holdsCall(o["content"]):
		c.message(o)
	default:
		c.keyed(o)
		for _, envelope := range []string{"message", "messages", "choices", "output", "tool_calls"} {
			c.visit(o[envelope])
		}
	}
}

func (c *collector) add(field string, texts []string) {
	if len(texts) > 0 {
		c.events = append(c.events, Event{field: texts})
	}
}

func (c *collector) call(named object, arguments json.RawMessage) {
	// OpenAI wraps the arguments' JSON in a string.
	if text, ok := stringValue(arguments); ok && json.Valid([]byte(text)) {
		arguments = json.RawMessage(strings.TrimSpace(text))
	}
	if named.text("name") == "" {
		c.err = errors.New("the tool call has no name")
	}
	c.events = append(c.events, Event{ToolName: Texts(named["name"]), ToolArgs: Texts(arguments)})
}

// response reads an MCP message other than a call. Most hold no event.
func (c *collector) response(o object) {
	result := o.child("result")
	c.add(ToolResponse, append(blockTexts(result["content"]), Texts(result["structuredContent"])...))
	c.add(ToolResponse, Texts(o.child("error")["message"]))
	for _, tool := range objects(result["tools"]) {
		c.events = append(c.events, Event{ToolName: Texts(tool["name"]), ToolDescription: Texts(tool["description"])})
	}
}

// message reads a chat message of OpenAI or Anthropic.
func (c *collector) message(o object) {
	field := Content
	switch o.text("role") {
	case "user":
		field = UserInput
	case "assistant":
		field = AgentOutput
	case "tool", "function":
		field = ToolResponse
	}
	c.add(field, blockTexts(o["content"]))
	for _, part := range []string{"content", "tool_calls", "function_call"} {
		c.visit(o[part])
	}
	delete(o, "content")
	c.keyed(o)
}

// holdsCall recognises the blocks of a message that was logged without its role.
func holdsCall(content json.RawMessage) bool {
	return slices.ContainsFunc(objects(content), func(block object) bool {
		return block.text("type") == "tool_use" || block.text("type") == "tool_result"
	})
}

// keyed reads the keys that are field names.
func (c *collector) keyed(o object) {
	event := Event{}
	for key, value := range o {
		if c.fields[key] && o.has(key) {
			event[key] = Texts(value)
		}
	}
	// Hook logs call the arguments tool_input.
	if event[ToolArgs] == nil && o.has("tool_input") {
		event[ToolArgs] = Texts(o["tool_input"])
	}
	if len(event) > 0 {
		c.events = append(c.events, event)
	}
}

// blockTexts returns the text of a value that may be a list of content blocks.
func blockTexts(value json.RawMessage) []string {
	blocks := objects(value)
	if len(blocks) == 0 || !blocks[0].has("type") {
		return Texts(value)
	}
	var texts []string
	for _, block := range blocks {
		texts = append(texts, Texts(block["text"])...)
		texts = append(texts, Texts(block.child("resource")["text"])...)
	}
	return texts
}
