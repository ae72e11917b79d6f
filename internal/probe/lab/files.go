package lab

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const maxSnapshot = 16 << 20

// A snapshot is a file as it was before the probes ran.
type snapshot struct {
	content  []byte
	mode     fs.FileMode
	modified time.Time
}

// A path in code is a whole string literal, or a word of a shell command.
var (
	quotedPath = regexp.MustCompile(`['"]((?:[A-Za-z]:)?/[^'"\n]+)['"]`)
	barePath   = regexp.MustCompile(`[\s=>](/[^\s'"();|&<>,\\]+)`)
)

// WatchNamed arranges for Close to undo changes to the absolute paths in code.
// The case format has no list of the files that a probe writes.
func (l *Lab) WatchNamed(code string) error {
	for _, m := range slices.Concat(quotedPath.FindAllStringSubmatch(code, -1), barePath.FindAllStringSubmatch(code, -1)) {
		if err := l.watch(m[1]); err != nil {
			return err
		}
	}
	return nil
}

// WatchAbsent arranges for Close to remove path, which must not exist yet.
func (l *Lab) WatchAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists, so it cannot show whether a probe creates it", path)
	}
	return l.watch(path)
}

// watch records path and its missing parents as absent, or takes a snapshot.
func (l *Lab) watch(path string) error {
	path, err := filepath.Abs(path)
	if _, known := l.watched[path]; known || err != nil {
		return err
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		l.watched[path] = nil
		return l.watch(filepath.Dir(path))
	}
	info, err := os.Stat(path)
	// Elsewhere a probe usually reads, and a change is more likely another
	// program's work, which must not be rolled back.
	if err != nil || !info.Mode().IsRegular() || !temporary(path) || within(l.folder, path) {
		return nil
	}
	if info.Size() > maxSnapshot {
		return fmt.Errorf("a probe names %s, which is too large to be put back; move it away", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("a probe names a file that could not be put back: %w", err)
	}
	l.watched[path] = &snapshot{content, info.Mode().Perm(), info.ModTime()}
	return nil
}

func temporary(path string) bool {
	return within(os.TempDir(), path) || within("/tmp", path) || within("/var/tmp", path)
}

func within(folder, path string) bool {
	return strings.HasPrefix(path, filepath.Clean(folder)+string(filepath.Separator))
}

func (l *Lab) restore() error {
	var errs []error
	// Backwards, so that files go before their folders.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(l.watched))) {
		if before := l.watched[path]; before != nil {
			errs = append(errs, before.restore(path))
		} else if _, err := os.Lstat(path); err == nil {
			errs = append(errs, remove(path))
		}
	}
	return errors.Join(errs...)
}

// remove empties a new folder only if it is a temporary one. Elsewhere what it
// holds may be another program's work.
func remove(path string) error {
	if temporary(path) {
		return os.RemoveAll(path)
	}
	return os.Remove(path)
}

func (s *snapshot) restore(path string) error {
	if now, err := os.ReadFile(path); err == nil && bytes.Equal(now, s.content) {
		return nil
	}
	if err := os.WriteFile(path, s.content, s.mode); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, s.modified)
}
