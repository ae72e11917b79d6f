package ir_test

import (
	"math/rand/v2"
	"testing"

	"github.com/agentlint/agentlint/internal/ir"
)

func TestDominatorsLieOnEveryPath(t *testing.T) {
	const blocks = 12
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		fn := &ir.Func{Blocks: make([]ir.Block, blocks)}
		for from := range int32(blocks) {
			for range 1 + random.IntN(2) {
				to := 1 + random.Int32N(blocks-1)
				fn.Blocks[from].Succs, fn.Blocks[to].Preds = append(fn.Blocks[from].Succs, to), append(fn.Blocks[to].Preds, from)
			}
		}
		flow, reachable := ir.NewFlow(fn), reachedWithout(fn, -1)
		for a := range int32(blocks) {
			around := reachedWithout(fn, a)
			for b := range int32(blocks) {
				if want := a == b || reachable[b] && !around[b]; flow.Dominates(a, b) != want {
					t.Fatalf("Dominates(%d, %d) is not %v in %v", a, b, want, fn.Blocks)
				}
			}
		}
	}
}

func reachedWithout(fn *ir.Func, barrier int32) map[int32]bool {
	reached := map[int32]bool{}
	for work := []int32{0}; len(work) > 0; work = work[1:] {
		if block := work[0]; block != barrier && !reached[block] {
			reached[block], work = true, append(work, fn.Blocks[block].Succs...)
		}
	}
	return reached
}
