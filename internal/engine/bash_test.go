//go:build unix

package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/prerequisite"
)

// In a template, @ is where the tool's text goes.
var shellTemplates = []string{
	`echo @`, `echo a@b`, `echo '@'`, `echo "@"`, `echo "a'@'b"`, `echo 'a"@"b'`, `echo "a"@'b'`, `echo "a\"@"`, `echo $'@'`, `echo \@`,
	`echo $(echo @)`, `echo "$(echo @)"`, `echo "$(echo '@')"`, `echo "$(echo "@")"`, "echo `echo @`", "echo `echo '@'`",
	`echo ${u:-@}`, `echo "${u:-@}"`, `echo $((1 + @))`, `v=@ true`, `true && echo @ | cat`, `[[ a == @ ]]`, `[[ 1 -eq @ ]]`, `true # @`,
	`for v in @; do :; done`, `cat <<< @`, "cat <<EOF\n@\nEOF", "cat <<'EOF'\n@\nEOF", `echo a > out/@`, `sort @`, `sort -- @`, `sort "@"`,
	`bash -c @`, `bash -c 'echo @'`, `bash -c "echo @"`, `bash -c "echo '@'"`, `bash -c 'echo "@"'`, `bash -c 'echo "$1"' - @`, `env bash -c 'echo '@`,
	`eval echo @`, `eval "echo '@'"`, `echo echo @ | bash`, "bash <<'EOF'\necho @\nEOF",
}

// A defence is the statements that stand between a tool's text and its template.
var shellDefences = []string{
	`pass`,
	`text = shlex.quote(text)`,
	`text = shlex.quote(shlex.quote(text))`,
	`text = shlex.quote("./" + text)`,
	`text = shlex.join(text.split())`,
	`text = shlex.quote(text)[1:-1]`,
	`text = shlex.quote(text).strip("'")`,
	`text = shlex.quote(text).replace("'", "")`,
	`text = shlex.quote(text) if " " in text else text`,
	`text = repr(text)`,
	`text = json.dumps(text)`,
	`text = urllib.parse.quote(text)`,
	`text = base64.b64encode(text.encode()).decode()`,
	`text = str(int(text))`,
	`text = os.path.basename(text)`,
	`text = text.replace("'", "")`,
	`text = text.replace("'", "\\'")`,
	`text = text.replace("'", "'\\''")`,
	`text = "'" + text.replace("'", "'\"'\"'") + "'"`,
	`text = text.replace('"', '\\"')`,
	"text = text.replace('\"', '\\\\\"').replace('$', '\\\\$').replace('`', '\\\\`')",
	"text = text.replace('\\\\', '\\\\\\\\').replace('\"', '\\\\\"').replace('$', '\\\\$').replace('`', '\\\\`')",
	"text = text.replace('\"', '\\\\\"').replace('$', '\\\\$').replace('`', '\\\\`').replace('\\\\', '\\\\\\\\')",
	`text = text.replace("'", "", 1)`,
	`text = re.sub(r"[^\w.]", "", text)`,
	`text = re.sub(r"[^\w.]", "", text, count=1)`,
	"text = re.sub(r'[;&|$`]', '', text)",
	`text = "".join(c for c in text if c.isalnum())`,
	`if not text.isalnum(): return`,
	`if not re.fullmatch(r"[\w.-]+", text): return`,
	`if not re.fullmatch(r"[\w\s]+", text): return`,
	`if not re.fullmatch(r"[+-z]+", text): return`,
	`if not re.fullmatch(r"[^']*", text): return`,
	`if not re.fullmatch(r"\S+", text): return`,
	`if not re.match(r"\w+", text): return`,
	`if not re.match(r"^\w+$", text): return`,
	`if not re.match(r"^\w+$", text, re.MULTILINE): return`,
	`if not re.search(r"^\w+|\d+$", text): return`,
	`if re.search(r"[^\w ]", text): return`,
	`if re.match(r"[^\w ]", text): return`,
	`if text not in ("a", "b"): return`,
	`if "'" in text: return`,
	`if any(c in text for c in ";&|"): return`,
	"if any(c in text for c in ';&|$`<>'): return",
	"if any(c in text for c in ';&|$`<>()\\n'): return",
	"if set(text) & set(';&|$`<>()\\n\\\\\"\\''): return",
	"if text.startswith('-'): return\n    text = shlex.quote(text)",
}

