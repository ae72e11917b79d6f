// Package changes tells which lines differ from an earlier commit. It is not a
// public API.
//
// It compares decoded text itself instead of asking git diff, which would run
// the repository's filters. Line endings, encodings and a notebook's outputs
// therefore never count as changes.
package changes

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentlint/agentlint/internal/git"
	"github.com/agentlint/agentlint/internal/project"
)

// A Set compares files on demand, since few hold part of a trace.
type Set struct {
	root    string
	tree    map[string]string // path to blob, in the earlier commit
	blobs   *git.Blobs
	changed map[*project.File][]bool // by line, from 1
	removed map[string][]string      // the lines of files that have since gone; nil until needed
	err     error
}

// Since compares the files under root with the commit at which HEAD left ref.
func Since(ctx context.Context, root, ref string) (*Set, error) {
	base, err := git.Base(ctx, root, ref)
	if err != nil {
		return nil, err
	}
	s := &Set{root: root, changed: map[*project.File][]bool{}}
	if s.tree, err = git.Tree(ctx, root, base); err != nil {
		return nil, err
	}
	if s.blobs, err = git.OpenBlobs(ctx, root); err != nil {
		return nil, err
	}
	return s, nil
}

// Touches reports whether a span lies on a changed line. Check Err afterwards.
func (s *Set) Touches(span project.Span) bool {
	file := span.File
	if file == nil {
		return false
	}
	changed, ok := s.changed[file]
	if !ok {
		now := linesOf(file)
		changed = compare(s.earlier(file.Path, now), now)
		s.changed[file] = changed
	}
	first, last := file.Position(span.Start).Line, file.Position(max(span.Start, span.End-1)).Line
	return slices.Contains(changed[first:last+1], true)
}

// Err returns the first failure to read from git.
func (s *Set) Err() error { return s.err }

// Close ends the git process.
func (s *Set) Close() { s.blobs.Close() }

// earlier returns a file's old lines. Like git, it takes a new file for a
// removed one that was renamed if they share half of their lines.
func (s *Set) earlier(name string, now []string) []string {
	if _, existed := s.tree[name]; existed {
		return s.read(name)
	}
	if s.removed == nil {
		s.readRemoved()
	}
	var best []string
	most := 0
	for _, old := range slices.Sorted(maps.Keys(s.removed)) {
		lines := s.removed[old]
		if n := shared(lines, now); path.Ext(old) == path.Ext(name) && n > most && 2*n >= max(len(lines), len(now)) {
			best, most = lines, n
		}
	}
	return best
}

func (s *Set) readRemoved() {
	s.removed = map[string][]string{}
	// Without a candidate for a rename, more is reported, never less. So a blob
	// that a partial clone lacks is not worth failing for.
	defer func(err error) { s.err = err }(s.err)
	for name := range s.tree {
		if !project.HasSourceName(name) {
			continue
		}
		if _, err := os.Lstat(filepath.Join(s.root, filepath.FromSlash(name))); os.IsNotExist(err) {
			s.removed[name] = s.read(name)
		}
	}
}

func (s *Set) read(name string) []string {
	data, err := s.blobs.Read(s.tree[name], project.MaxFileSize)
	if err != nil {
		if s.err == nil {
			s.err = fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	file, err := project.Decode(name, data)
	if err != nil {
		return nil // it could not be analysed then, so all of it is new
	}
	return linesOf(file)
}
