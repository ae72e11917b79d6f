package toolclient

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// grace is how long a server has to leave after each request to do so.
	grace      = 500 * time.Millisecond
	keptStderr = 400
)

// A process is a server in a process group of its own. The SDK's command
// transport signals only the server, and would leave a stuck probe running
// while the lab is cleaned.
type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr tail
	exited chan struct{}

	// stop returns when the group has been killed. It may be called again.
	stop func()
	// ownExit is the exit status of a server that left without a signal from
	// stop. It is set when stop returns.
	ownExit string
}

func launch(command, environment []string) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), exited: make(chan struct{})}
	// Not StdoutPipe, which Wait closes before the last answer may have been read.
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.stdout = reader
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = environment, writer, &p.stderr, grace
	isolate(p.cmd)
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	_ = writer.Close() // The server has its own copy.
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	go func() {
		_ = p.cmd.Wait() // The status is read from ProcessState.
		close(p.exited)
	}()
	p.stop = sync.OnceFunc(p.shutDown)
	return p, nil
}

// shutDown follows the protocol: end of input, then a request, then force.
func (p *process) shutDown() {
	_ = p.stdin.Close()
	if p.leaves() {
		p.ownExit = p.cmd.ProcessState.String()
	} else {
		terminate(p.cmd.Process)
		p.leaves()
	}
	kill(p.cmd.Process)
	<-p.exited
	_ = p.stdout.Close()
}

func (p *process) leaves() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(grace):
		return false
	}
}

// A tail keeps the end of what is written to it. It is read only after Wait.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(0, len(t.kept)-keptStderr):]
	return len(data), nil
}

func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.kept))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