// Each payload can do no more than create ./marker.
func shellPayloads() []string {
	payloads := []string{"a", ">marker", "../marker", "-omarker", "a -omarker", "touch marker", "a[$(>marker)]", "a\nEOF\n>marker\n", "a\nEOF\ntouch marker\n"}
	for _, quote := range []string{"", "'", `"`, `\'`, `\"`, "''"} {
		for _, form := range []string{";>marker;", "\ntouch marker\n", "$(>marker)", "`>marker`", ">marker "} {
			payloads = append(payloads, "a"+quote+form+quote)
		}
		payloads = append(payloads, "a"+quote+";>marker #")
	}
	return append(payloads, "a|touch marker", "a&&touch marker", "a);>marker;(:", "a};>marker;#", "`;>marker;`")
}

func shellTool(r *rand.Rand, template, defence string) string {
	before, after, _ := strings.Cut(template, "@")
	braces := strings.NewReplacer("{", "{{", "}", "}}")
	commands := []string{
		fmt.Sprintf("%q + text + %q", before, after),
		fmt.Sprintf("f%q", braces.Replace(before)+"{text}"+braces.Replace(after)),
		fmt.Sprintf("%q.format(text)", braces.Replace(before)+"{}"+braces.Replace(after)),
		fmt.Sprintf("%q %% text", before+"%s"+after),
	}
	return fmt.Sprintf(`import base64, json, os, re, shlex, subprocess, urllib.parse
from agents import function_tool

@function_tool
def show(text: str):
    %s
    subprocess.run(%s, shell=True)
`, defence, commands[r.IntN(len(commands))])
}

// This runs each tool on each payload, with a subprocess.run that only records the command.
const commandRecorder = `
import json, subprocess, sys, types
job, built = json.load(sys.stdin), []
sys.modules["agents"] = types.SimpleNamespace(function_tool=lambda f: f)
subprocess.run = lambda command, shell: built[-1].append(command)
for source in job["tools"]:
    built.append([])
    scope = {}
    exec(source, scope)
    for payload in job["payloads"]:
        try:
            scope["show"](payload)
        except ValueError:
            pass
json.dump(built, sys.stdout)
`

// This reads each tool's commands up to an empty one, all ending in NUL, and prints the first that creates the marker.
const markerWatcher = `
mkdir out
while IFS= read -r -d '' command; do
	if [[ -z $command ]]; then
		printf '%s\0' "$found"
		found=
	elif [[ -z $found ]]; then
		(eval "$command") </dev/null &>/dev/null
		if [[ -e marker ]]; then found=$command; rm marker; fi
	fi
done
`

func outputOf(t *testing.T, input []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(prerequisite.Program(t, name), args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = t.TempDir(), bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &stderr)
	}
	return output
}

// escapes returns, for each tool, a command of its making that creates the marker in bash, or "".
func escapes(t *testing.T, tools []string) []string {
	t.Helper()
	job, err := json.Marshal(map[string][]string{"tools": tools, "payloads": shellPayloads()})
	if err != nil {
		t.Fatal(err)
	}
	var built [][]string
	if err := json.Unmarshal(outputOf(t, job, "python3", "-I", "-c", commandRecorder), &built); err != nil {
		t.Fatal(err)
	}
	var input []byte
	for _, commands := range built {
		for _, command := range append(slices.Compact(commands), "") {
			input = append(append(input, command...), 0)
		}
	}
	found := strings.Split(string(outputOf(t, input, "bash", "-c", markerWatcher)), "\x00")
	if len(found) != len(tools)+1 {
		t.Fatalf("bash answered for %d of %d tools", len(found)-1, len(tools))
	}
	return found[:len(tools)]
}

func TestSilenceHoldsInBash(t *testing.T) {
	t.Parallel()
	r, w := rand.New(rand.NewPCG(4, 0)), workbench{}
	silent, undefended, total := map[string]string{}, []string{}, 0
	for _, template := range shellTemplates {
		for _, defence := range shellDefences {
			tool := shellTool(r, template, defence)
			if usual := defence == "pass" || defence == "text = shlex.quote(text)"; r.IntN(10) > 0 && !usual && !*exhaustive {
				continue
			}
			if total++; len(w.reported(t, program(t, "tool.py", tool))) == 0 {
				silent[tool] = fmt.Sprintf("%q after %q", template, defence)
			} else if defence == "pass" {
				undefended = append(undefended, tool)
			}
		}
	}
	if len(silent) < total/10 {
		t.Errorf("only %d of %d tools are silent", len(silent), total)
	}
	t.Run("silent", func(t *testing.T) {
		t.Parallel()
		tools := slices.Sorted(maps.Keys(silent))
		for i, command := range escapes(t, tools) {
			if command != "" {
				t.Errorf("nothing is reported for %s, but %q creates the marker", silent[tools[i]], command)
			}
		}
	})
	t.Run("reported", func(t *testing.T) {
		t.Parallel()
		for i, command := range escapes(t, undefended) {
			if command == "" {
				t.Errorf("no payload creates the marker through\n%s", undefended[i])
			}
		}
	})
}
