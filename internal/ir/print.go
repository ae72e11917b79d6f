package ir

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
)

func (op Op) String() string {
	return [...]string{
		"dead", "const", "param", "import", "global", "setglobal", "cell", "setcell", "closure", "class", "make",
		"load", "store", "concat", "call", "extract", "compute", "phi", "if", "jump", "try", "return", "raise",
	}[op]
}

func (t *Type) String() string {
	text := cmp.Or(t.Name, "?")
	if t.Package != "" {
		text = t.Package + "." + text
	}
	if len(t.Args) > 0 {
		text += fmt.Sprint(t.Args)
	}
	if t.Pattern != "" {
		text += fmt.Sprintf(" matching %q", t.Pattern)
	}
	return text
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
		for i, name := range []string{"subscript", "scalar", "literal", "decorates", "error"} {
			if in.Flags&(1<<i) != 0 {
				out.WriteString(" +" + name)
			}
		}
		if int(v) < len(f.Params) && f.Params[v].Type != nil {
			fmt.Fprintf(&out, " : %s", f.Params[v].Type)
		}
		for _, d := range f.Declared {
			if d.Value == v {
				fmt.Fprintf(&out, " : %s", d.Type)
			}
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "func %s\n", cmp.Or(f.Name, "(body)"))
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
