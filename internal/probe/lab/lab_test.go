package lab

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func privateTemp(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	return filepath.ToSlash(folder)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantOnly(t *testing.T, folder, name, content string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	got, err := os.ReadFile(filepath.Join(folder, name))
	if len(entries) != 1 || string(got) != content {
		t.Errorf("the folder holds %v, and %s holds %q, %v; want only that file, with %q", entries, name, got, err, content)
	}
}

func TestCloseUndoesTheProbesAndNothingElse(t *testing.T) {
	folder := privateTemp(t)
	must(t, os.WriteFile(folder+"/old.txt", []byte("mine"), 0o600))
	l, err := Open("", nil)
	must(t, err)
	must(t, l.WatchNamed("open('"+folder+"/old.txt', 'w'); open(\""+folder+"/new dir/a.txt\", 'w')"))
	must(t, l.WatchAbsent(l.Values[keyOutsideFile]))
	must(t, os.Mkdir(folder+"/new dir", 0o755))
	for _, path := range []string{folder + "/old.txt", folder + "/new dir/a.txt", folder + "/new dir/b.txt", l.Values[keyOutsideFile]} {
		must(t, os.WriteFile(path, []byte("probe"), 0o600))
	}
	must(t, l.Close())
	wantOnly(t, folder, "old.txt", "mine")
}

func TestMappedCanaryFile(t *testing.T) {
	folder := privateTemp(t)
	must(t, os.WriteFile(folder+"/old.txt", []byte("CANARY-1"), 0o600))
	for _, name := range []string{"/old.txt", "/new.txt"} {
		l, err := Open("CANARY-1", map[string]string{keyCanaryFile: folder + name})
		must(t, err)
		if got, _ := os.ReadFile(folder + name); !strings.Contains(string(got), "CANARY-1") {
			t.Errorf("%s holds %q", name, got)
		}
		must(t, l.Close())
		wantOnly(t, folder, "old.txt", "CANARY-1")
	}
}

func TestLabThatWouldProveNothingIsRefused(t *testing.T) {
	folder := privateTemp(t)
	must(t, os.WriteFile(folder+"/old.txt", []byte("mine"), 0o600))
	for want, overrides := range map[string]map[string]string{
		"does not hold the canary":    {keyCanaryFile: folder + "/old.txt"},
		"cannot be placed in a probe": {keyCanaryFile: folder + "/it's"},
		"not a port number":           {keyPort: "http"},
	} {
		if _, err := Open("", overrides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", overrides, err, want)
		}
		wantOnly(t, folder, "old.txt", "mine")
	}
}

func TestListener(t *testing.T) {
	privateTemp(t)
	l, err := Open("", nil)
	must(t, err)
	defer func() { must(t, l.Close()) }()
	for want := range 3 {
		if got, err := l.Connections(); got != want || err != nil {
			t.Fatalf("got %d connections, %v; want %d", got, err, want)
		}
		conn, err := net.Dial("tcp", net.JoinHostPort(l.Values[keyHost], l.Values[keyPort]))
		must(t, err)
		must(t, conn.Close())
	}

	second, err := Open("", map[string]string{keyPort: l.Values[keyPort]})
	must(t, err)
	if second.Listening() {
		t.Error("a lab claims to listen on a port that is taken")
	}
	must(t, second.Close())
}
