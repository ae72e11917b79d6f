// Package git reads a repository's index and history. It is not a public API.
//
// The repository may be hostile, and its configuration can name programs. So
// only plumbing commands are used, none of which looks at the work tree: git
// then has no occasion to run a filter, a textconv or an external diff.
package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// locationVariables are set by git when it runs a hook. They would point the
// commands at the hook's repository, whichever folder is being scanned.
var locationVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// Before 2.35, git takes fsmonitor=false for the name of a program.
	inert := []string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(inert, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locationVariables, name)
	})
	// A partial clone fetches what it lacks. An old git that does not know
	// GIT_NO_LAZY_FETCH is left with no transport to do it with.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
		"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

func output(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return "", errors.New("git: " + strings.TrimPrefix(strings.TrimSpace(first), "fatal: "))
	}
	return string(out), err
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Tracked lists the files under dir that are in the index, relative to dir.
func Tracked(ctx context.Context, dir string) ([]string, error) {
	out, err := output(ctx, dir, "ls-files", "-z", "--cached")
	return records(out), err
}

// Base returns the commit at which HEAD left ref. Where they share no history,
// as in a shallow clone, it returns ref's own commit.
func Base(ctx context.Context, dir, ref string) (string, error) {
	commit, err := output(ctx, dir, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git knows no commit %q; in a shallow clone, fetch it first", ref)
	}
	if err != nil {
		return "", err
	}
	commit = strings.TrimSpace(commit)
	if base, err := output(ctx, dir, "merge-base", commit, "HEAD"); err == nil {
		return strings.TrimSpace(base), nil
	}
	return commit, nil
}

// Tree maps the files under dir in a commit, relative to dir, to their blobs.
func Tree(ctx context.Context, dir, commit string) (map[string]string, error) {
	out, err := output(ctx, dir, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	for _, record := range records(out) {
		header, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(header); len(fields) == 3 && fields[1] == "blob" {
			blobs[path] = fields[2]
		}
	}
	return blobs, nil
}

// Blobs reads blobs through one git process.
type Blobs struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// OpenBlobs starts reading from the repository that holds dir.
func OpenBlobs(ctx context.Context, dir string) (*Blobs, error) {
	cmd := command(ctx, dir, "cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Blobs{cmd, requests, bufio.NewReader(replies)}, nil
}

// Read returns a blob's bytes, or none if there are more than limit.
func (b *Blobs) Read(id string, limit int64) ([]byte, error) {
	absent := errors.New("git does not have its earlier version; in a partial clone, fetch it first")
	if _, err := fmt.Fprintln(b.requests, id); err != nil {
		return nil, absent
	}
	header, err := b.replies.ReadString('\n')
	fields := strings.Fields(header)
	if err != nil || len(fields) != 3 {
		return nil, absent
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return nil, fmt.Errorf("unexpected reply from git: %q", header)
	}
	var data bytes.Buffer
	var into io.Writer = &data
	if size > limit {
		into = io.Discard
	}
	if _, err := io.CopyN(into, b.replies, size+1); err != nil {
		return nil, fmt.Errorf("reading from git: %w", err)
	}
	return bytes.TrimSuffix(data.Bytes(), []byte("\n")), nil
}

// Close ends the process. Any failure has already been returned by Read.
func (b *Blobs) Close() {
	_ = b.requests.Close()
	_ = b.cmd.Wait()
}
