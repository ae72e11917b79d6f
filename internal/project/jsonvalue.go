package project

import (
	"bytes"
	"encoding/json"
)

const jsonSpace = " \t\r\n"

// A jsonValue is one value of a document that is known to be valid, with its
// place. encoding/json gives places only by reading each level of nesting
// again, which is slow for a notebook full of images. The zero value is absent.
type jsonValue struct {
	raw    []byte
	offset int
}

func (v jsonValue) is(first byte) bool { return len(v.raw) > 0 && v.raw[0] == first }

// text returns a string's contents, or "" for any other value.
func (v jsonValue) text() string {
	if !v.is('"') {
		return ""
	}
	return unescape(v.raw[1 : len(v.raw)-1])
}

// members returns an object's members. Of two with one name the last counts,
// as it does for Jupyter.
func (v jsonValue) members() map[string]jsonValue {
	if !v.is('{') {
		return nil
	}
	members := map[string]jsonValue{}
	for list := v.children(); len(list) > 0; list = list[2:] {
		members[list[0].text()] = list[1]
	}
	return members
}

// children returns an array's elements, or an object's keys and values in turn.
func (v jsonValue) children() []jsonValue {
	var list []jsonValue
	start, depth := 1, 0
	for i := 1; i < len(v.raw) && depth >= 0; i++ {
		c := v.raw[i]
		switch c {
		case '"':
			i = closingQuote(v.raw, i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && (c == ',' || c == ':') {
			if child := bytes.TrimLeft(v.raw[start:i], jsonSpace); len(child) > 0 {
				list = append(list, jsonValue{bytes.TrimRight(child, jsonSpace), v.offset + i - len(child)})
			}
			start = i + 1
		}
	}
	return list
}

func closingQuote(data []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(data[at+1:], '"')
		backslashes := 0
		for data[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

// unescape decodes part of a valid string's body, cut between escapes.
func unescape(body []byte) string {
	text := string(body)
	if bytes.IndexByte(body, '\\') >= 0 {
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // it is valid
	}
	return text
}
