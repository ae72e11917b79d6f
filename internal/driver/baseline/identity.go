package baseline

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/agentlint/agentlint/internal/finding"
)

// An Entry stands for the findings that differ in nothing but position: twins.
type Entry struct {
	Rule     string `json:"rule"`
	Path     string `json:"path"`
	Function string `json:"function"`
	Code     string `json:"code"`
	Count    int    `json:"count"`
}

// An identity is an Entry with its layout taken out.
type identity struct{ rule, path, function, code string }

func entryOf(f *finding.Finding) Entry {
	return Entry{f.Rule, f.Span.File.Path, f.Function, strings.Join(strings.Fields(f.Span.Text()), " "), 1}
}

// formatting undoes what Black, Ruff and gofmt do to a line besides spacing it.
var formatting = strings.NewReplacer(`'`, `"`, ",)", ")", ",]", "]", ",}", "}")

func (e Entry) identity() identity {
	return identity{e.Rule, e.Path, e.Function, formatting.Replace(strings.Join(strings.Fields(e.Code), ""))}
}

// anywhere drops what renaming a file changes: its path, and the module's name
// at the front of the function's.
func (id identity) anywhere() identity {
	return identity{id.rule, "", id.function[strings.LastIndexByte(id.function, '.')+1:], id.code}
}

// Fingerprints names each finding without reference to its line. Twins are
// numbered in the order given.
func Fingerprints(findings []finding.Finding) []string {
	seen := map[identity]int{}
	prints := make([]string, len(findings))
	for i := range findings {
		id := entryOf(&findings[i]).identity()
		seen[id]++
		sum := sha256.Sum256([]byte(strings.Join([]string{id.rule, id.path, id.function, id.code}, "\x00")))
		prints[i] = fmt.Sprintf("%x:%d", sum[:12], seen[id])
	}
	return prints
}
