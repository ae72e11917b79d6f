package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// collectNotices joins the licences of the modules that are linked in. Most of
// them require their text to travel with a binary.
func (r *release) collectNotices() ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	list, err := r.goCommand(append([]string{"list", "-deps", "-tags", buildTags, "-f", format}, commandPackages()...)...)
	if err != nil {
		return nil, err
	}
	goRoot, err := r.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(list, "\n")))
	text := []byte("These programs include the following software.\n")
	for _, line := range append(modules, "The Go standard library\t"+goRoot) {
		title, dir, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		notices, err := noticesIn(dir)
		if err != nil {
			return nil, err
		}
		if len(notices) == 0 {
			fmt.Fprintf(os.Stderr, "release: warning: %s has no licence file\n", title)
		}
		text = fmt.Appendf(text, "\n== %s ==\n%s", title, notices)
	}
	return text, nil
}

func noticesIn(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, entry := range entries {
		if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
			continue
		}
		notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n%s", notice)
	}
	return text, nil
}
