package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// sharedState follows a key of a graph node's state to what the nodes of its graph return. The graph's edges are not read.
func (s *Search) sharedState(n *node) {
	if first := n.V == 0 || n.V == 1 && n.At(0).IsSelf(); !first || n.IsSelf() || n.path == nil || n.state.jumps > 0 {
		return
	}
	for _, peer := range s.peersOf(n.Fn) {
		for _, at := range peer.Returns() {
			m := s.jump(n, link.Ref{Fn: peer, V: peer.Instrs[at].Args[0]}, at)
			m.label.how = returned
			m.follow()
		}
	}
}

// peersOf returns the nodes that one function adds together with this one.
func (s *Search) peersOf(fn *link.Func) []*link.Func {
	if s.peers != nil {
		return s.peers[fn]
	}
	s.peers = map[*link.Func][]*link.Func{}
	for _, builder := range s.Funcs {
		var nodes []*link.Func
		for c := range builder.Calls() {
			for i := 1; c.Op() == model.GraphNode && i < len(c.Instr().Args); i++ {
				for o := range s.Objects(c.Arg(i)) {
					if o.Kind == link.Function && !slices.Contains(nodes, o.Fn) {
						nodes = append(nodes, o.Fn)
					}
				}
			}
		}
		for _, member := range nodes {
			s.peers[member] = append(s.peers[member], nodes...)
		}
	}
	return s.peers[fn]
}
