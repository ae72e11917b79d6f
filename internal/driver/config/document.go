package config

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/agentlint/agentlint/internal/driver/spelling"
)

// A key is the way to a value: sink, 0, args.
type key []string

func (k key) with(part string) key { return append(slices.Clip(k), part) }

func (k key) id() string { return strings.Join(k, "\x00") }

// A document knows the line of each value in a file, so that faults found
// after parsing can be located.
type document struct {
	file   string
	prefix key // tool.agentlint in pyproject.toml
	lines  map[string]int
}

// line falls back to the table that should have held an absent key.
func (d *document) line(at key) int {
	for at = slices.Concat(d.prefix, at); len(at) > 0; at = at[:len(at)-1] {
		if line, ok := d.lines[at.id()]; ok {
			return line
		}
	}
	return 0
}

func (d *document) errorAt(at key, message string) error {
	return &Error{d.file, d.line(at), message}
}

// decode copies a parsed value into a Go value. go-toml's own strict mode
// cannot be confined to one table of pyproject.toml, ignores the case of keys,
// and words its errors in Go types.
func (d *document) decode(at key, value any, into reflect.Value) error {
	table, isTable := value.(map[string]any)
	list, isList := value.([]any)
	switch kind := into.Kind(); {
	case kind == reflect.Struct && isTable:
		return d.decodeTable(at, table, into)
	case kind == reflect.Slice && isList:
		into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
		for i, element := range list {
			if err := d.decode(at.with(strconv.Itoa(i)), element, into.Index(i)); err != nil {
				return err
			}
		}
		return nil
	case kind != reflect.Struct && kind == reflect.ValueOf(value).Kind():
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
		return nil
	}
	return d.errorAt(at, d.mismatch(at, into.Type()))
}

func (d *document) decodeTable(at key, table map[string]any, into reflect.Value) error {
	var valid []string
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
			valid, fields[name] = append(valid, name), field.Index
		}
	}
	inFileOrder := func(a, b string) int { return cmp.Or(d.line(at.with(a))-d.line(at.with(b)), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(table), inFileOrder) {
		index, ok := fields[name]
		if !ok {
			return d.errorAt(at.with(name), unknownKey(at, name, valid))
		}
		if err := d.decode(at.with(name), table[name], into.FieldByIndex(index)); err != nil {
			return err
		}
	}
	return nil
}

func unknownKey(table key, name string, valid []string) string {
	if len(table) == 0 {
		return spelling.Unknown("key", name, valid)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[settings]()) {
		if len(field.Index) == 1 && field.Tag.Get("toml") == name {
			return fmt.Sprintf("%s is inside [[%s]]; move it above the first row", name, table[0])
		}
	}
	return fmt.Sprintf("[[%s]]: %s", table[0], spelling.Unknown("key", name, valid))
}

func (d *document) mismatch(at key, want reflect.Type) string {
	full := slices.Concat(d.prefix, at)
	name := full[len(full)-1]
	if _, err := strconv.Atoi(name); err == nil {
		name = "each item of " + full[len(full)-2]
	}
	switch want.Kind() {
	case reflect.Bool:
		return name + " must be true or false, with no quotes"
	case reflect.String:
		return name + " must be a string"
	case reflect.Slice:
		if want.Elem().Kind() == reflect.Struct {
			return fmt.Sprintf("%s must be a list of tables; start each with [[%s]]", name, strings.Join(full, "."))
		}
		return fmt.Sprintf(`%s must be a list of strings, as in %s = ["a", "b"]`, name, name)
	default:
		return name + " must be a table"
	}
}

// An indexer records the line of every key and list item in valid TOML.
type indexer struct {
	parser unstable.Parser
	lines  map[string]int

	offset, line int // the last place looked up; places only move forward
}

func indexLines(text []byte) map[string]int {
	x := &indexer{lines: map[string]int{}, line: 1}
	x.parser.Reset(text)
	rows := map[string]int{}
	var table key
	for x.parser.NextExpression() {
		node := x.parser.Expression()
		if node.Kind == unstable.KeyValue {
			x.value(x.key(table, node), node.Value())
			continue
		}
		table = x.key(nil, node)
		if node.Kind == unstable.ArrayTable {
			rows[table.id()]++
			table = table.with(strconv.Itoa(rows[table.id()] - 1))
			x.record(table, node.Child().Raw)
		}
	}
	return x.lines
}

func (x *indexer) key(table key, node *unstable.Node) key {
	for parts := node.Key(); parts.Next(); {
		table = table.with(string(parts.Node().Data))
		x.record(table, parts.Node().Raw)
	}
	return table
}

func (x *indexer) value(at key, node *unstable.Node) {
	x.record(at, node.Raw)
	for i, children := 0, node.Children(); children.Next(); i++ {
		if child := children.Node(); node.Kind == unstable.InlineTable {
			x.value(x.key(at, child), child.Value())
		} else {
			x.value(at.with(strconv.Itoa(i)), child)
		}
	}
}

func (x *indexer) record(at key, place unstable.Range) {
	if offset := int(place.Offset); offset > x.offset {
		x.line += bytes.Count(x.parser.Data()[x.offset:offset], []byte("\n"))
		x.offset = offset
	}
	if _, seen := x.lines[at.id()]; !seen {
		x.lines[at.id()] = x.line
	}
}
