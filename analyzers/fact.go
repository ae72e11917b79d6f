package analyzers

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/gob"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/internal/ir"
)

// maxCode bounds the packed code in one fact. Drivers store a fact for every
// package, so their total grows with the square of the module's size.
const maxCode = 16 << 20

// A closure is the fact about a package: its own unit, then those of all that
// it imports from the main module. They are copied in because go vet hands a
// package fact to direct importers only, and drops an object fact once its
// object is out of the API's reach.
type closure struct{ Units []unit }

// AFact implements analysis.Fact.
func (*closure) AFact() {}

func (c *closure) String() string { return fmt.Sprintf("units=%d", len(c.Units)) }

// A unit is one package.
type unit struct {
	Package  string
	Distance int    // in imports, from the package that the fact is about
	Code     []byte // its packed sources, passed on unopened; nil past maxCode
	Reported []hole
	Excused  []hole // silenced at a call in this package, which says nothing of other callers
}

// A hole identifies a finding across packages.
type hole struct {
	Rule, File string
	Start, End int
}

// A source is one lowered file.
type source struct {
	Name string // as the driver knows it
	Path string // relative to its module, as the rules expect
	Text []byte
	IR   *ir.File
}

// importUnits returns the units of the package's dependencies, nearest first.
func importUnits(pass *analysis.Pass) []unit {
	units := map[string]unit{}
	for _, imported := range pass.Pkg.Imports() {
		var c closure
		if !pass.ImportPackageFact(imported, &c) {
			continue
		}
		for _, u := range c.Units {
			u.Distance++
			if known, ok := units[u.Package]; ok {
				if u.Distance = min(u.Distance, known.Distance); u.Code == nil {
					u.Code = known.Code
				}
			}
			units[u.Package] = u
		}
	}
	return slices.SortedFunc(maps.Values(units), func(a, b unit) int {
		return cmp.Or(a.Distance-b.Distance, cmp.Compare(a.Package, b.Package))
	})
}

// newClosure gives the budget to the nearest packages. The others keep their holes, which must not be reported again.
func newClosure(own unit, dependencies []unit, budget int) *closure {
	units := append([]unit{own}, dependencies...)
	for i := range units {
		if size := len(units[i].Code); size <= budget {
			budget -= size
		} else {
			units[i].Code = nil
		}
	}
	return &closure{units}
}

func pack(sources []source) ([]byte, error) {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, flate.BestSpeed)
	if err == nil {
		err = cmp.Or(gob.NewEncoder(w).Encode(sources), w.Close())
	}
	return packed.Bytes(), err
}

func (u unit) unpack() (sources []source, err error) {
	if u.Code == nil {
		return nil, nil
	}
	if err := gob.NewDecoder(flate.NewReader(bytes.NewReader(u.Code))).Decode(&sources); err != nil {
		return nil, fmt.Errorf("cannot read the facts of %s: %w", u.Package, err)
	}
	return sources, nil
}
