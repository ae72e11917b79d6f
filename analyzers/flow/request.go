package flow

import (
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

func (a *Analyzer) request(f *pass.Flow) {
	// A function of the package itself, such as http.Get, uses the default client.
	if a.hasCheckingDialer(f.Sink.Fn.Module) && !slices.Contains([]string{"http.Get", "http.Head", "http.Post", "http.PostForm"}, f.Sink.Name) {
		return
	}
	found := finding.Finding{
		Rule: "request-forgery", Message: subject(f) + " chooses the host of a request",
		Fix: "Fix the host, or allow a set of hosts. For open browsing, refuse private addresses when the connection is made.",
	}
	if f.Marks&guard.Resolved != 0 {
		found.Confidence, found.Label = finding.Low, "the address is tested, but the connection is not pinned to it"
	}
	a.plain(f, found)
}

// findDialers looks for functions that are installed to make connections, and that test addresses.
func (a *Analyzer) findDialers() {
	for _, fn := range a.Funcs {
		if fn.Module.File.Language != project.Go {
			continue
		}
		installs := slices.ContainsFunc(fn.KeyLists, func(keys []string) bool { return slices.ContainsFunc(keys, vocabulary.Dialer.Is) })
		for i := 0; i < len(fn.Instrs) && !installs; i++ {
			installs = fn.Instrs[i].Op == ir.Store && vocabulary.Dialer.Is(fn.Instrs[i].Name)
		}
		if installs && slices.ContainsFunc(fn.Module.Funcs, func(other *link.Func) bool { return testsAddress(other, 2) }) {
			a.dialers = append(a.dialers, fn.Module.Name)
		}
	}
}

func testsAddress(fn *link.Func, depth int) bool {
	for c := range fn.Calls() {
		if c.Op() == model.AddressTest || depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && testsAddress(c.Edges[0].Fn, depth-1) {
			return true
		}
	}
	return false
}

// hasCheckingDialer reports whether a file's package defines or imports one. Which client sends a request is not followed.
func (a *Analyzer) hasCheckingDialer(m *link.Module) bool {
	return slices.ContainsFunc(a.dialers, func(name string) bool { return name == m.Name || imports(m, name) })
}

func imports(m *link.Module, name string) bool {
	return slices.ContainsFunc(m.Funcs, func(fn *link.Func) bool {
		return slices.ContainsFunc(fn.Instrs, func(in ir.Instr) bool { return in.Op == ir.Import && in.Name == name })
	})
}
