// Package cst runs tree-sitter and copies the named nodes of its tree into a
// flat Go slice. It holds the only cgo. It is not a public API.
package cst

import (
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/agentlint/agentlint/internal/limit"
)

// maxTreeBytes bounds tree-sitter's memory for one file. A table of 300,000 numbers fits.
const maxTreeBytes = 256 << 20

// The reasons for which a file gets no tree.
var (
	ErrTooDeep  = fmt.Errorf("its syntax nests more than %d levels deep", limit.TreeDepth)
	ErrTooLarge = fmt.Errorf("its syntax tree needs more than %d MiB", maxTreeBytes>>20)
	ErrGaveUp   = errors.New("the parser could not recover from its syntax errors")
)

// A Node is an index into a tree. The root is 0.
type Node int32

// None is the absent node. Every method accepts it.
const None Node = -1

type node struct {
	start, end, next uint32
	kind             uint16
	field            uint8
	missing          bool
}

// A Tree holds nodes in preorder.
type Tree struct {
	nodes         []node
	kinds, fields []string
}

var trees = sync.Pool{New: func() any { return new(Tree) }}

// Release lets a tree's memory serve another. The tree must not be used afterwards.
func (t *Tree) Release() { trees.Put(t) }

// Kind returns the grammar's name for a node, or "ERROR".
func (t *Tree) Kind(n Node) string {
	if n < 0 || int(n) == len(t.nodes) { // After the last node
		return ""
	}
	if kind := int(t.nodes[n].kind); kind < len(t.kinds) && !t.nodes[n].missing {
		return t.kinds[kind]
	}
	return "ERROR"
}

// Range returns a node's byte offsets.
func (t *Tree) Range(n Node) (start, end int32) {
	if n < 0 {
		return 0, 0
	}
	return int32(t.nodes[n].start), int32(t.nodes[n].end)
}

// Relocate makes the offsets those of a longer text, which the parsed one was
// cut from. origin has the place there of each parsed byte, and of the end.
func (t *Tree) Relocate(origin []uint32) {
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.start < n.end {
			n.start, n.end = origin[n.start], origin[n.end-1]+1
		} else if n.start > 0 {
			n.start = origin[n.start-1] + 1 // an empty node belongs with what it follows
			n.end = n.start
		}
	}
}

// After returns the first node that follows n and its descendants.
func (t *Tree) After(n Node) Node {
	if n < 0 {
		return None
	}
	return Node(t.nodes[n].next)
}

// Role returns the field that a node fills in its parent.
func (t *Tree) Role(n Node) string { return t.fields[t.nodes[n].field] }

// Children yields a node's children.
func (t *Tree) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child, end := n+1, t.After(n); child < end; child = t.After(child) {
			if !yield(child) {
				return
			}
		}
	}
}

// Child returns the i'th child.
func (t *Tree) Child(n Node, i int) Node {
	for child := range t.Children(n) {
		if i--; i < 0 {
			return child
		}
	}
	return None
}

// Field returns the first child that fills a field.
func (t *Tree) Field(n Node, role string) Node {
	for child := range t.Children(n) {
		if t.Role(child) == role {
			return child
		}
	}
	return None
}

// Find returns the first child of a kind.
func (t *Tree) Find(n Node, kind string) Node {
	for child := range t.Children(n) {
		if t.Kind(child) == kind {
			return child
		}
	}
	return None
}
