//go:build cgo

package cst

/*
#include <stdlib.h>
#include "arena.h"
#include "flatten.h"

const void *tree_sitter_python(void);
const void *tree_sitter_go(void);
*/
import "C"

import (
	"sync"
	"unsafe"

	// The bindings supply the C symbols. Their Go API crosses cgo once per
	// accessor, which costs as much as parsing, so it is not used.
	_ "github.com/smacker/go-tree-sitter"
	_ "github.com/smacker/go-tree-sitter/golang"
	_ "github.com/smacker/go-tree-sitter/python"

	"github.com/agentlint/agentlint/internal/limit"
)

func init() { C.arena_install() }

type grammar struct {
	language      unsafe.Pointer
	kinds, fields []string
}

func load(language unsafe.Pointer) *grammar {
	g := &grammar{language: language, fields: []string{""}}
	for i := range C.ts_language_symbol_count(language) {
		g.kinds = append(g.kinds, C.GoString(C.ts_language_symbol_name(language, C.uint16_t(i))))
	}
	for i := range C.ts_language_field_count(language) {
		g.fields = append(g.fields, C.GoString(C.ts_language_field_name_for_id(language, C.uint16_t(i+1))))
	}
	return g
}

var (
	python = sync.OnceValue(func() *grammar { return load(C.tree_sitter_python()) })
	golang = sync.OnceValue(func() *grammar { return load(C.tree_sitter_go()) })
)

// ParsePython parses Python source.
func ParsePython(source []byte) (*Tree, error) { return python().parse(source) }

// ParseGo parses Go source.
func ParseGo(source []byte) (*Tree, error) { return golang().parse(source) }

func (g *grammar) parse(source []byte) (*Tree, error) {
	text := (*C.char)(unsafe.Pointer(unsafe.SliceData(source)))
	flat := C.flatten(g.language, text, C.uint32_t(len(source)), limit.TreeDepth, maxTreeBytes, limit.ParseMicros)
	defer C.free(unsafe.Pointer(flat.nodes))
	switch flat.status {
	case C.FLAT_TOO_DEEP:
		return nil, ErrTooDeep
	case C.FLAT_TOO_LARGE:
		return nil, ErrTooLarge
	case C.FLAT_GAVE_UP:
		return nil, ErrGaveUp
	}
	t := trees.Get().(*Tree)
	*t = Tree{append(t.nodes[:0], unsafe.Slice((*node)(unsafe.Pointer(flat.nodes)), flat.count)...), g.kinds, g.fields}
	return t, nil
}
