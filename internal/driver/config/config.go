// Package config finds, reads and checks a project's configuration.
// docs/configuration.md describes the format. It is not a public API.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/driver/spelling"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

const (
	ownName   = ".agentlint.toml"
	pyproject = "pyproject.toml"
)

// A Config is one file's settings. The zero value means there is no file.
type Config struct {
	File          string
	Exclude       []project.Pattern
	Select        []string
	Ignore        []string
	IncludeTests  bool
	MinConfidence finding.Confidence // 0 if not set
	Baseline      string             // absolute
	Rows          []model.Rows
}

// An Error is a fault in a configuration file.
type Error struct {
	File    string
	Line    int // 0 when it concerns the whole file
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// settings is the file's schema.
type settings struct {
	Exclude       []string `toml:"exclude"`
	Select        []string `toml:"select"`
	Ignore        []string `toml:"ignore"`
	IncludeTests  bool     `toml:"include-tests"`
	MinConfidence string   `toml:"min-confidence"`
	Baseline      string   `toml:"baseline"`
	model.Rows
}

// Find reads the first configuration in a list of folders.
func Find(folders []string) (*Config, error) {
	for _, folder := range folders {
		for _, name := range []string{ownName, pyproject} {
			file := filepath.Join(folder, name)
			text, err := project.ReadSettings(file)
			// A pyproject.toml that never mentions agentlint is not ours to fault.
			if errors.Is(err, fs.ErrNotExist) || name == pyproject && !bytes.Contains(text, []byte("agentlint")) {
				continue
			}
			if err != nil {
				return nil, readError(file, err)
			}
			if config, err := parse(file, folder, text); config != nil || err != nil {
				return config, err
			}
		}
	}
	return &Config{}, nil
}

// Load reads the file that --config names. Paths in it are relative to root,
// unless Find could have read it too: a file then means the same either way.
func Load(file, root string) (*Config, error) {
	text, err := project.ReadSettings(file)
	if err != nil {
		return nil, readError(file, err)
	}
	if folder, name := filepath.Split(file); name == ownName || name == pyproject {
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && related(resolved, root) {
			root = resolved
		}
	}
	config, err := parse(file, root, text)
	if config == nil && err == nil {
		return nil, &Error{File: file, Message: "has no [tool.agentlint] table"}
	}
	return config, err
}

// related reports whether one of two folders holds the other.
func related(a, b string) bool {
	down, _ := filepath.Rel(a, b) // empty across drives, which is not local
	up, _ := filepath.Rel(b, a)
	return filepath.IsLocal(down) || filepath.IsLocal(up)
}

func readError(file string, err error) error {
	if located, ok := errors.AsType[*project.LineError](err); ok {
		return &Error{file, located.Line, located.Message}
	}
	return &Error{File: file, Message: err.Error()}
}

// parse returns neither result for a pyproject.toml with no table for agentlint.
func parse(file, folder string, text []byte) (*Config, error) {
	var table map[string]any
	if err := toml.Unmarshal(text, &table); err != nil {
		return nil, syntaxError(file, text, err)
	}
	d := &document{file: file, lines: indexLines(text)}
	var ours any = table
	tools, _ := table["tool"].(map[string]any)
	if nested, ok := tools["agentlint"]; ok {
		if filepath.Base(file) == ownName && len(table) > 1 {
			return nil, d.errorAt(key{"tool"}, "settings are both inside and outside [tool.agentlint]; drop that prefix")
		}
		ours, d.prefix = nested, key{"tool", "agentlint"}
	} else if filepath.Base(file) == pyproject {
		return nil, nil
	}
	var s settings
	if err := d.decode(nil, ours, reflect.ValueOf(&s).Elem()); err != nil {
		return nil, err
	}
	return d.interpret(&s, folder)
}

func syntaxError(file string, text []byte, err error) error {
	fault := &Error{File: file, Message: "invalid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = located.Position()
		switch line := bytes.Split(text, []byte("\n"))[fault.Line-1]; {
		case bytes.ContainsAny(line, "“”‘’"):
			fault.Message += `; replace the curly quotes with "`
		case bytes.ContainsRune(line, '\u00a0'):
			fault.Message += "; replace the no-break space with a plain one"
		case strings.Contains(fault.Message, "escape"):
			fault.Message += "; write paths with /, or put the text in 'single quotes'"
		}
	}
	return fault
}

func (d *document) interpret(s *settings, folder string) (*Config, error) {
	c := &Config{File: d.file, Select: s.Select, Ignore: s.Ignore, IncludeTests: s.IncludeTests}
	for i, text := range s.Exclude {
		pattern, err := project.NewPattern(folder, text)
		if err != nil {
			return nil, d.errorAt(key{"exclude", strconv.Itoa(i)}, err.Error())
		}
		c.Exclude = append(c.Exclude, pattern)
	}
	if err := errors.Join(d.checkRules("select", s.Select), d.checkRules("ignore", s.Ignore)); err != nil {
		return nil, err
	}
	if s.Select != nil && len(s.Select) == 0 {
		return nil, d.errorAt(key{"select"}, "select is empty, so nothing could be reported; remove it to select every rule")
	}
	if s.MinConfidence != "" {
		var err error
		if c.MinConfidence, err = ParseConfidence(s.MinConfidence); err != nil {
			return nil, d.errorAt(key{"min-confidence"}, err.Error())
		}
	}
	if c.Baseline = s.Baseline; s.Baseline != "" && !filepath.IsAbs(s.Baseline) {
		c.Baseline = filepath.Join(folder, strings.ReplaceAll(s.Baseline, `\`, "/"))
	}
	if err := s.Validate(); err != nil {
		return nil, d.rowError(err)
	}
	c.Rows = []model.Rows{s.Rows}
	return c, nil
}

func (d *document) checkRules(setting string, names []string) error {
	for i, name := range names {
		if err := CheckRule(name); err != nil {
			return d.errorAt(key{setting, strconv.Itoa(i)}, err.Error())
		}
	}
	return nil
}

func (d *document) rowError(err error) error {
	row, ok := errors.AsType[*model.RowError](err)
	if !ok {
		return &Error{File: d.file, Message: err.Error()}
	}
	at, message := key{row.Key}, row.Message
	if row.Table != "" {
		at, message = key{row.Table, strconv.Itoa(row.Index), row.Key}, fmt.Sprintf("[[%s]]: %s", row.Table, message)
	}
	if len(row.Valid) > 0 {
		message += "; " + spelling.Hint(row.Value, row.Valid)
	}
	return d.errorAt(at, message)
}

// CheckRule returns an error, with the nearest name, unless name is a rule.
func CheckRule(name string) error {
	if _, ok := rules.Lookup(name); !ok {
		return errors.New(spelling.Unknown("rule", name, rules.Names()))
	}
	return nil
}

// ParseConfidence reads a value of min-confidence.
func ParseConfidence(text string) (finding.Confidence, error) {
	var names []string
	for level := finding.Low; level <= finding.High; level++ {
		if level.String() == text {
			return level, nil
		}
		names = append(names, level.String())
	}
	return 0, errors.New(spelling.Unknown("confidence", text, names))
}
