package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxSourceSize is eight times the largest hand-written file seen in agents.
	maxSourceSize = 5 << 20
	// MaxFileSize bounds a notebook, which is mostly outputs such as images.
	MaxFileSize     = 64 << 20
	maxSettingsSize = 32 << 20
)

var errNotSource = errors.New("not Python or Go source code")

// A LineError is a fault at one line of a file.
type LineError struct {
	Line    int
	Message string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Cause strips the operation and file name from a file system error, so that a
// message can name the file as the user knows it.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// HasSourceName reports whether a file's extension is one that is analysed.
func HasSourceName(name string) bool {
	switch path.Ext(name) {
	case ".py", ".pyw", ".ipynb", ".go":
		return true
	}
	return false
}

func readSource(abs, rel string) (*File, error) {
	if !HasSourceName(rel) && !isPythonScript(abs) {
		return nil, errNotSource
	}
	limit := int64(maxSourceSize)
	if path.Ext(rel) == ".ipynb" {
		limit = MaxFileSize
	}
	data, err := ReadRegular(abs, limit)
	if err != nil {
		return nil, err
	}
	return Decode(rel, data)
}

var pythonShebang = regexp.MustCompile(`^#!([^\r\n]*[/ \t])?((python|pypy)[\d.]*[dtw]?|uv +run)(\s|$)`)

func isPythonScript(name string) bool {
	file, _, err := openRegular(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var head [256]byte
	n, _ := io.ReadFull(file, head[:]) // a short file is no fault
	return pythonShebang.Match(trimBOM(head[:n]))
}

// ReadRegular reads a file of at most limit bytes. It refuses pipes and
// devices, which could block or never end.
func ReadRegular(name string, limit int64) ([]byte, error) {
	file, size, err := openRegular(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size > limit {
		return nil, tooLarge(size, limit)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if size, err = data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, fmt.Errorf("cannot be read: %w", Cause(err))
	}
	if size > limit {
		return nil, tooLarge(size, limit)
	}
	return data.Bytes(), nil
}

func tooLarge(size, limit int64) error {
	return fmt.Errorf("too large: %.1f MiB, and the limit is %d MiB", float64(size)/(1<<20), limit>>20)
}

func openRegular(name string) (*os.File, int64, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot be read: %w", Cause(err))
	}
	switch mode := info.Mode(); {
	case mode.IsDir():
		return nil, 0, errors.New("a folder, not a file")
	case mode&fs.ModeNamedPipe != 0:
		return nil, 0, errors.New("a named pipe, not a regular file")
	case mode&(fs.ModeDevice|fs.ModeSocket) != 0:
		return nil, 0, errors.New("a device or socket, not a regular file")
	}
	// O_NONBLOCK covers a pipe that takes the file's place after the check.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot be read: %w", Cause(err))
	}
	return file, info.Size(), nil
}

// ReadSettings reads a configuration or baseline file as UTF-8 with LF line
// ends. Notepad and PowerShell may have saved it with a BOM, or as UTF-16.
func ReadSettings(name string) ([]byte, error) {
	data, err := ReadRegular(name, maxSettingsSize)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("cannot be decoded: %w", err)
	}
	if err := checkText(data); err != nil {
		return nil, err
	}
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	return data, checkUTF8(data, "save the file as UTF-8")
}
