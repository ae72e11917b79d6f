package link

import (
	"strings"
	"sync"

	"github.com/agentlint/agentlint/internal/ir"
)

// A symbol is the number of a name. Numbers depend on which worker comes first, so they are keys and never an order.
type symbol int32

// A spelling holds what is known of a name, wherever it is used.
type spelling struct {
	text     string
	builtin  set  // the name as a built-in, once it has been asked for
	getter   bool // some class has a property of this name
	assigned bool // some method assigns it to its receiver
}

type symbolTable struct {
	lock      sync.Mutex // for the workers that declare
	symbols   map[string]symbol
	spellings []spelling
	mentions  []Ref   // sorted by symbol
	mentioned []int32 // by symbol: where its mentions end
}

func (t *symbolTable) symbol(text string) symbol {
	name := t.symbols[text]
	if name == 0 {
		name = symbol(len(t.spellings))
		t.symbols[text], t.spellings = name, append(t.spellings, spelling{text: text})
	}
	return name
}

const longestName = 100 // bytes

// isNamed reports whether an instruction gets a symbol. A constant does if it could be the name of something.
func isNamed(in *ir.Instr) bool {
	switch in.Op {
	case ir.Global, ir.SetGlobal, ir.Load, ir.Store:
		return true
	case ir.Const:
		return in.Aux == ir.String && len(in.Name) <= longestName && strings.IndexByte(in.Name, ' ') < 0
	}
	return false
}

// Mentions returns the instructions that spell a name: as a field, a key, a global or a constant.
func (p *Program) Mentions(name string) []Ref {
	if p.mentioned == nil {
		p.indexMentions()
	}
	if at := int(p.symbols[name]); at > 0 && at < len(p.mentioned) {
		return p.mentions[p.mentioned[at-1]:p.mentioned[at]:p.mentioned[at]]
	}
	return nil
}

func (p *Program) indexMentions() {
	p.mentioned = make([]int32, len(p.spellings))
	for _, fn := range p.Funcs {
		for _, name := range fn.names {
			p.mentioned[name]++
		}
	}
	total := int32(0)
	p.mentioned[0] = 0
	for name, count := range p.mentioned {
		p.mentioned[name], total = total, total+count
	}
	p.mentions = make([]Ref, total)
	for _, fn := range p.Funcs {
		for v, name := range fn.names {
			if name != 0 {
				p.mentions[p.mentioned[name]] = Ref{fn, ir.Value(v)}
				p.mentioned[name]++
			}
		}
	}
}
