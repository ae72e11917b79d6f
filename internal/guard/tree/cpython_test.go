package tree_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/prerequisite"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/pyast"
)

var probes = []string{
	"x", "y", "1", "-1", "1.5", "'a'", "b'a'", "None", "True", "...", "x + 1", "x * y", "x ** 2", "x >> 1", "~x", "not x",
	"x == 1", "1 < x < 3", "x is None", "x in [1, 2]", "x and y", "x or 1", "x if y else 1",
	"[x]", "[]", "(x, 1)", "{x: 1}", "{x}", "[*x]", "x[0]", "x[1:2]", "x[::1]", "x[0, 1]", "x['a']",
	"x.real", "x.year", "x.other", "x._private", "x.__class__", "x.__class__.real", "x.real.__class__", "x.gi_frame", "x.f_globals",
	"[x.__class__]", "x[y.__class__]", "x.__class__ == 1", "1 + x.__class__", "'{0.real}'.format(x)",
	"len(x)", "abs(-1)", "f(x)", "f()", "eval('1')", "__import__('os')", "getattr(x, 'a')", "len(eval('1'))", "len(x.__class__)",
	"len(x, key=y)", "len(x, key=y.__class__)", "len(*x)", "len(**x)", "x.lower()", "x.system()", "x.__class__.lower()",
	"[f][0]()", "[len][0](x)", "len(x)()", "(lambda: x)()", "(f or len)(x)", "(f if x else len)(x)",
	"lambda: x", "lambda x: x.real", "lambda x=y.__class__: x", "[x for x in y]", "[x for x in y if x.__class__]", "(x for x in y)", "{x: 1 for x in y}",
	"import os", "from os import sep", "x = 1", "x; y", "del x", "x +",
}

// The validators only parse and inspect. Their use of an accepted text, accept, does nothing with it.
const oracle = `
import json, sys
job, verdicts = json.load(sys.stdin), []
for source in job["validators"]:
    row, seen = [], []
    scope = {"accept": seen.append}
    exec(source, scope)
    for probe in job["probes"]:
        seen.clear()
        try:
            scope["run"](probe)
        except (ValueError, SyntaxError, AssertionError, KeyError):
            pass
        row.append(bool(seen))
    verdicts.append(row)
json.dump(verdicts, sys.stdout)
`

func acceptedByCPython(t *testing.T, validators []string) (accepted [][]bool) {
	t.Helper()
	job, err := json.Marshal(map[string][]string{"validators": validators, "probes": probes})
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	python := exec.Command(prerequisite.Program(t, "python3"), "-I", "-c", oracle)
	python.Stdin, python.Stderr = bytes.NewReader(job), &stderr
	output, err := python.Output()
	if err == nil {
		err = json.Unmarshal(output, &accepted)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return accepted
}

// judgeOf returns our verdict on whether a text gets from run's parameter to its call of accept.
func judgeOf(t *testing.T, catalog *model.Catalog, source string) func(text string) tree.Outcome {
	t.Helper()
	file, err := project.Decode("validator.py", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	lowered, err := pyast.Lower(file.Text, nil)
	if err != nil {
		t.Fatal(err)
	}
	program := link.New([]*link.Module{{File: file, IR: lowered, Catalog: catalog}}, 1)
	judge := tree.NewJudge(constant.New(program))
	for _, fn := range program.Funcs {
		for c := range fn.Calls() {
			if c.Name() == "accept" {
				return func(text string) tree.Outcome { return judge.Try(c.At(0), c.V, text) }
			}
		}
	}
	t.Fatalf("no call of accept in\n%s", source)
	return nil
}

func TestAgreesWithCPython(t *testing.T) {
	validators := generate(120)
	accepted := acceptedByCPython(t, validators)
	catalog := model.NewCatalog("python", model.Library())
	counts := map[tree.Outcome]int{}
	for i, source := range validators {
		try := judgeOf(t, catalog, source)
		wrong := map[bool][]string{}
		for j, probe := range probes {
			outcome := try(probe)
			if counts[outcome]++; outcome != tree.Undecided && (outcome == tree.Accepted) != accepted[i][j] {
				wrong[accepted[i][j]] = append(wrong[accepted[i][j]], probe)
			}
		}
		if len(wrong) > 0 {
			t.Errorf("validator %d: only CPython accepts %q, only we accept %q\n%s", i, wrong[true], wrong[false], source)
		}
	}
	total := len(validators) * len(probes)
	summary := t.Logf
	if counts[tree.Undecided] > total/10 || min(counts[tree.Accepted], counts[tree.Rejected]) < total/5 {
		summary = t.Errorf
	}
	summary("%d accepted, %d rejected, %d undecided", counts[tree.Accepted], counts[tree.Rejected], counts[tree.Undecided])
}
