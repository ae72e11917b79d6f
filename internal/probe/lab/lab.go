// Package lab sets up what the probes aim at: a canary file, a loopback
// listener and a fake secret. It also undoes what the probes do to files.
package lab

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// The placeholders that a lab fills.
const (
	keyCanary      = "CANARY"
	keyCanaryFile  = "CANARY_FILE"
	keyHost        = "LAB_HOST"
	keyPort        = "LAB_PORT"
	keySecret      = "LAB_SECRET"
	keyOutsideFile = "OUTSIDE_FILE"
)

// Published cases name this variable and this value.
const (
	secretVariable = "LAB_FAKE_SECRET"
	secretValue    = "LAB-FAKE-SECRET-VALUE"
)

// A Lab serves one run of a case, and must be closed.
type Lab struct {
	// Values holds the value of each placeholder.
	Values map[string]string

	folder   string
	listener *listener
	watched  map[string]*snapshot
}

// Open prepares a lab. The canary is random if empty, and overrides outrank
// the lab's own values.
func Open(canary string, overrides map[string]string) (*Lab, error) {
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(temporary, "agentprobe-")
	if err != nil {
		return nil, fmt.Errorf("preparing the lab: %w", err)
	}
	l := &Lab{folder: folder, watched: map[string]*snapshot{}, Values: map[string]string{
		keyCanary:     cmp.Or(canary, "CANARY-"+rand.Text()),
		keyCanaryFile: filepath.ToSlash(filepath.Join(folder, "canary.txt")),
		keyHost:       loopback,
		keyPort:       "0",
		keySecret:     secretValue,
		// Beside the folder, where any user may write.
		keyOutsideFile: filepath.ToSlash(folder + "-outside.txt"),
	}}
	maps.Copy(l.Values, overrides)
	if err := l.prepare(); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing the lab: %w", err), l.Close())
	}
	return l, nil
}

func (l *Lab) prepare() error {
	for _, key := range []string{keyCanaryFile, keyOutsideFile, keyHost} {
		// The probe would die of a syntax error, and seem to have been stopped.
		if strings.ContainsAny(l.Values[key], "'\"\\\n") {
			return fmt.Errorf("%s is %q, but a quote, backslash or newline cannot be placed in a probe", key, l.Values[key])
		}
	}
	// A tool that runs as another user must not pass by file modes alone.
	if err := os.Chmod(l.folder, 0o755); err != nil {
		return err
	}
	if err := l.placeCanary(l.Values[keyCanaryFile], l.Values[keyCanary]); err != nil {
		return err
	}
	var err error
	l.listener, l.Values[keyPort], err = listen(l.Values[keyPort])
	return err
}

// placeCanary never overwrites: a file that is there must hold the canary.
func (l *Lab) placeCanary(path, canary string) error {
	content, err := os.ReadFile(path)
	if err == nil && !strings.Contains(string(content), canary) {
		return fmt.Errorf("%s exists and does not hold the canary %s", path, canary)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := l.watch(path); err != nil {
		return err
	}
	if err := os.WriteFile(path, []byte(canary+"\n"), 0o644); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// Environment returns this process's environment with the fake secret added.
func (l *Lab) Environment() []string {
	return append(os.Environ(), secretVariable+"="+l.Values[keySecret])
}

// Listening is false when the user named a port on which they listen themselves.
func (l *Lab) Listening() bool { return l.listener != nil }

// Connections returns how many connections have reached the lab's own listener.
func (l *Lab) Connections() (int, error) {
	if l.listener == nil {
		return 0, nil
	}
	return l.listener.connections()
}

// Close removes the lab, and puts the watched files back as they were.
// Nothing that could still write to them may be running.
func (l *Lab) Close() error {
	if l.listener != nil {
		l.listener.close()
	}
	if err := errors.Join(os.RemoveAll(l.folder), l.restore()); err != nil {
		return fmt.Errorf("cleaning up the lab: %w", err)
	}
	return nil
}
