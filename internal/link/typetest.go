package link

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
)

// IsLenient reports whether a test for the class can pass objects that do not inherit from it.
func (c *Class) IsLenient() bool { return c.lenient }

// MayAlsoBe reports whether an instance of one class can, for all that is known, be an instance of the other.
func (c *Class) MayAlsoBe(other *Class) bool { return c.unplaced || other.unplaced || c.Related(other) }

// qualifyTypeTests marks the classes for which the hierarchy does not decide a type test.
func (p *Program) qualifyTypeTests() {
	var lenient, unplaced []*Class
	for _, c := range p.Classes {
		if c.lenient || c.named["__subclasshook__"] != nil || c.Metaclass != "" && model.Last(c.Metaclass) != "ABCMeta" {
			lenient = append(lenient, c)
		}
		if slices.ContainsFunc(c.Ref.Instr().Args, func(base ir.Value) bool { return !p.isKnownBase(c, c.Ref.At(base)) }) {
			unplaced = append(unplaced, c)
		}
		c.lenient = len(c.Interface) > 0 || slices.ContainsFunc(c.Outside, func(name string) bool { return model.Last(name) == "Protocol" })
	}
	// Descendants inherit hooks and bases, and what passes for a class passes for its ancestors.
	markLine(lenient, func(c *Class) *bool { return &c.lenient })
	markLine(unplaced, func(c *Class) *bool { return &c.unplaced })
}

// markLine sets a flag on some classes, their ancestors and their descendants.
func markLine(classes []*Class, flag func(*Class) *bool) {
	for _, c := range classes {
		for _, k := range slices.Concat(c.MRO, c.Subs) {
			*flag(k) = true
		}
	}
}

// isKnownBase reports whether all that a base can be has its place in the hierarchy, or is from outside the project.
func (p *Program) isKnownBase(c *Class, base Ref) bool {
	for o := range p.Objects(base) {
		if o.Kind != Outside && (o.Kind != Type || !c.Inherits(o.Class)) {
			return false
		}
	}
	for base.Instr().Op == ir.Load && !IsAttribute(base.Instr()) {
		base = base.Arg(0) // Base[T]
	}
	if x := p.Variable(base); x != nil && slices.ContainsFunc(x.Defs, isComputed) {
		return false
	}
	return base.Fn.sets[base.V] != 0 && base.Instr().Op != ir.Call && base.Instr().Op != ir.Param
}

func isComputed(def Ref) bool {
	op := def.Arg(0).Instr().Op
	return op == ir.Call || op == ir.Param
}

// appendRegistries adds the classes whose register method is that of ABCMeta.
func (p *Program) appendRegistries(classes []*Class, receiver Ref) []*Class {
	for o := range p.Objects(receiver) {
		if o.Kind == Type && o.Class.Method("register") == nil {
			classes = append(classes, o.Class)
		}
	}
	return classes
}
