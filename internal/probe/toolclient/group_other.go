//go:build !unix

package toolclient

import (
	"os"
	"os/exec"
)

// Without process groups and signals, only the server itself can be stopped.

func isolate(*exec.Cmd) {}

func terminate(server *os.Process) { kill(server) }

func kill(server *os.Process) { _ = server.Kill() }
