package driver

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentlint/agentlint/internal/terminal"
)

const (
	progressDelay    = time.Second // a quicker run shows nothing
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// A progress keeps one line of a terminal up to date with the current phase.
type progress struct {
	phase   atomic.Pointer[string]
	done    chan struct{}
	drawing sync.WaitGroup
}

func startProgress(w io.Writer) *progress {
	p := &progress{done: make(chan struct{})}
	p.set("starting")
	if terminal.Interactive(w) {
		p.drawing.Go(func() {
			ticker := time.NewTicker(progressInterval)
			defer ticker.Stop()
			p.draw(w, time.Now(), ticker.C)
		})
	}
	return p
}

func (p *progress) set(phase string) { p.phase.Store(&phase) }

// stop returns once the line is erased.
func (p *progress) stop() {
	close(p.done)
	p.drawing.Wait()
}

// draw ignores write errors, since the line is only a courtesy.
func (p *progress) draw(w io.Writer, start time.Time, ticks <-chan time.Time) {
	erase := ""
	for {
		select {
		case <-p.done:
			_, _ = io.WriteString(w, erase)
			return
		case now := <-ticks:
			elapsed := now.Sub(start)
			if elapsed < progressDelay {
				continue
			}
			line := fmt.Sprintf("agentlint: %s (%.1f s)", terminal.Escape(*p.phase.Load()), elapsed.Seconds())
			if columns := terminal.Columns(w); columns > 0 {
				line = terminal.Head(line, columns-1) // a line that wraps cannot be erased
			}
			erase = eraseLine
			_, _ = io.WriteString(w, erase+line)
		}
	}
}
