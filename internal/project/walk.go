package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A walker lists the files worth opening. It never follows a link to a folder:
// one inside the project is reached under its own name, and loops cannot arise.
type walker struct {
	ctx      context.Context
	project  *Project
	options  Options
	contents *Contents
	found    map[string]bool // by absolute name; false for a link that is not to be read
	links    []string
	modules  []string
	ways     map[string]way // by folder; a commit hook can name thousands of files
}

// A way is what the default skips make of the folder of a named file.
type way struct {
	skipper         *skipper
	skipped, walked bool
}

func (w *walker) walk() []string {
	for _, scope := range w.project.scopes {
		w.scope(scope)
	}
	for _, t := range w.project.targets {
		if t.file {
			w.named(t)
		}
	}
	for _, link := range w.links {
		w.link(link)
	}
	var names []string
	for name, read := range w.found {
		if read {
			names = append(names, name)
		}
	}
	return names
}

func (w *walker) scope(folder string) {
	if w.excludedOnTheWayTo(folder) {
		w.leftOut(folder, Excluded)
		return
	}
	w.folder(newSkipper(w.ctx, folder, w.options.IncludeTests), ".")
}

func (w *walker) folder(s *skipper, rel string) {
	if w.ctx.Err() != nil {
		return
	}
	folder := s.abs(rel)
	entries, err := os.ReadDir(folder)
	if err != nil {
		w.problem(folder, true, "the folder cannot be listed: "+Cause(err).Error())
		return
	}
	if rel != "." && w.leftOut(folder, s.folderByContents(rel, entries)) {
		return
	}
	s.enter(rel, entries)
	for _, entry := range entries {
		w.entry(s, path.Join(rel, entry.Name()), entry)
	}
}

func (w *walker) entry(s *skipper, rel string, entry fs.DirEntry) {
	abs, name := s.abs(rel), entry.Name()
	isLink := entry.Type()&fs.ModeSymlink != 0
	switch {
	case entry.IsDir():
		if !w.leftOut(abs, w.excluded(abs)) && !w.leftOut(abs, s.folderByName(rel)) {
			w.folder(s, rel)
		}
	case isLink && isFolder(abs):
		if w.excluded(abs) == "" && s.folderByName(rel) == "" && !w.staysInside(abs) {
			w.problem(abs, false, "a link to a folder outside the project is not followed")
		}
	case name == "go.mod":
		w.modules = append(w.modules, abs)
	case strings.HasPrefix(name, "._"), strings.HasPrefix(name, ".#"):
		// macOS resource forks and Emacs locks borrow a source file's name.
	case HasSourceName(name):
		if !w.leftOut(abs, w.excluded(abs)) && !w.leftOut(abs, s.file(rel)) {
			w.add(abs, isLink)
		}
	case entry.Type().IsRegular() && !strings.Contains(name, "."):
		if w.excluded(abs) == "" && s.file(rel) == "" {
			w.add(abs, false) // a script, if its first line says so
		}
	}
}

func (w *walker) add(abs string, isLink bool) {
	if _, seen := w.found[abs]; isLink && !seen {
		w.links = append(w.links, abs)
	}
	w.found[abs] = !isLink
}

// named takes in a file that the user named, even where the walk left it out.
// Excludes still hold, since a commit hook names every file that changed.
func (w *walker) named(t target) {
	if _, seen := w.found[t.abs]; seen {
		return
	}
	folder := t.folder()
	way, known := w.ways[folder]
	if !known {
		way.skipper = newSkipper(w.ctx, w.project.Root, w.options.IncludeTests)
		way.skipped = way.skipper.skipsOnTheWayTo(folder)
	}
	leftOut := w.excludedOnTheWayTo(t.abs) || w.options.ForceExclude && (way.skipped || way.skipper.file(t.rel) != "")
	if !leftOut && way.skipped && !way.walked {
		w.scope(folder) // the file may import its neighbours
		way.walked = true
	}
	w.ways[folder] = way
	if leftOut {
		w.contents.NamedButLeftOut = append(w.contents.NamedButLeftOut, t.rel)
		return
	}
	info, err := os.Lstat(t.abs)
	w.add(t.abs, err == nil && info.Mode()&fs.ModeSymlink != 0)
}

// link decides on a link to a file, once all real files are known.
func (w *walker) link(abs string) {
	resolved, err := filepath.EvalSymlinks(abs)
	switch {
	case os.IsNotExist(err):
		w.problem(abs, true, "a link to a file that does not exist")
	case err != nil:
		w.problem(abs, true, "a link that cannot be resolved: "+strings.TrimPrefix(Cause(err).Error(), "EvalSymlinks: "))
	case !w.staysInside(abs):
		w.problem(abs, true, "a link to a file outside the project is not followed")
	case !w.found[resolved] && !w.excludedOnTheWayTo(resolved):
		w.found[abs] = true
	}
}

func (w *walker) staysInside(link string) bool {
	resolved, err := filepath.EvalSymlinks(link)
	return err == nil && slices.ContainsFunc(w.project.scopes, func(scope string) bool { return within(scope, resolved) })
}

func (w *walker) excluded(abs string) Reason {
	if slices.ContainsFunc(w.options.Exclude, func(p Pattern) bool { return p.matches(abs) }) {
		return Excluded
	}
	return ""
}

func (w *walker) excludedOnTheWayTo(abs string) bool {
	for ; abs != w.project.Root && within(w.project.Root, abs); abs = filepath.Dir(abs) {
		if w.excluded(abs) != "" {
			return true
		}
	}
	return false
}

// leftOut notes a reason, if there is one, for explaining an empty scan.
func (w *walker) leftOut(abs string, reason Reason) bool {
	if reason == "" {
		return false
	}
	if reason != caches && !slices.Contains(w.contents.LeftOut, reason) && w.concerns(abs) {
		w.contents.LeftOut = append(w.contents.LeftOut, reason)
	}
	return true
}

func (w *walker) concerns(abs string) bool {
	return slices.ContainsFunc(w.project.targets, func(t target) bool { return within(t.abs, abs) || within(abs, t.abs) })
}

func (w *walker) problem(abs string, skipped bool, message string) {
	w.contents.Problems = append(w.contents.Problems,
		Problem{Path: relative(w.project.Root, abs), Message: message, Skipped: skipped})
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
