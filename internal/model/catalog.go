package model

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentlint/agentlint/internal/parallel"
)

//go:embed library/*.toml
var library embed.FS

// Library returns the built-in rows that say what ordinary calls compute.
func Library() []Rows { return MustLoad(library, "library/*.toml") }

// MustLoad decodes embedded files. It panics on a malformed one: tests load
// and validate them all, so users never see that.
func MustLoad(files fs.FS, glob string) []Rows {
	paths, _ := fs.Glob(files, glob)
	all := make([]Rows, len(paths))
	for i, path := range paths {
		data, err := fs.ReadFile(files, path)
		if err == nil {
			err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&all[i])
		}
		if err != nil {
			panic(fmt.Sprintf("%s: %v", path, err))
		}
	}
	return all
}

// A Match is every row that applies to a name.
type Match struct {
	Decorators []*Entry
	Registrars []*Entry
	Bases      []*Entry
	Sources    []*Source
	TypeSource *Source
	Sinks      []*Sink
	Sanitizers []*Sanitizer
	Function   *Function
	Property   *Function
	Returns    string
	Callback   *Callback

	Catalog *Catalog // that it is from
	Empty   bool     // no row applies
	Exact   bool     // some row applies that does not accept any receiver
}

// A Catalog indexes the rows of one language. It is safe for concurrent use.
type Catalog struct {
	Attributes Table[*Source] // sources by the end of an attribute chain
	Parameters []*Source

	decorators, registrars, bases Table[*Entry]
	sources, types                Table[*Source]
	sinks                         Table[*Sink]
	sanitizers                    Table[*Sanitizer]
	functions, properties         Table[*Function]
	returns, holds                Table[*Returns]
	callbacks                     Table[*Callback]

	sieve    sieve
	empty    *Match
	matches  [2]parallel.Memo[string, *Match]
	regexps  parallel.Memo[string, *regexp.Regexp]
	found    parallel.Memo[[2]string, bool]
	operands parallel.Memo[string, *Operand]
}

// NewCatalog indexes the rows that apply to a language. Earlier rows win.
func NewCatalog(language string, files []Rows) *Catalog {
	c := &Catalog{}
	c.empty = &Match{Catalog: c, Empty: true}
	for _, f := range files {
		applies := func(own string) bool { return cmp.Or(own, f.Language, language) == language }
		for i := range f.Entries {
			if e := &f.Entries[i]; applies(e.Language) {
				c.decorators.Add(e.Decorator, e)
				c.registrars.Add(e.Call, e)
				c.bases.Add(e.Base, e)
			}
		}
		for i := range f.Sources {
			if s := &f.Sources[i]; applies(s.Language) {
				c.addSource(s)
			}
		}
		for i := range f.Sinks {
			if s := &f.Sinks[i]; applies(s.Language) {
				c.sinks.Add(s.Call, s)
			}
		}
		for i := range f.Sanitizer {
			if s := &f.Sanitizer[i]; applies(s.Language) {
				c.sanitizers.Add(s.Call, s)
			}
		}
		for i := range f.Functions {
			if fn := &f.Functions[i]; applies(fn.Language) {
				c.functions.Add(fn.Call, fn)
				c.properties.Add(fn.Attribute, fn)
			}
		}
		for i := range f.Returns {
			if r := &f.Returns[i]; applies(r.Language) {
				c.returns.Add(r.Call, r)
				c.holds.Add(r.Attribute, r)
			}
		}
		for i := range f.Callbacks {
			if b := &f.Callbacks[i]; applies(b.Language) {
				c.callbacks.Add(b.Call, b)
			}
		}
	}
	for i, table := range []interface{ addTo(*sieve, tableSet) }{
		&c.decorators, &c.registrars, &c.bases, &c.sources, &c.types, &c.sinks, &c.sanitizers, &c.functions, &c.properties, &c.returns, &c.callbacks,
	} {
		table.addTo(&c.sieve, 1<<i)
	}
	return c
}

func (c *Catalog) addSource(s *Source) {
	c.sources.Add(s.Call, s)
	c.types.Add(s.Type, s)
	for _, chain := range s.Attribute {
		c.Attributes.Add([]string{"**." + chain}, s)
	}
	if s.Parameter != "" {
		c.Parameters = append(c.Parameters, s)
	}
}

// Match returns the rows for a name; outside is false for a project's own definition.
func (c *Catalog) Match(name string, outside bool) *Match {
	tables := c.sieve.tables(name)
	if tables == 0 {
		return c.empty
	}
	memo := &c.matches[0]
	if outside {
		memo = &c.matches[1]
	}
	return memo.Get(name, func() *Match {
		q := NewName(name, outside)
		q.skipped = ^tables
		return c.match(q)
	})
}

func (c *Catalog) match(q *Name) *Match {
	m := Match{
		Catalog:    c,
		Decorators: c.decorators.Find(q),
		Registrars: c.registrars.Find(q),
		Bases:      c.bases.Find(q),
		Sources:    c.sources.Find(q),
		TypeSource: first(c.types.Find(q)),
		Sinks:      slices.Compact(c.sinks.Find(q)),
		Sanitizers: c.sanitizers.Find(q),
		Function:   first(c.functions.Find(q)),
		Property:   first(c.properties.Find(q)),
		Callback:   first(c.callbacks.Find(q)),
	}
	if r := first(c.returns.Find(q)); r != nil {
		m.Returns = r.Type
	}
	if m.Exact = q.exact > 0; q.found == 0 {
		return c.empty
	}
	return new(m)
}

// Holds returns the type of an outside attribute, if a row gives it.
func (c *Catalog) Holds(name string) string {
	if c.holds.Knows(Last(name)) {
		if r := first(c.holds.Find(NewName(name, true))); r != nil {
			return r.Type
		}
	}
	return ""
}

// HasPackage reports whether some row is about a library of this top-level name.
func (c *Catalog) HasPackage(name string) bool {
	return c.functions.tops[name] || c.sinks.tops[name] || c.sources.tops[name] || c.decorators.tops[name] || c.callbacks.tops[name]
}

// HasProperty reports whether any row describes an attribute of this name.
func (c *Catalog) HasProperty(name string) bool { return c.properties.Knows(name) }

// Finds reports whether a validated row's expression finds anything in a name, ignoring case.
func (c *Catalog) Finds(expr, name string) bool {
	return c.found.Get([2]string{expr, name}, func() bool {
		return c.regexps.Get(expr, func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expr) }).MatchString(name)
	})
}

// Operand parses a validated row's operand.
func (c *Catalog) Operand(text string) *Operand {
	return c.operands.Get(text, func() *Operand {
		o, _ := ParseOperand(text)
		return &o
	})
}

func first[T any](rows []*T) *T {
	if len(rows) == 0 {
		return nil
	}
	return rows[0]
}
