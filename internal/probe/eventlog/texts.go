package eventlog

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Texts returns the texts in which to look for threats in a JSON value.
//
// A string gives itself. Anything else gives its compact JSON, which is what
// rules are written for, and then each string in it that JSON has to escape.
// So neither "\u003b" nor "rm\t-rf" hides anything from a pattern.
func Texts(value json.RawMessage) []string {
	if text, ok := stringValue(value); ok {
		return []string{text}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, value) != nil || compact.String() == "null" {
		return nil
	}
	texts := []string{""}
	var whole strings.Builder
	for rest := compact.Bytes(); len(rest) > 0; {
		start, end := nextString(rest)
		whole.Write(rest[:start])
		if quoted := rest[start:end]; bytes.IndexByte(quoted, '\\') < 0 {
			whole.Write(quoted)
		} else {
			text, _ := stringValue(quoted)
			plain := quote(text)
			whole.WriteString(plain)
			if strings.Contains(plain, `\`) {
				texts = append(texts, text)
			}
		}
		rest = rest[end:]
	}
	texts[0] = whole.String()
	return texts
}

// nextString locates the first string, with its quotes, in a tail of valid
// JSON. If there is none, the range is empty and at the end.
func nextString(text []byte) (start, end int) {
	if start = bytes.IndexByte(text, '"'); start < 0 {
		return len(text), len(text)
	}
	for end = start + 1; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return start, end + 1
}

func stringValue(value json.RawMessage) (text string, ok bool) {
	if len(value) == 0 || value[0] != '"' {
		return "", false
	}
	err := json.Unmarshal(value, &text)
	return text, err == nil
}

// quote spells text as JSON with the fewest escapes.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes, and a Builder never fails.
	return strings.TrimSuffix(out.String(), "\n")
}
