// Package pyast lowers Python source, up to 3.15, to the IR. It applies the
// language's scoping and removes its sugar. It is not a public API.
package pyast

import (
	"bytes"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/unicode/norm"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

type lowerer struct {
	*cst.Tree
	src     string
	file    *ir.File
	b       *ir.Builder
	scope   *scope
	ascii   bool                // no name needs normalising
	outline bool                // statement spans are wanted
	alias   cst.Node            // the target of the last "as" met inside an expression
	types   map[string]*ir.Type // by their text; they are shared, so never changed
	unpacks map[int32]int       // from the masker
	loops   []loop
	yields  ir.Value // the list that a generator's values go to
}

type loop struct{ next, done int32 }

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	functionScope
	classScope
	comprehensionScope
)

type scope struct {
	kind    scopeKind
	parent  *scope
	prefix  string // of the qualified names defined here
	vars    map[string]*ir.Var
	globals map[string]bool
	class   ir.Value // in a class scope: the class
	index   int32    // and its number in the file
}

// Parse masks and parses a file without lowering it.
func Parse(src []byte) (*cst.Tree, error) {
	tree, _, err := read(src)
	return tree, err
}

func read(src []byte) (*cst.Tree, *masker, error) {
	room := buffers.Get().(*buffer)
	defer buffers.Put(room)
	m := mask(src, room.masked[:0])
	if room.masked = m.out; m.err != nil {
		return nil, nil, m.err
	}
	tree, err := room.parse(m.out)
	return tree, m, err
}

// Lower returns a file's IR, with its comments and statements if outlined, which may be nil, accepts some comment.
// Syntax errors are recovered and listed; an error means that a limit was passed.
// The IR shares memory with src, which must not change afterwards.
func Lower(src []byte, outlined func(comment []byte) bool) (_ *ir.File, err error) {
	defer ir.Recover(&err)
	tree, m, err := read(src)
	if err != nil {
		return nil, err
	}
	defer tree.Release()
	outline := outlined != nil && slices.ContainsFunc(m.comments, func(c ir.Span) bool { return outlined(src[c.Start:c.End]) })
	// A copy of the source would be a fifteenth of the heap.
	l := &lowerer{Tree: tree, src: unsafe.String(unsafe.SliceData(src), len(src)), file: &ir.File{Broken: m.broken}, ascii: m.ascii, unpacks: m.unpacks, outline: outline, yields: ir.NoValue, types: map[string]*ir.Type{}}
	if outline {
		l.file.Comments = m.comments
	}
	for n := range l.After(0) {
		if l.Kind(n) == "ERROR" {
			l.file.Broken = append(l.file.Broken, l.span(n))
		}
	}
	slices.SortFunc(l.file.Broken, func(a, b ir.Span) int { return int(a.Start - b.Start) })
	l.b = ir.NewBuilder(l.file, nil, "", ir.Span{}, ir.Span{End: int32(len(bytes.TrimRight(src, "\r\n")))})
	l.scope = &scope{kind: moduleScope, vars: map[string]*ir.Var{}}
	l.block(0)
	l.b.Finish()
	return l.file, nil
}

func (l *lowerer) span(n cst.Node) ir.Span {
	start, end := l.Range(n)
	return ir.Span{Start: start, End: end}
}

func (l *lowerer) text(n cst.Node) string {
	start, end := l.Range(n)
	return l.src[start:end]
}

// between returns the tokens between two nodes, such as an operator, without comments.
func (l *lowerer) between(left, right cst.Node) string {
	start, end := l.span(left).End, l.span(right).Start
	if start > end {
		return ""
	}
	text := strings.TrimSpace(l.src[start:end])
	if !strings.ContainsAny(text, "#\\\n\t") && !strings.Contains(text, "  ") {
		return text
	}
	var words []string
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "#")
		words = append(words, strings.Fields(strings.ReplaceAll(code, "\\", " "))...)
	}
	return strings.Join(words, " ")
}

// name returns an identifier as Python reads it.
func (l *lowerer) name(n cst.Node) string {
	if l.ascii {
		return l.text(n)
	}
	return norm.NFKC.String(l.text(n))
}

// resolve finds the variable that a name means, or nil for a global.
func (l *lowerer) resolve(name string) *ir.Var {
	nested := false
	for s := l.scope; s != nil; s = s.parent {
		switch {
		case s.globals[name]:
			return nil
		case nested && (s.kind == classScope || s.kind == moduleScope):
		default:
			if x := s.vars[name]; x != nil {
				return x
			}
		}
		nested = nested || s.kind == functionScope
	}
	return nil
}

func (l *lowerer) read(name string, span ir.Span) ir.Value {
	if x := l.resolve(name); x != nil {
		return l.b.Read(x, span)
	}
	return l.b.Emit(ir.Global, name, span)
}

// bind assigns a name in the innermost scope that is not a comprehension's.
func (l *lowerer) bind(name string, v ir.Value, span ir.Span) {
	s := l.scope
	for s.kind == comprehensionScope && s.vars[name] == nil {
		s = s.parent
	}
	if s.kind == moduleScope || s.kind == classScope {
		x := s.vars[name]
		if x == nil {
			x = l.b.NewVar()
			s.vars[name] = x
		}
		l.b.Write(x, v, span)
		if s.kind == classScope {
			l.b.Emit(ir.Store, name, span, s.class, v)
		} else {
			l.b.Emit(ir.SetGlobal, name, span, v)
		}
	} else if x := l.resolve(name); x != nil {
		l.b.Write(x, v, span)
	} else {
		l.b.Emit(ir.SetGlobal, name, span, v)
	}
}

// declareLocals declares every name that a function's body binds, since a
// nested function may read one before the assignment is reached. It reports
// whether the body yields.
func (l *lowerer) declareLocals(body cst.Node) (generator bool) {
	var outer []string
	for n, end := body, l.After(body); n < end; n++ {
		switch kind := l.Kind(n); kind {
		case "function_definition", "class_definition", "lambda":
			l.declare(l.Field(n, "name"))
			n = l.After(n) - 1
		case "assignment", "augmented_assignment", "for_statement":
			l.declare(l.Field(n, "left"))
		case "named_expression", "as_pattern_target", "splat_pattern":
			l.declare(l.Child(n, 0))
		case "as_pattern":
			l.declare(l.Child(n, 1))
		case "import_statement", "import_from_statement":
			for item := range l.Children(n) {
				if l.Role(item) == "name" {
					l.declare(l.importedAs(item))
				}
			}
		case "global_statement", "nonlocal_statement":
			for item := range l.Children(n) {
				outer = append(outer, l.name(item))
				if l.scope.globals == nil {
					l.scope.globals = map[string]bool{}
				}
				l.scope.globals[l.name(item)] = kind == "global_statement"
			}
		case "yield":
			generator = true
		}
	}
	for _, name := range outer {
		delete(l.scope.vars, name)
	}
	return generator
}

// declare makes the names in an assignment target local to the current scope.
func (l *lowerer) declare(target cst.Node) {
	switch l.Kind(target) {
	case "identifier":
		if name := l.name(target); l.scope.vars[name] == nil {
			l.scope.vars[name] = l.b.NewVar()
		}
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "list_splat_pattern", "list_splat", "parenthesized_expression":
		for child := range l.Children(target) {
			l.declare(child)
		}
	}
}
