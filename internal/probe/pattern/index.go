package pattern

// An Index finds the patterns that can match a text, in one pass over it.
// It may name a pattern that does not match, and never omits one that does.
// It is not safe for concurrent use.
type Index struct {
	// The required strings form a trie. Node 0 is the root.
	edges map[edge]int32
	nodes []trieNode

	clauses  []clauseState
	patterns []patternState
	always   []int

	// pass numbers the calls of Candidates, so that no state needs clearing.
	pass uint64
}

// An edge is a node's number and the next byte.
type edge uint64

func edgeFrom(node int32, next byte) edge { return edge(node)<<8 | edge(next) }

type trieNode struct {
	satisfies []int32
	pass      uint64
}

type clauseState struct {
	pattern int
	pass    uint64
}

type patternState struct {
	clauses, satisfied int
	pass               uint64
}

// NewIndex indexes patterns by the strings that their matches must contain.
func NewIndex(patterns []*Pattern) *Index {
	x := &Index{edges: map[edge]int32{}, nodes: make([]trieNode, 1)}
	for i, p := range patterns {
		x.patterns = append(x.patterns, patternState{clauses: len(p.required)})
		if len(p.required) == 0 {
			x.always = append(x.always, i)
		}
		for _, c := range p.required {
			for _, text := range c {
				node := x.insert(text)
				x.nodes[node].satisfies = append(x.nodes[node].satisfies, int32(len(x.clauses)))
			}
			x.clauses = append(x.clauses, clauseState{pattern: i})
		}
	}
	return x
}

func (x *Index) insert(text string) (node int32) {
	for i := range len(text) {
		e := edgeFrom(node, text[i])
		if node = x.edges[e]; node == 0 {
			node = int32(len(x.nodes))
			x.edges[e] = node
			x.nodes = append(x.nodes, trieNode{})
		}
	}
	return node
}

// Candidates appends to found the positions, in the slice given to NewIndex,
// of the patterns that can match text.
func (x *Index) Candidates(found []int, text string) []int {
	x.pass++
	found = append(found, x.always...)
	text = fold(text)
	for start := range len(text) {
		var node int32
		for at := start; at < len(text); at++ {
			if node = x.edges[edgeFrom(node, text[at])]; node == 0 {
				break
			}
			if n := &x.nodes[node]; n.pass != x.pass {
				n.pass = x.pass
				found = x.satisfy(found, n.satisfies)
			}
		}
	}
	return found
}

func (x *Index) satisfy(found []int, clauses []int32) []int {
	for _, id := range clauses {
		c := &x.clauses[id]
		if c.pass == x.pass {
			continue
		}
		c.pass = x.pass
		p := &x.patterns[c.pattern]
		if p.pass != x.pass {
			p.pass, p.satisfied = x.pass, 0
		}
		if p.satisfied++; p.satisfied == p.clauses {
			found = append(found, c.pattern)
		}
	}
	return found
}
