package report

import (
	"fmt"
	"strings"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

func source(path, text string) *project.File {
	return &project.File{Path: path, Language: project.Python, Text: []byte(text)}
}

// at returns the span of the first occurrence of text.
func at(file *project.File, text string) project.Span {
	start := strings.Index(string(file.Text), text)
	if start < 0 {
		panic(fmt.Sprintf("%q is not in %q", text, file.Path))
	}
	return project.Span{File: file, Start: start, End: start + len(text)}
}

func step(file *project.File, text, says string) finding.Step {
	return finding.Step{Span: at(file, text), Text: says}
}

const launch = `subprocess.run(
        [sys.executable, "-c", code],
        timeout=5,
    )`

// sample is an ordinary report that uses every field.
func sample() *Report {
	tools := source("tools.py", `@tool
def find(team: str):
    return store.search(f"r.team == '{team}'")

@tool
def python(code: str):
    return `+launch+`

@tool
def sh(command: str):
    if command.split()[0] in ALLOWED:
        os.system(command)

@tool
def today(): ...

ALLOWED = {"ls"}
`)
	store := source("my store/café#1.py", "def search(where):\n    return eval(where)  # nosec\n")
	eval := step(store, "eval(where)", `evaluated by eval (marked "nosec")`)
	run := step(tools, launch, "run by a Python interpreter")
	shell := step(tools, "os.system(command)", "run by a shell")
	return &Report{
		Version: "1.2.3",
		Findings: []Finding{
			{Fingerprint: "a1", Finding: finding.Finding{
				Rule: "code-injection", Confidence: finding.High, Function: "store.search", Span: eval.Span,
				Message: "the model's text is evaluated as Python", Label: "evaluates `team`",
				Trace: []finding.Step{
					step(tools, "team: str", "the model supplies `team` to the tool `find`"),
					step(tools, "{team}", "placed between single quotes in Python source"),
					eval,
				},
				Fix: "Take a field, an operator and a value, and evaluate nothing. To read a literal, use ast.literal_eval, which builds only data.",
			}},
			{Fingerprint: "b2", Finding: finding.Finding{
				Rule: "unconfined-exec", Confidence: finding.Medium, Function: "tools.python", Span: run.Span,
				Message: "the model's program runs on the host", Label: "nothing confines this process",
				Trace: []finding.Step{step(tools, "code: str", "the model supplies `code` to the tool `python`"), run},
				Capabilities: []finding.Capability{
					{Name: "network", Open: true, Reason: "it shares the host's network"},
					{Name: "environment", Reason: "env= replaces it"},
					{Name: "processes", Open: true, Reason: "it runs on the host"},
					{Name: "write-files", Open: true, Reason: "it runs on the host"},
				},
				Fix: "Run it in a sandbox.",
			}},
			{Fingerprint: "c3", Finding: finding.Finding{
				Rule: "first-token-allowlist", Confidence: finding.High, Function: "tools.sh",
				Span: at(tools, "command.split()[0] in ALLOWED"), Message: "only the first word is checked",
				Trace:   []finding.Step{step(tools, "command: str", "the model supplies `command` to the tool `sh`"), shell},
				Related: []finding.Step{step(tools, `ALLOWED = {"ls"}`, "the list")},
				Hazards: []string{";", "|", "$( )"}, Witness: "ls; id", References: []string{"ATT&CK T1611", "CWE-78"},
				Fix: "Run the checked words with no shell.",
			}},
		},
		Entries: []finding.Entry{
			{Kind: "tool", Name: "find", Span: at(tools, "find"), Reaches: []finding.Reach{
				{Capability: "code", Sink: eval, Guard: "absent"},
				{Capability: "code", Sink: run, Guard: "absent"},
				{Capability: "files", Sink: run, Guard: "sound"},
			}},
			{Kind: "llm-output", Name: "run_shell", Span: at(tools, "sh(command"), Reaches: []finding.Reach{
				{Capability: "shell", Sink: shell, Guard: "broken"},
				{Capability: "shell", Sink: run, Guard: "not-understood"},
			}},
			{Kind: "tool", Name: "__call__", Span: at(tools, "today")},
		},
		Problems: []finding.Problem{
			{Path: "huge.py", Message: "the file is too large", Skipped: true},
			{Path: "tools.py", Line: 3, Message: "syntax error"},
			{Message: "the search budget was spent"},
		},
		FilesRead: 2, FilesSkipped: 1, Suppressed: 1, Baselined: 2, Hidden: 3,
	}
}

// awkward holds what is hard to lay out.
func awkward() *Report {
	long := source("long.py", "x = ["+strings.Repeat("'padding', ", 900)+"eval(text), "+strings.Repeat("'more', ", 900)+"]\n")
	wide := source("wide.py", "if x:\r\n\t名前 = '検索';\teval(名前)\r\n")
	tall := source("tall.py", "run(\n"+strings.Repeat("    argument,\n", 9)+"\n)\n")
	deep := source("python/packages/connectors/memory/stores/in_memory_collection.py", "def f(text):\n    eval(text)")
	book := source("book.ipynb", "a = 1\neval(a)\n")
	book.Origin = []project.Position{{Line: 123450, Column: 6}, {Line: 123456, Column: 6}}

	var trace []finding.Step
	for i := range 40 {
		trace = append(trace, step(wide, "if x", fmt.Sprintf("step %d", i+1)))
	}
	r := &Report{FilesRead: 1}
	for _, f := range []finding.Finding{
		{Span: at(long, "eval(text)"), Label: "a label that is much too long to fit beside its mark, and so goes on the lines below it"},
		{Span: project.Span{File: long, Start: 4, End: len(long.Text) - 1}},
		{Span: at(wide, "eval(名前)"), Trace: trace},
		{Span: project.Span{File: tall, End: len(tall.Text)}, Related: trace[:10]},
		{Span: at(deep, "eval(text)"), Trace: []finding.Step{step(deep, "text", "supplied"), step(deep, "eval", "evaluated")}},
		{Span: project.Span{File: deep, Start: len(deep.Text), End: len(deep.Text)}, Label: "empty, at the end"},
		{Span: at(book, "eval(a)")},
	} {
		f.Rule, f.Confidence, f.Message = "code-injection", finding.High, "evaluated"
		r.Findings = append(r.Findings, Finding{Finding: f})
	}
	return r
}

// markup would act in each of the places where output lands.
const markup = "::error::x,y%0A\n::add-mask::z\r##[error]\x1b[2J\u009b\u202e\xff\"]) --> <b>```[a](1){0}"

// hostile has markup in every string that can come from a scanned project.
func hostile() *Report {
	file := source(markup+".py", "eval(x) # "+markup+"\n")
	s := finding.Step{Span: project.Span{File: file, End: len(file.Text)}, Text: markup}
	return &Report{
		Findings: []Finding{{Finding: finding.Finding{
			Rule: "code-injection", Confidence: finding.High, Span: s.Span,
			Message: markup, Label: markup, Function: markup, Fix: markup, Witness: markup,
			Trace: []finding.Step{step(file, "add-mask", markup), s}, Related: []finding.Step{s},
			Hazards: []string{markup}, References: []string{markup},
			Capabilities: []finding.Capability{{Name: "network", Open: true, Reason: markup}},
		}}},
		Entries: []finding.Entry{{Kind: "tool", Name: markup, Span: s.Span, Reaches: []finding.Reach{
			{Capability: "code", Sink: s, Guard: "absent"},
		}}},
		Problems: []finding.Problem{{Path: file.Path, Message: markup}},
	}
}
