package ir

import (
	"fmt"
	"slices"
)

// Verify checks the invariants that later phases rely on. size is the length of the source.
func (file *File) Verify(size int) error {
	for _, f := range file.Funcs {
		if err := f.verify(file, int32(size)); err != nil {
			return fmt.Errorf("%w in\n%s", err, f)
		}
	}
	spans := slices.Concat(file.Comments, file.Statements, file.Broken)
	for _, f := range file.Funcs {
		spans = append(spans, f.Span, f.Body)
	}
	for _, class := range file.Classes {
		spans = append(spans, class.Span)
		for _, field := range class.Fields {
			spans = append(spans, field.Span)
		}
	}
	for _, span := range spans {
		if !span.within(int32(size)) {
			return fmt.Errorf("the span %v is not in the file", span)
		}
	}
	return nil
}

func (s Span) within(size int32) bool { return 0 <= s.Start && s.Start <= s.End && s.End <= size }

// outerValues returns the decorators and defaults of the function or class that an instruction makes.
func (file *File) outerValues(in *Instr) (values []Value) {
	switch in.Op {
	case Closure:
		values = slices.Clone(file.Funcs[in.Aux].Decorators)
		for _, p := range file.Funcs[in.Aux].Params {
			values = append(values, p.Default)
		}
	case NewClass:
		values = slices.Clone(file.Classes[in.Aux].Decorators)
		for _, field := range file.Classes[in.Aux].Fields {
			values = append(values, field.Default)
		}
	}
	return slices.DeleteFunc(values, func(v Value) bool { return v == NoValue })
}

func (f *Func) missing(v Value) bool {
	return v < 0 || int(v) >= len(f.Instrs) || f.Instrs[v].Op == Dead
}

// keysFit reports whether a Make or a Call has one key for each operand that can have one.
func (f *Func) keysFit(v Value) bool {
	in, keys := &f.Instrs[v], f.Keys(v)
	return keys == nil || in.Op == Make && len(keys) == len(in.Args) || in.Op == Call && len(keys) == len(in.Args)-1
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
	for _, d := range f.Declared {
		if f.missing(d.Value) {
			return fmt.Errorf("the missing value v%d is declared", d.Value)
		}
	}
	flow := NewFlow(f)
	for v, in := range f.Instrs {
		switch {
		case (in.Op == Param) != (v < len(f.Params)):
			return fmt.Errorf("v%d is out of step with the parameters", v)
		case len(in.Args) < leastOperands[in.Op], in.Op == Phi && len(in.Args) != len(f.Blocks[in.Block].Preds):
			return fmt.Errorf("v%d has the wrong number of operands", v)
		case !in.Span.within(size):
			return fmt.Errorf("v%d has the span %v", v, in.Span)
		case in.Op >= If && f.Blocks[in.Block].Last != Value(v):
			return fmt.Errorf("v%d ends its block early", v)
		case (in.Op == Cell || in.Op == SetCell) && (in.Aux < 0 || in.Aux >= file.Cells):
			return fmt.Errorf("v%d names no cell", v)
		case (in.Op == Make || in.Op == Call) && !f.keysFit(Value(v)):
			return fmt.Errorf("v%d has the wrong number of keys", v)
		case slices.ContainsFunc(file.outerValues(&in), f.missing):
			return fmt.Errorf("v%d has a missing decorator or default", v)
		}
		for i, arg := range in.Args {
			if f.missing(arg) {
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
