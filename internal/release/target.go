package main

import (
	"fmt"
	"regexp"
	"strings"
)

// Go's own resolver and user database, since the C ones cannot be linked
// statically.
const buildTags = "netgo,osusergo"

// A platform is how to build for one system, and what pip calls it.
type platform struct {
	os, arch  string
	exe       string
	ldflags   string
	env       []string
	wheelTags []string
}

func lookupPlatform(goos, goarch string) (platform, error) {
	const static = "-linkmode external -extldflags -static"
	p := platform{os: goos, arch: goarch}
	switch goos + "/" + goarch {
	case "linux/amd64", "linux/arm64":
		// A static program needs no C library, so one wheel serves both kinds.
		cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[goarch]
		p.ldflags = static
		p.wheelTags = []string{"manylinux2014_" + cpu, "manylinux_2_17_" + cpu, "musllinux_1_1_" + cpu}
	case "darwin/amd64", "darwin/arm64":
		// Otherwise the C code would ask for the build machine's version.
		p.env = []string{"MACOSX_DEPLOYMENT_TARGET=12.0"}
		p.wheelTags = []string{"macosx_12_0_" + strings.Replace(goarch, "amd64", "x86_64", 1)}
	case "windows/amd64":
		p.exe, p.ldflags = ".exe", static // no MinGW DLLs
		p.wheelTags = []string{"win_amd64"}
	default:
		return p, fmt.Errorf("there are no packages for %s/%s; use go install ./cmd/... instead", goos, goarch)
	}
	return p, nil
}

// A version is one release number in both spellings.
type version struct {
	text   string // 1.2.3-rc.1
	python string // 1.2.3rc1
}

const number = `(?:0|[1-9][0-9]*)`

var versionPattern = regexp.MustCompile(
	`^v?(` + number + `\.` + number + `\.` + number + `)(?:-(alpha|beta|rc)\.(` + number + `))?$`)

// parseVersion accepts the versions that Go and pip put in the same order.
func parseVersion(tag string) (version, error) {
	m := versionPattern.FindStringSubmatch(tag)
	if m == nil {
		return version{}, fmt.Errorf("version %q is not of the form v1.2.3 or v1.2.3-rc.1 (or alpha, or beta)", tag)
	}
	phase := map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}[m[2]]
	return version{strings.TrimPrefix(tag, "v"), m[1] + phase + m[3]}, nil
}
