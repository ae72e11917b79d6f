package ir

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

func (op Op) String() string {
	return [...]string{
		"dead", "const", "param", "import", "global", "setglobal", "cell", "setcell", "closure", "class", "make",
		"load", "store", "concat", "call", "extract", "compute", "phi", "if", "jump", "try", "return", "raise",
	}[op]
}

// Code yields a block's instructions in order, without its phis.
func (f *Func) Code(block int32) iter.Seq2[Value, *Instr] {
	return func(yield func(Value, *Instr) bool) {
		for v := f.Blocks[block].First; v <= f.Blocks[block].Last; v++ {
			if in := &f.Instrs[v]; in.Block == block && in.Op != Phi && in.Op != Dead && !yield(v, in) {
				return
			}
		}
	}
}

// String prints a function for debugging and tests.
func (f *Func) String() string {
	var out strings.Builder
	line := func(v Value) {
		in := &f.Instrs[v]
		fmt.Fprintf(&out, "  v%d = %s", v, in.Op)
		if in.Name != "" {
			fmt.Fprintf(&out, " %q", strings.TrimPrefix(in.Name, "\x00"))
		}
		for _, arg := range in.Args {
			fmt.Fprintf(&out, " v%d", arg)
		}
		if in.Op == Call || in.Op == Make {
			if keys := f.Keys(v); keys != nil {
				fmt.Fprintf(&out, " %q", keys)
			}
		} else if in.Aux != 0 {
			fmt.Fprintf(&out, " #%d", in.Aux)
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "func %s\n", f.Name)
	for i, block := range f.Blocks {
		fmt.Fprintf(&out, "b%d: from %v to %v\n", i, block.Preds, block.Succs)
		for _, v := range block.Phis {
			line(v)
		}
		for v := range f.Code(int32(i)) {
			line(v)
		}
	}
	return out.String()
}

// Verify checks the invariants that later phases rely on. size is the length of the source.
func (file *File) Verify(size int) error {
	for _, f := range file.Funcs {
		if err := f.verify(file, int32(size)); err != nil {
			return fmt.Errorf("%w in\n%s", err, f)
		}
	}
	return nil
}

var leastOperands = map[Op]int{SetGlobal: 1, SetCell: 1, Load: 1, Store: 2, Call: 1, Extract: 1, If: 1, Return: 1, Raise: 1}

func (f *Func) verify(file *File, size int32) error {
	for i, block := range f.Blocks {
		if block.Last < 0 || f.Instrs[block.Last].Op < If {
			return fmt.Errorf("b%d has no terminator", i)
		}
		for _, next := range block.Succs {
			if !slices.Contains(f.Blocks[next].Preds, int32(i)) {
				return fmt.Errorf("b%d is not a predecessor of b%d", i, next)
			}
		}
	}
	flow := NewFlow(f)
	for v, in := range f.Instrs {
		switch {
		case (in.Op == Param) != (v < len(f.Params)):
			return fmt.Errorf("v%d is out of step with the parameters", v)
		case len(in.Args) < leastOperands[in.Op], in.Op == Phi && len(in.Args) != len(f.Blocks[in.Block].Preds):
			return fmt.Errorf("v%d has the wrong number of operands", v)
		case in.Span.Start < 0 || in.Span.Start > in.Span.End || in.Span.End > size:
			return fmt.Errorf("v%d has the span %v", v, in.Span)
		case in.Op >= If && f.Blocks[in.Block].Last != Value(v):
			return fmt.Errorf("v%d ends its block early", v)
		case (in.Op == Cell || in.Op == SetCell) && (in.Aux < 0 || in.Aux >= file.Cells):
			return fmt.Errorf("v%d names no cell", v)
		}
		for i, arg := range in.Args {
			if arg < 0 || int(arg) >= len(f.Instrs) || f.Instrs[arg].Op == Dead {
				return fmt.Errorf("v%d uses the missing value v%d", v, arg)
			}
			use := in.Block
			if in.Op == Phi {
				use = f.Blocks[use].Preds[i]
			}
			if def := &f.Instrs[arg]; def.Op != Const && flow.rank[use] >= 0 && !flow.Dominates(def.Block, use) {
				return fmt.Errorf("v%d uses v%d, which does not dominate it", v, arg)
			}
		}
	}
	return nil
}
