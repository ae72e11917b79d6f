package threat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Load reads rule files, and the .yaml and .yml files below folders. It returns
// every sound rule, and a problem for each of the others.
func Load(paths ...string) ([]*Rule, []*Problem) {
	l := loader{byID: map[string]*Rule{}}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			l.folder(path)
		} else {
			l.file(path)
		}
	}
	return l.rules, l.problems
}

type loader struct {
	rules    []*Rule
	problems []*Problem
	byID     map[string]*Rule
}

func (l *loader) folder(root string) {
	files := 0
	// The separator makes WalkDir enter a root that is a link.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case err != nil:
			l.fail(path, 0, err)
		case !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			files++
			l.file(path)
		}
		return nil // Faults are recorded, so the walk itself cannot fail.
	})
	if files == 0 {
		l.fail(root, 0, errors.New("the folder holds no .yaml or .yml file"))
	}
}

func (l *loader) file(path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		l.fail(path, 0, err)
		return
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for documents := 0; ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			if documents == 0 {
				l.fail(path, 1, errors.New("the file holds no rule"))
			}
			return
		case err != nil:
			l.fail(path, 1, err)
			return
		case document.Content[0].Tag != "!!null":
			documents++
			l.add(path, document.Content[0])
		}
	}
}

func (l *loader) add(path string, node *yaml.Node) {
	rule, err := parseRule(node)
	if err != nil {
		l.fail(path, node.Line, err)
		return
	}
	if first := l.byID[rule.ID]; first != nil {
		l.fail(path, node.Line, fmt.Errorf("the id %s is already used at %s:%d", rule.ID, first.File, first.Line))
		return
	}
	rule.File = path
	l.byID[rule.ID] = rule
	l.rules = append(l.rules, rule)
}

// The YAML library gives its line numbers only inside its messages.
var (
	yamlMessage = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?line (\d+): (.*)`)
	yamlMisfit  = regexp.MustCompile(`^cannot unmarshal !!(\w+).* into (\[\]|string|bool)?`)
)

// fail records err at the line that it names, or else at line.
func (l *loader) fail(path string, line int, err error) {
	problem := &Problem{Line: line, Message: err.Error()}
	if located, ok := errors.AsType[*Problem](err); ok {
		problem = located
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		problem.Message = pathErr.Err.Error()
	} else if m := yamlMessage.FindStringSubmatch(err.Error()); m != nil {
		problem.Line, _ = strconv.Atoi(m[1])
		problem.Message = "invalid YAML: " + m[2]
		if misfit := yamlMisfit.FindStringSubmatch(m[2]); misfit != nil {
			wanted := map[string]string{"[]": "a list", "string": "text", "bool": "true or false", "": "a mapping"}
			problem.Message = "expected " + wanted[misfit[2]] + " here"
		}
	}
	problem.File = path
	l.problems = append(l.problems, problem)
}

// ruleDocument is the part of a rule file that matching and reports use.
type ruleDocument struct {
	ID, Title, Description, Status string

	Severity   yaml.Node
	References map[string]yaml.Node
	Tags       struct {
		SuppressInCodeBlocks bool `yaml:"suppress_in_code_blocks"`
	}
	AgentSource struct{ Type string } `yaml:"agent_source"`
	Detection   struct {
		Method                string
		Conditions, Condition yaml.Node
		Semantic              struct {
			FallbackMethod string `yaml:"fallback_method"`
		}
	}
	Response  struct{ Actions []string }
	TestCases struct {
		TruePositives []yaml.Node `yaml:"true_positives"`
		TrueNegatives []yaml.Node `yaml:"true_negatives"`
	} `yaml:"test_cases"`
}

func parseRule(node *yaml.Node) (*Rule, error) {
	var doc ruleDocument
	if err := node.Decode(&doc); err != nil {
		return nil, err
	}
	if doc.ID == "" {
		return nil, errors.New("the rule has no id")
	}
	rule := &Rule{
		ID:          doc.ID,
		Title:       cmp.Or(strings.TrimSpace(doc.Title), doc.ID),
		Description: strings.TrimSpace(doc.Description),
		Severity:    strings.ToLower(doc.Severity.Value),
		References:  references(doc.References),
		Actions:     doc.Response.Actions,
		Line:        node.Line,
		status:      doc.Status,
		source:      doc.AgentSource.Type,
		skipsCode:   doc.Tags.SuppressInCodeBlocks,
	}
	if !slices.Contains(Severities, rule.Severity) {
		return nil, problemAt(cmp.Or(doc.Severity.Line, node.Line),
			"severity is %q; expected one of %s", doc.Severity.Value, strings.Join(Severities, ", "))
	}
	if err := rule.addCases(doc.TestCases.TruePositives, true); err != nil {
		return nil, err
	}
	if err := rule.addCases(doc.TestCases.TrueNegatives, false); err != nil {
		return nil, err
	}

	detection := &doc.Detection
	rule.Fallback = detection.Method == "semantic" && detection.Semantic.FallbackMethod == "pattern"
	if detection.Method != "" && detection.Method != "pattern" && !rule.Fallback {
		rule.Unsupported = "it needs the " + detection.Method + " method"
		return rule, nil
	}
	return rule, rule.setConditions(&detection.Conditions, &detection.Condition)
}

// references keeps the entries that are text, alone or in a list.
func references(catalogues map[string]yaml.Node) map[string][]string {
	found := map[string][]string{}
	for name, node := range catalogues {
		entries := []*yaml.Node{&node}
		if node.Kind == yaml.SequenceNode {
			entries = node.Content
		}
		for _, entry := range entries {
			var text string
			if entry.Decode(&text) == nil && text != "" {
				found[name] = append(found[name], text)
			}
		}
	}
	return found
}
