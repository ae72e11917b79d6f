package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

const (
	loud      = "shell-injection"
	quiet     = "nothing"
	unchecked = ""
)

// An exercise is a file that uses one name of a row.
type exercise struct {
	use
	declarations string
	want         string                // the rule reported on the last line, or quiet or unchecked
	linked       func(*link.Call) bool // if set, it must hold of some call
}

type exercises struct {
	language string
	all      []exercise
}

func (x *exercises) add(u use, declarations, want string, linked func(*link.Call) bool) {
	x.all = append(x.all, exercise{u, declarations, want, linked})
}

// ways lists each position and keyword by which operands can be given.
func ways(operands ...string) []string { return strings.Split(strings.Join(operands, "|"), "|") }

func (x *exercises) entry(row *model.Entry) {
	// Each form is a tool, given its parameters and its body.
	var forms []func(parameters, body string) (use, string)
	for _, u := range uses(x.language, row.Decorator, "") {
		for _, suffix := range []string{"", "()"} {
			forms = append(forms, func(parameters, body string) (use, string) {
				before, decorator := u.expression("")
				return u, u.plain(before + "\n@" + decorator + suffix + "\n" + strings.TrimSpace(u.function("subject", parameters, body)))
			})
		}
	}
	for _, u := range uses(x.language, row.Call, "") {
		for _, operand := range ways(row.Args...) {
			forms = append(forms, func(parameters, body string) (use, string) {
				value := "subject"
				if strings.HasSuffix(operand, "s") {
					value = u.list(value)
				}
				before, call := u.call(map[string]string{operand: value})
				return u, u.plain(before+"_ = "+call) + u.function("subject", parameters, body)
			})
		}
	}
	for _, u := range uses(x.language, row.Base, "") {
		for _, method := range row.Methods {
			forms = append(forms, func(parameters, body string) (use, string) {
				return u, fmt.Sprintf("class Subject(%s):\n    def %s(self, %s): %s\n", u.typeName(), strings.ReplaceAll(method, "*", "any"), parameters, body)
			})
		}
	}
	u := use{golang: x.language == "go"}
	try := func(form int, parameters, used, want string) {
		named, declarations := forms[form](parameters, u.shell(used))
		x.add(named, declarations, want, nil)
	}
	for form := range forms {
		try(form, u.either("text", "text string"), "text", loud)
	}
	for _, skipped := range row.Skip {
		if unicode.IsUpper(rune(skipped[0])) {
			try(0, u.either("given: acme.", "given acme.")+skipped, "given", quiet)
		} else {
			try(0, skipped, skipped, quiet)
		}
	}
	if !u.golang && row.Base == nil {
		try(0, "number: int", "number", map[bool]string{true: quiet, false: loud}[row.Typed])
	}
}

func (x *exercises) source(row *model.Source) {
	for _, u := range uses(x.language, row.Call, row.Receiver) {
		before, call := u.call(nil)
		x.add(u, u.plain(before+u.shell(call)), loud, func(c *link.Call) bool {
			return slices.ContainsFunc(c.Matches, func(m *model.Match) bool { return slices.Contains(m.Sources, row) })
		})
	}
	for _, u := range uses(x.language, row.Type, "") {
		x.add(u, u.function("work", u.either("given: ", "given *")+u.typeName(), u.shell("given.Text")), loud, nil)
	}
	for _, pattern := range row.Attribute {
		for _, chain := range model.Expand(pattern) {
			u := use{x.language == "go", []string{strings.ReplaceAll(chain, ".*", "[0]")}, "unknown"}
			x.add(u, u.plain(u.shell(u.String())), loud, nil)
		}
	}
	if name := textMatching(row.Parameter); name != "" {
		u := use{x.language == "go", nil, name}
		x.add(u, u.function("work", name+u.either("", " string"), u.shell(name)), loud, nil)
	}
}

var harm = map[string]struct{ value, rule string }{
	"python":   {`"f(" + text + ")"`, "code-injection"},
	"script":   {`"f(" + text + ")"`, "code-injection"},
	"kernel":   {`"f(" + text + ")"`, "code-injection"},
	"shell":    {`"echo " + text`, loud},
	"argv":     {`"sh", "-c", "echo " + text`, loud},
	"path":     {`"notes/" + text`, "path-traversal"},
	"sql":      {`"SELECT " + text`, "sql-injection"},
	"url":      {"text", "request-forgery"},
	"template": {"text", "template-injection"},
	"data":     {"text", "unsafe-deserialization"},
}

