package changes

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/agentlint/agentlint/internal/project"
)

func linesOf(file *project.File) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(file.Text), "\r\n", "\n"), "\n"), "\n")
}

// compare marks the lines of now that are new, counting from 1.
//
// Removing a check adds no line, yet it can open a hole. So where code was cut
// from inside a block and nothing took its place, the lines of code on either
// side count as changed.
func compare(before, now []string) []bool {
	changed := make([]bool, len(now)+2)
	join := func(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }
	patch := strings.Split(string(diff.Diff("", join(before), "", join(now))), "\n")
	const headerLines = 3

	line := 0
	cut := "" // the first line of code in the current run of removed lines
	for _, text := range patch[min(headerLines, len(patch)):] {
		if removed, ok := strings.CutPrefix(text, "-"); ok {
			if cut == "" && isCode(removed) {
				cut = removed
			}
			continue
		}
		if strings.HasPrefix(text, "+") {
			changed[line] = true
			if line++; isCode(text[1:]) {
				cut = ""
			}
			continue
		}
		if cut != "" && (cut[0] == ' ' || cut[0] == '\t') {
			markCode(changed, now, line-1, -1)
			markCode(changed, now, line, +1)
		}
		cut = ""
		line++
		if strings.HasPrefix(text, "@@") {
			_, _ = fmt.Sscanf(text[strings.IndexByte(text, '+'):], "+%d", &line) // the format is diff's own
		}
	}
	return changed
}

// markCode marks the first line of code from line onwards, going by step.
func markCode(changed []bool, lines []string, line, step int) {
	for ; line >= 1 && line <= len(lines); line += step {
		if isCode(lines[line-1]) {
			changed[line] = true
			return
		}
	}
}

func isCode(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#' && !strings.HasPrefix(line, "//")
}

// shared counts the lines that two files have in common, in any order.
func shared(a, b []string) (n int) {
	left := map[string]int{}
	for _, line := range a {
		left[line]++
	}
	for _, line := range b {
		if left[line] > 0 {
			left[line]--
			n++
		}
	}
	return n
}
