package ir

import "slices"

// A Flow holds the order and the dominators of a function's blocks.
type Flow struct {
	Order []int32 // the reachable blocks, in reverse postorder
	Idom  []int32 // -1 for the entry and for unreachable blocks

	fn    *Func
	rank  []int32
	tree  []extent // by block: where it and those that it dominates lie, in a walk of the dominator tree
	after [][]bool // by block, on demand
}

// NewFlow computes dominators by the method of Cooper, Harvey and Kennedy.
func NewFlow(fn *Func) *Flow {
	n := len(fn.Blocks)
	room := slices.Repeat([]int32{-1}, 3*n)
	f := &Flow{fn: fn, Idom: room[:n:n], rank: room[n : 2*n], Order: room[2*n : 2*n]}
	seen := make([]bool, n)
	var visit func(int32)
	visit = func(block int32) {
		seen[block] = true
		for _, next := range slices.Backward(fn.Blocks[block].Succs) {
			if !seen[next] {
				visit(next)
			}
		}
		f.Order = append(f.Order, block)
	}
	visit(0)
	slices.Reverse(f.Order)
	for i, block := range f.Order {
		f.rank[block] = int32(i)
	}
	for changed := true; changed; {
		changed = false
		for _, block := range f.Order[1:] {
			idom := int32(-1)
			for _, pred := range fn.Blocks[block].Preds {
				if pred == 0 || f.Idom[pred] >= 0 {
					idom = f.common(idom, pred)
				}
			}
			if f.Idom[block] != idom {
				f.Idom[block], changed = idom, true
			}
		}
	}
	f.number()
	return f
}

type extent struct{ start, size int32 }

func (f *Flow) number() {
	f.tree = make([]extent, len(f.Idom))
	for _, block := range slices.Backward(f.Order) {
		if f.tree[block].size++; block != 0 {
			f.tree[block].start = f.tree[f.Idom[block]].size + 1 // for now, from its dominator's
			f.tree[f.Idom[block]].size += f.tree[block].size
		}
	}
	for _, block := range f.Order[1:] {
		f.tree[block].start += f.tree[f.Idom[block]].start
	}
}

func (f *Flow) common(a, b int32) int32 {
	for a >= 0 && a != b {
		if f.rank[a] > f.rank[b] {
			a = f.Idom[a]
		} else {
			b = f.Idom[b]
		}
	}
	return b
}

// Dominates reports whether every path to block b passes block a.
func (f *Flow) Dominates(a, b int32) bool {
	outer, inner := f.tree[a], f.tree[b]
	return a == b || inner.size > 0 && outer.start <= inner.start && inner.start < outer.start+outer.size
}

// Reaches reports whether a path of at least one edge leads from block a to block b.
func (f *Flow) Reaches(a, b int32) bool {
	if f.after == nil {
		f.after = make([][]bool, len(f.fn.Blocks))
	}
	if f.after[a] == nil {
		seen := make([]bool, len(f.fn.Blocks))
		for stack := slices.Clone(f.fn.Blocks[a].Succs); len(stack) > 0; {
			block := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if !seen[block] {
				seen[block] = true
				stack = append(stack, f.fn.Blocks[block].Succs...)
			}
		}
		f.after[a] = seen
	}
	return f.after[a][b]
}

// Precedes reports whether instruction a can run before instruction b.
func (f *Flow) Precedes(a, b Value) bool {
	from, to := f.fn.Instrs[a].Block, f.fn.Instrs[b].Block
	return from == to && a < b || f.Reaches(from, to)
}

// AlwaysPrecedes reports whether instruction a runs before b on every path to b.
func (f *Flow) AlwaysPrecedes(a, b Value) bool {
	from, to := f.fn.Instrs[a].Block, f.fn.Instrs[b].Block
	if from == to {
		return a < b
	}
	return f.Dominates(from, to)
}
