package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/agentlint/agentlint/internal/project"
)

// Deliver writes results to Output, or else to Stdout.
func (o *Options) Deliver(ctx context.Context, results []byte) error {
	if o.Output != "" {
		return o.writeFile(ctx, o.Output, results)
	}
	if err := Write(ctx, o.Stdout, results); err != nil {
		return fmt.Errorf("cannot write the results: %w", project.Cause(err))
	}
	return nil
}

// Write writes to a stream that may block. A reader that has left, as head
// does, is no error: the exit code still tells what was found.
func Write(ctx context.Context, w io.Writer, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	_, err := interruptible(ctx, func() (int, error) { return w.Write(data) })
	const brokenPipe, noData = 109, 232 // Windows' codes
	if errno, ok := errors.AsType[syscall.Errno](err); ok &&
		(errno == syscall.EPIPE || runtime.GOOS == "windows" && (errno == brokenPipe || errno == noData)) {
		return nil
	}
	return err
}

// checkDestination refuses a file that cannot or should not be written.
// In "agentlint -o agent.py" the user has most likely left out a word.
func (r *run) checkDestination(name string) error {
	if name == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(r.abs(name))); err != nil {
		return fmt.Errorf("cannot write %s: its folder: %w", name, project.Cause(err))
	}
	info, err := os.Stat(r.abs(name))
	is := func(other string) bool {
		otherInfo, err := os.Stat(r.abs(other))
		return other != "" && err == nil && os.SameFile(info, otherInfo)
	}
	switch {
	case err != nil:
		return nil // it is new, or else writing will say what is wrong
	case info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", name)
	case project.HasSourceName(name):
		return fmt.Errorf("will not overwrite %s: it is source code", name)
	case is(r.config.File):
		return fmt.Errorf("will not overwrite %s: it is the configuration", name)
	case name == r.Output && is(r.baselineFile()):
		return fmt.Errorf("will not overwrite %s: it is the baseline", name)
	}
	return nil
}

func (o *Options) writeFile(ctx context.Context, name string, data []byte) error {
	var err error
	if file := o.abs(name); isStream(file) {
		_, err = interruptible(ctx, func() (any, error) { return nil, appendTo(ctx, file, data) })
	} else {
		err = replace(file, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, project.Cause(err))
	}
	return nil
}

// isStream recognises what must be written to, not replaced. /dev/stdout is
// one even when the shell has pointed it at a file.
func isStream(name string) bool {
	if name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/") {
		return true
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode()&(os.ModeDevice|os.ModeNamedPipe) != 0
}

func appendTo(ctx context.Context, name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(Write(ctx, file, data), file.Close())
}

// replace gives a file new contents all at once, or not at all. A link is
// replaced, not written through: the scanned repository may have planted it.
func replace(name string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(name), ".agentlint-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) // the umask decides, as for any new file
	if err != nil {
		return err
	}
	if old, err := os.Stat(name); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one that matters
	}
	return err
}
