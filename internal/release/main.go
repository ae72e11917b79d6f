// Release builds an archive and a Python wheel that hold agentlint and
// agentprobe. The parser needs cgo, so it builds for the machine it runs on.
//
//	go run ./internal/release -version v1.2.3 -out dist
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	module = "github.com/agentlint/agentlint"
	name   = "agentlint"
)

var commands = []string{"agentlint", "agentprobe"}

// A member is a file inside a package.
type member struct {
	name string // slash-separated
	mode fs.FileMode
	data []byte
}

// A release is what both kinds of package are made from.
type release struct {
	version  version
	platform platform
	programs []member
	readme   []byte
	notices  []byte
}

func main() {
	tag := flag.String("version", "0.0.0", "the release's `version`, such as v1.2.3 or v1.2.3-rc.1")
	out := flag.String("out", "dist", "the `folder` to write to")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*tag, *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(tag, out string) error {
	r, err := gather(tag)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, pack := range []func(io.Writer) (string, error){r.archive, r.wheel} {
		var data bytes.Buffer
		file, err := pack(&data)
		if err != nil {
			return err
		}
		path := filepath.Join(out, file)
		if err := os.WriteFile(path, data.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

func gather(tag string) (*release, error) {
	var r release
	var err error
	if r.version, err = parseVersion(tag); err != nil {
		return nil, err
	}
	if r.platform, err = lookupPlatform(runtime.GOOS, runtime.GOARCH); err != nil {
		return nil, err
	}
	root, err := r.goCommand("list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return nil, err
	}
	if r.readme, err = os.ReadFile(filepath.Join(root, "README.md")); err != nil {
		return nil, err
	}
	if r.programs, err = r.build(); err != nil {
		return nil, err
	}
	if r.notices, err = r.collectNotices(); err != nil {
		return nil, err
	}
	return &r, nil
}

func (r *release) build() ([]member, error) {
	dir, err := os.MkdirTemp("", "agentlint-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	ldflags := "-s -w -X main.version=" + r.version.text + " " + r.platform.ldflags
	args := []string{"build", "-trimpath", "-tags", buildTags, "-ldflags", ldflags, "-o", dir}
	if _, err := r.goCommand(append(args, commandPackages()...)...); err != nil {
		return nil, err
	}
	var programs []member
	for _, command := range commands {
		file := command + r.platform.exe
		data, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		programs = append(programs, member{file, 0o755, data})
	}
	return programs, nil
}

func commandPackages() []string {
	var packages []string
	for _, command := range commands {
		packages = append(packages, module+"/cmd/"+command)
	}
	return packages
}

func (r *release) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=1"), r.platform.env...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}
