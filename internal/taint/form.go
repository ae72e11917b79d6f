package taint

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// A form is a set of kinds of value, which type tests tell apart.
type form uint8

const (
	aText form = 1 << iota
	aList
	aDict
	anInstance
	anyForm = aText | aList | aDict
)

// formOf returns what a value plainly is, or 0.
func formOf(r link.Ref) form {
	switch in := r.Instr(); {
	case in.Op == ir.Concat && constant.IsText(r), r.Op() == model.Format, r.Op() == model.Printf, r.Op() == model.Join:
		return aText
	case in.Op == ir.Make && in.Name == ir.List:
		return aList
	case in.Op == ir.Make && in.Name == ir.Dict:
		return aDict
	case in.Op == ir.Param && r.Fn.Params[r.V].Kind <= ir.KeywordOnly:
		if t := r.Fn.Params[r.V].Type; t != nil && t.Package == "" && (t.Name == "str" || t.Name == "string") && !isTypeTested(r) {
			return aText
		} else if t != nil && t.Name == ir.Elements && !isTypeTested(r) {
			return aList | aDict
		}
	}
	return 0
}

// isImpossible reports whether a node asks a value for what its kind cannot be or have.
func (n *node) isImpossible() bool {
	is, head := formOf(n.Ref), n.path.head()
	if n.path == nil {
		return is != 0 && is&^n.state.isNot == 0
	}
	return is == aText && head[0] != 0 && ir.Position(head) < 0
}

func isTypeTested(r link.Ref) bool {
	return slices.ContainsFunc(r.Fn.Uses(r.V), func(v ir.Value) bool {
		return r.At(v).Op() == model.IsInstance || v > r.V && r.At(v).Original() == r && isTypeTested(r.At(v))
	})
}

// ruledOut returns what the type tests on every way to an instruction have shown a value not to be, and what it is if that is one form.
func (s *Search) ruledOut(r link.Ref, use ir.Value) (not, is form) {
	if !isTypeTested(r) {
		return 0, 0
	}
	fn := r.Fn
	for block := fn.Instrs[use].Block; block > 0; block = fn.Flow().Idom[block] {
		from, ok := fn.Branch(block)
		if !ok {
			continue
		}
		test, holds := r.At(fn.Terminator(from).Args[0]), block == fn.Blocks[from].Succs[0]
		for test.Instr().Op == ir.Compute && test.Instr().Name == ir.Not {
			test, holds = test.Arg(0), !holds
		}
		if test.Op() != model.IsInstance || test.Call().Operand(0).Original() != r.Original() || !test.Call().Operand(1).Valid() {
			continue
		}
		if surely, perhaps := s.instances(test.Call().Operand(1)); holds {
			if not |= anyForm &^ perhaps; test.Call().Operand(1).Instr().Op == ir.Global {
				is |= surely
			}
		} else {
			not |= surely
		}
	}
	return not, is
}

var builtinForms = map[string]form{"builtins.str": aText, "builtins.list": aList, "builtins.dict": aDict, "builtins.bytes": 0, "builtins.tuple": 0, "os.PathLike": 0}

// instances returns the forms that surely are, and that may be, instances of a class or of one among several.
func (s *Search) instances(class link.Ref) (surely, perhaps form) {
	if in := class.Instr(); in.Op == ir.Make || in.Op == ir.Compute && in.Name == "|" {
		for _, arg := range in.Args {
			is, may := s.instances(class.At(arg))
			surely, perhaps = surely|is, perhaps|may
		}
		return surely, perhaps
	}
	for o := range s.Objects(class) {
		if is, known := builtinForms[o.Name]; known {
			return is, is
		} else if o.Kind == link.Type && len(o.Class.Interface) == 0 || strings.HasPrefix(o.Name, "pathlib.") {
			return 0, 0
		}
	}
	return 0, anyForm
}
