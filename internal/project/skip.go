package project

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/agentlint/agentlint/internal/git"
)

// A Reason says why a file or folder is left out on purpose.
type Reason string

// The reasons, worded to follow "left out:".
const (
	Tests        Reason = "tests"
	Excluded     Reason = "excluded paths"
	ignored      Reason = "git-ignored code"
	vendored     Reason = "vendored code"
	environments Reason = "virtual environments"
	caches       Reason = "caches"
	repositories Reason = "nested repositories"
)

// skippedFolders has only names that a project's own packages never have.
// Folders named env, venv or build are judged by what they hold.
var skippedFolders = map[string]Reason{
	"test": Tests, "tests": Tests, "testdata": Tests,
	"vendor": vendored, "_vendor": vendored, "vendored": vendored, "node_modules": vendored,
	"site-packages": environments, "dist-packages": environments, "__pypackages__": environments,
	".venv": environments, ".tox": environments, ".nox": environments, ".eggs": environments,
	".direnv": environments, ".pixi": environments,
	".git": caches, ".hg": caches, ".svn": caches, ".jj": caches, ".cache": caches,
	"__pycache__": caches, ".ipynb_checkpoints": caches, ".mypy_cache": caches,
	".pytest_cache": caches, ".ruff_cache": caches, ".pytype": caches,
}

// A skipper applies the default skips below one folder. Paths are relative to
// that folder, so the names of the folders above it never count.
type skipper struct {
	root         string
	includeTests bool
	isWorkTree   bool
	patterns     *gitignore.Matcher
	listTracked  func() []string
	tracked      map[string]bool // files in git's index, and their folders; nil until needed
}

func newSkipper(ctx context.Context, root string, includeTests bool) *skipper {
	tree := workTree(root)
	s := &skipper{root: root, includeTests: includeTests, isWorkTree: tree == root, patterns: gitignore.New("")}
	s.listTracked = func() []string {
		if tree == "" {
			return nil
		}
		files, _ := git.Tracked(ctx, root) // without git, the patterns alone decide
		return files
	}
	if s.isWorkTree {
		s.addPatterns(".git/info/exclude", "")
	}
	return s
}

func (s *skipper) abs(rel string) string { return filepath.Join(s.root, filepath.FromSlash(rel)) }

// enter must be called for a folder before anything in it is judged.
func (s *skipper) enter(rel string, entries []fs.DirEntry) {
	if holds(entries, ".gitignore") {
		if rel == "." {
			rel = ""
		}
		s.addPatterns(path.Join(rel, ".gitignore"), rel)
	}
}

func (s *skipper) addPatterns(file, folder string) {
	// An ignore file that cannot be read means more is scanned, never less.
	if data, err := ReadRegular(s.abs(file), maxSettingsSize); err == nil {
		s.patterns.AddPatterns(trimBOM(data), folder)
	}
}

// folderByName judges a folder before it is opened.
func (s *skipper) folderByName(rel string) Reason {
	if reason := skippedFolders[path.Base(rel)]; reason != "" && (reason != Tests || !s.includeTests) {
		return reason
	}
	return s.byPatterns(rel, true)
}

func (s *skipper) folderByContents(rel string, entries []fs.DirEntry) Reason {
	name := path.Base(rel)
	switch {
	case holds(entries, "pyvenv.cfg"), holds(entries, "conda-meta"):
		return environments
	case s.isWorkTree && holds(entries, ".git"):
		return repositories
	case name == "third_party" && !holds(entries, "__init__.py"):
		return vendored
	case name == "build" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), "bdist.") }):
		return caches // setuptools' copy of the sources
	}
	return ""
}

func (s *skipper) file(rel string) Reason {
	if !s.includeTests && isTestFile(path.Base(rel)) && !s.isTestTool(rel) {
		return Tests
	}
	return s.byPatterns(rel, false)
}

func isTestFile(name string) bool {
	return name == "conftest.py" || strings.HasSuffix(name, "_test.py") || strings.HasSuffix(name, "_test.go") ||
		strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py")
}

var pythonTest = regexp.MustCompile(`(?m)^\s*((async )?def test|class Test\w*:|(import|from) (pytest|unittest)\b)`)

// isTestTool recognises an agent's tool for running tests, such as tools/test_runner.py: it holds no test itself.
func (s *skipper) isTestTool(rel string) bool {
	if !strings.HasSuffix(rel, ".py") || !slices.Contains(strings.Split(path.Dir(rel), "/"), "tools") {
		return false
	}
	data, err := ReadRegular(s.abs(rel), maxSettingsSize)
	return err == nil && !pythonTest.Match(data)
}

// byPatterns follows git in never ignoring what is tracked. The usual Python
// .gitignore lists env/, lib/ and build/, and packages with those names get
// added by force.
func (s *skipper) byPatterns(rel string, folder bool) Reason {
	if !s.patterns.MatchPath(rel, folder) {
		return ""
	}
	if s.tracked == nil {
		s.tracked = map[string]bool{}
		for _, file := range s.listTracked() {
			for ; file != "." && !s.tracked[file]; file = path.Dir(file) {
				s.tracked[file] = true
			}
		}
	}
	if s.tracked[rel] {
		return ""
	}
	return ignored
}

// skipsOnTheWayTo reports whether a walk would stop short of a folder.
func (s *skipper) skipsOnTheWayTo(folder string) bool {
	rel := "."
	for part := range strings.SplitSeq("./"+relative(s.root, folder), "/") {
		rel = path.Join(rel, part)
		entries, _ := os.ReadDir(s.abs(rel)) // the walk reports a folder that cannot be listed
		if rel != "." && (s.folderByName(rel) != "" || s.folderByContents(rel, entries) != "") {
			return true
		}
		s.enter(rel, entries)
	}
	return false
}

func holds(sorted []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}
