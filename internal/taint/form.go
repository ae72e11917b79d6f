package taint

import (
	"iter"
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
	isOperand := func(r link.Ref) bool {
		return slices.ContainsFunc(r.Fn.Uses(r.V), func(v ir.Value) bool { return r.At(v).Op() == model.IsInstance })
	}
	return isOperand(r) || slices.ContainsFunc(r.HandedBack(), isOperand)
}

// typeTests yields the class in each test of a value that lies on every way to an instruction, and whether the value has passed it.
func typeTests(r link.Ref, use ir.Value, passedOnly bool) iter.Seq2[link.Ref, bool] {
	return func(yield func(link.Ref, bool) bool) {
		if !isTypeTested(r) {
			return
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
			if passedOnly && !holds || test.Op() != model.IsInstance || test.Call().Operand(0).Original() != r.Original() {
				continue
			}
			if class := test.Call().Operand(1); class.Valid() && !yield(class, holds) {
				return
			}
		}
	}
}

// ruledOut returns what those tests have shown a value not to be, and what it is if that is one form.
func (s *Search) ruledOut(r link.Ref, use ir.Value) (not, is form) {
	for class, holds := range typeTests(r, use, false) {
		if surely, perhaps := s.instances(class); holds {
			if not |= anyForm &^ perhaps; class.Instr().Op == ir.Global {
				is |= surely
			}
		} else {
			not |= surely
		}
	}
	return not, is
}

// narrow notes the class that those tests show a record to have. It reports whether they agree with the tests nearer the sink.
func (m *move) narrow() (possible bool) {
	for class := range typeTests(m.Ref, m.use, true) {
		classes := m.search.ownClasses(class)
		if m.class != nil && len(classes) > 0 && !slices.ContainsFunc(classes, m.class.MayAlsoBe) {
			return false
		}
		if len(classes) == 1 && (m.class == nil || classes[0].Inherits(m.class)) {
			m.class = classes[0]
		}
	}
	return true
}

// ownClasses returns the classes that a type test names, if all are the project's and none is lenient.
func (s *Search) ownClasses(named link.Ref) (classes []*link.Class) {
	named = named.Original()
	if in := named.Instr(); in.Op == ir.Make || in.Op == ir.Compute && in.Name == "|" {
		for _, arg := range in.Args {
			part := s.ownClasses(named.At(arg))
			if len(part) == 0 {
				return nil
			}
			classes = append(classes, part...)
		}
		return classes
	}
	if x := s.Variable(named); x == nil || len(x.Defs) != 1 || x.Defs[0].Arg(0).Instr().Op != ir.NewClass {
		return nil // a variable may hold classes that the linker has not seen
	}
	for o := range s.Objects(named) {
		if o.Kind != link.Type || o.Class.IsLenient() {
			return nil
		}
		classes = append(classes, o.Class)
	}
	return classes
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
