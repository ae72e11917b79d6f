package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(goos, goarch string) *release {
	p := must(lookupPlatform(goos, goarch))
	return &release{
		version:  must(parseVersion("v1.2.3-rc.1")),
		platform: p,
		programs: []member{{"agentlint" + p.exe, 0o755, []byte("lint")}, {"agentprobe" + p.exe, 0o755, []byte("probe")}},
		readme:   []byte("# agentlint\n"),
		notices:  []byte("notices\n"),
	}
}

func TestVersions(t *testing.T) {
	for tag, want := range map[string]version{
		"v1.2.3":         {"1.2.3", "1.2.3"},
		"0.10.0":         {"0.10.0", "0.10.0"},
		"v2.0.0-alpha.1": {"2.0.0-alpha.1", "2.0.0a1"},
		"v2.0.0-beta.12": {"2.0.0-beta.12", "2.0.0b12"},
	} {
		if got, err := parseVersion(tag); err != nil || got != want {
			t.Errorf("%s gives %v, %v", tag, got, err)
		}
	}
	for _, tag := range []string{"", "main", "v1.2", "v01.2.3", "1.2.3-dirty", "1.2.3 -X other=1", "1.2.3\n"} {
		if _, err := parseVersion(tag); err == nil {
			t.Errorf("%q was accepted", tag)
		}
	}
}

func TestFileNames(t *testing.T) {
	for target, want := range map[string][2]string{
		"linux/arm64":   {"linux-arm64.tar.gz", "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64.whl"},
		"darwin/amd64":  {"darwin-amd64.tar.gz", "macosx_12_0_x86_64.whl"},
		"darwin/arm64":  {"darwin-arm64.tar.gz", "macosx_12_0_arm64.whl"},
		"windows/amd64": {"windows-amd64.zip", "win_amd64.whl"},
	} {
		goos, goarch, _ := strings.Cut(target, "/")
		r := sample(goos, goarch)
		if got := must(r.archive(io.Discard)); got != "agentlint-1.2.3-rc.1-"+want[0] {
			t.Errorf("%s: the archive is %s", target, got)
		}
		if got := must(r.wheel(io.Discard)); got != "agentlint-1.2.3rc1-py3-none-"+want[1] {
			t.Errorf("%s: the wheel is %s", target, got)
		}
	}
	if _, err := lookupPlatform("plan9", "amd64"); err == nil {
		t.Error("an unknown platform was accepted")
	}
}

func TestWheelRecordsEveryMember(t *testing.T) {
	var data bytes.Buffer
	must(sample("linux", "amd64").wheel(&data))
	wheel := must(zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len())))
	const recordName = "agentlint-1.2.3rc1.dist-info/RECORD"
	record := string(must(fs.ReadFile(wheel, recordName)))

	scripts := 0
	for _, file := range wheel.File {
		content := must(fs.ReadFile(wheel, file.Name))
		sum := sha256.Sum256(content)
		want := fmt.Sprintf("%s,sha256=%s,%d\n", file.Name, base64.RawURLEncoding.EncodeToString(sum[:]), len(content))
		if file.Name == recordName {
			want = recordName + ",,\n"
		}
		if !strings.Contains(record, want) {
			t.Errorf("RECORD lacks %q", want)
		}
		if strings.HasPrefix(file.Name, "agentlint-1.2.3rc1.data/scripts/") && file.Mode() == 0o755 {
			scripts++
		}
	}
	if scripts != 2 {
		t.Errorf("the wheel has %d executable scripts, want 2", scripts)
	}
}

func TestTarballKeepsProgramsExecutable(t *testing.T) {
	var data bytes.Buffer
	must(sample("linux", "amd64").archive(&data))
	archive := tar.NewReader(must(gzip.NewReader(&data)))
	got := map[string]int64{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		got[strings.TrimPrefix(must(header, err).Name, "agentlint-1.2.3-rc.1-linux-amd64/")] = header.Mode
	}
	want := map[string]int64{"agentlint": 0o755, "agentprobe": 0o755, "README.md": 0o644, noticesFile: 0o644}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoticesAreFoundByName(t *testing.T) {
	dir := t.TempDir()
	for _, file := range []string{"LICENSE.md", "NOTICE", "main.go"} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(file), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got := string(must(noticesIn(dir))); got != "\nLICENSE.md\nNOTICE" {
		t.Errorf("got %q", got)
	}
}