func (x *exercises) sink(row *model.Sink) {
	for _, u := range uses(x.language, row.Call, row.Receiver) {
		for _, operand := range ways(row.Args...) {
			values, want := map[string]string{operand: harm[row.Grammar].value}, harm[row.Grammar].rule
			switch program := strings.ReplaceAll(row.Program, "$name", model.Last(u.String())); {
			case program == "sh" || program == "bash":
				values[operand] = `"-c", "echo " + text`
			case program != "":
				values[operand], want = "*text.split()", "argument-injection"
			case row.Grammar == "argv" && !slices.Contains(ways(row.Args[0]), operand):
				values[ways(row.Args[0])[0]], values[operand] = `"sh"`, u.list(`"-c", "echo " + text`)
			case row.Grammar == "argv" && !strings.HasSuffix(operand, ".."):
				values[operand] = u.list(values[operand])
			}
			if switches := ways(row.When); row.When != "" {
				values[switches[len(switches)-1]] = "True"
			}
			before, call := u.call(values)
			x.add(u, u.tool(before+"_ = "+call), want, func(c *link.Call) bool {
				return slices.ContainsFunc(c.Matches, func(m *model.Match) bool { return slices.Contains(m.Sinks, row) })
			})
		}
	}
}

func (x *exercises) sanitizer(row *model.Sanitizer) {
	for _, u := range uses(x.language, row.Call, "") {
		before, call := u.call(map[string]string{"0": "text"})
		for _, grammar := range row.Grammars {
			sink := map[string]string{
				"path": u.either("os.remove", "os.Remove"), "python": "eval", "url": "import requests; requests.get",
				"sql": u.either(`sqlite3.connect("db").execute`, `sql.OpenDB(nil).Exec`),
			}[grammar]
			x.add(u, u.tool(before+u.assign("result", call)+"\n"+sink+"(result)"), quiet, nil)
			x.add(u, u.tool(before+u.assign("result", call)+"\n"+sink+"(text)"), harm[grammar].rule, nil)
		}
	}
}

func (x *exercises) returns(row *model.Returns) {
	typed := func(c *link.Call) bool { return slices.Contains(c.Names, row.Type+".Member") }
	for _, u := range uses(x.language, row.Call, "") {
		before, call := u.call(nil)
		x.add(u, u.plain(before+u.assign(u.either("result", "result, _"), call)+"result.Member()"), unchecked, typed)
	}
	for _, u := range uses(x.language, row.Attribute, "") {
		before, attribute := u.expression("")
		x.add(u, u.plain(before+attribute+".Member()"), unchecked, typed)
	}
}

func (x *exercises) callback(row *model.Callback) {
	for _, u := range uses(x.language, row.Call, "") {
		for _, operand := range ways(row.Forward + row.Spread + row.Each) {
			values := map[string]string{row.Function: "subject", operand: "text"}
			if row.Forward == "" {
				values[operand] = u.list("text")
			}
			before, call := u.call(values)
			if row.Deferred {
				call += "()"
			}
			x.add(u, u.tool(before+call)+u.function("subject", u.either("given", "given string"), u.shell("given")), loud, nil)
		}
	}
}

// carriers has the operand whose text each op passes on, to its result or else to its first operand.
var carriers = map[model.Op]int{
	model.Same: 0, model.Text: 0, model.TrimLeft: 0, model.Part: 0, model.Replace: 0, model.Split: 0, model.ShellSplit: 0, model.Join: 1,
	model.Format: 0, model.Printf: 0, model.Get: 0, model.GetAttr: 0, model.Element: 0, model.Items: 0, model.Keys: 0, model.Values: 0,
	model.Enumerate: 0, model.Zip: 0, model.Record: 0, model.PathJoin: 0, model.PathClean: 0, model.PathResolve: 0, model.PathBase: 0,
	model.PathParents: 0, model.PathParts: 0, model.PathRelative: 0, model.PathUnder: 0, model.URLParse: 0, model.Repr: 0,
	model.RegexSplit: 1, model.RegexReplace: 1,
	model.Append: 1, model.Extend: 1, model.Put: 2, model.Write: 1, model.WritePrint: 1, model.DecodeInto: 1,
}

// fileWriters put text in a file, not in the path that names it.
var fileWriters = []string{"WriteFile", "write_text", "write_bytes"}

var (
	writers  = []model.Op{model.Append, model.Extend, model.Put, model.Write, model.WritePrint, model.DecodeInto}
	stoppers = []model.Op{
		model.None, model.Number, model.Encode, model.ShellQuote, model.ShellJoin, model.Constant, model.Equal, model.HasPrefix, model.HasSuffix,
		model.Contains, model.ContainsAny, model.Index, model.Alphabet, model.GlobMatch, model.IsWithin, model.IsLocal, model.IsAbsolute, model.IsInstance,
	}
)

func (x *exercises) function(row *model.Function) {
	carrier, carries := carriers[row.Op]
	want, result := unchecked, "result"
	if carries {
		want = loud
	} else if slices.Contains(stoppers, row.Op) {
		want = quiet
	}
	values := map[string]string{"0": "text"}
	for i, operand := range row.Args {
		switch operand = strings.TrimSuffix(ways(operand)[0], ".."); {
		case i == carrier:
			values[operand] = "text"
		case i == 0 && slices.Contains(writers, row.Op):
			values[operand], result = "box", "box"
		default:
			values[operand] = `"k"`
		}
	}
	if slices.Index(row.Args, "self") == carrier && len(row.Args) == 1 {
		delete(values, "0")
	}
	linked := func(u use) func(*link.Call) bool {
		return func(c *link.Call) bool { return c.Row == row && c.Name() == model.Last(u.String()) }
	}
	for _, u := range uses(x.language, row.Call, "") {
		before, call := u.call(values)
		read := result
		if result == "box" && values["self"] == "box" {
			read = cmp.Or(u.receiver, "instance")
		}
		if row.Op == model.Put {
			read += `["k"]`
		}
		want := want
		if slices.Contains(fileWriters, model.Last(u.String())) {
			want = unchecked
		}
		x.add(u, u.tool(u.assign("box", "acme.Make()")+before+u.assign("result", call)+"\n"+u.shell(read)), want, linked(u))
	}
	for _, u := range uses(x.language, row.Attribute, "") {
		before, attribute := u.expression("text")
		x.add(u, u.tool(before+u.shell(attribute)), want, linked(u))
	}
}

func each[T any](rows []T, visit func(*T)) {
	for i := range rows {
		visit(&rows[i])
	}
}

// check analyses a batch of exercises as one program.
func check(t *testing.T, w workbench, batch []exercise) {
	t.Helper()
	archive, names := &txtar.Archive{}, make([]string, len(batch))
	for i, e := range batch {
		names[i] = fmt.Sprintf(e.either("case%d.py", "case%d/app.go"), i)
		archive.Files = append(archive.Files, txtar.File{Name: names[i], Data: []byte(e.file(e.declarations))})
	}
	in, rules, calls := sourcesOf(t, archive), map[string][]string{}, map[string][]*link.Call{}
	for _, f := range w.reported(t, in) {
		if file := f.Span.File; f.Span.From().Line == strings.Count(string(file.Text), "\n") {
			rules[file.Path] = append(rules[file.Path], f.Rule)
		}
	}
	for _, fn := range link.New(w.lower(t, in), 1).Funcs {
		calls[fn.Module.File.Path] = slices.AppendSeq(calls[fn.Module.File.Path], fn.Calls())
	}
	for i, e := range batch {
		got := rules[names[i]]
		if got == nil {
			got = []string{quiet}
		}
		if e.linked != nil && !slices.ContainsFunc(calls[names[i]], e.linked) {
			t.Errorf("%v: the row does not apply in %q", e.use, e.declarations)
		} else if e.want != unchecked && !slices.Contains(got, e.want) {
			t.Errorf("%v: got %v, want %s in %q", e.use, got, e.want, e.declarations)
		}
	}
}

func TestCatalogue(t *testing.T) {
	for _, language := range []project.Language{project.Python, project.Go} {
		t.Run(string(language), func(t *testing.T) {
			t.Parallel()
			x := &exercises{language: string(language)}
			files := slices.Concat(sources.Rows(x.language), sinks.Rows(x.language), model.Library())
			for _, rows := range files {
				if rows.Language == x.language {
					each(rows.Entries, x.entry)
					each(rows.Sources, x.source)
					each(rows.Sinks, x.sink)
					each(rows.Sanitizer, x.sanitizer)
					each(rows.Returns, x.returns)
					each(rows.Callbacks, x.callback)
					each(rows.Functions, x.function)
				}
			}
			w := workbench{language: model.NewCatalog(x.language, files)}
			for batch := range slices.Chunk(x.all, 500) {
				check(t, w, batch)
			}
			t.Logf("%d programs", len(x.all))
		})
	}
}
