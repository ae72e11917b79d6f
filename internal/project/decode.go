package project

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// Decode turns a file's bytes into source text, as its language's own tools
// would. The path's extension gives the language; a script with none is Python.
// Decode may change data, and the File may share it.
func Decode(rel string, data []byte) (*File, error) {
	if err := checkText(data); err != nil {
		return nil, err
	}
	text := trimBOM(data)
	switch path.Ext(rel) {
	case ".ipynb":
		return decodeNotebook(rel, text)
	case ".go":
		// To Go a bare CR is a space, unless the file has no other line end.
		if bytes.IndexByte(text, '\n') < 0 {
			bareCRToLF(text)
		}
		if err := checkUTF8(text, "Go source must be UTF-8"); err != nil {
			return nil, err
		}
		return &File{Path: rel, Language: Go, Text: text}, nil
	}
	bareCRToLF(text)
	text, err := decodePython(text, len(text) < len(data))
	if err != nil {
		return nil, err
	}
	return &File{Path: rel, Language: Python, Text: text}, nil
}

func trimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")) }

func bareCRToLF(text []byte) {
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return
		}
		if at+1 == len(text) || text[at+1] != '\n' {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}

// checkText refuses what no encoding that extends ASCII can have produced.
func checkText(data []byte) error {
	has := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	nul := bytes.IndexByte(data, 0)
	switch {
	case has("\xff\xfe\x00\x00"), has("\x00\x00\xfe\xff"):
		return errors.New("encoded as UTF-32; save the file as UTF-8")
	case has("\xff\xfe"), has("\xfe\xff"), nul >= 0 && nul < 2 && alternatesWithNUL(data, nul):
		return errors.New("encoded as UTF-16; save the file as UTF-8")
	case nul >= 0:
		return &LineError{lineAt(data, nul), "binary data (a NUL byte), not text"}
	}
	return nil
}

// alternatesWithNUL recognises ASCII text in UTF-16 with no BOM.
func alternatesWithNUL(data []byte, first int) bool {
	for i, b := range data[:min(len(data), 8)] {
		if (b == 0) != (i%2 == first) {
			return false
		}
	}
	return len(data) >= 4
}

func checkUTF8(text []byte, advice string) error {
	if utf8.Valid(text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return &LineError{lineAt(text, at), fmt.Sprintf("the byte 0x%02X is not valid UTF-8; %s", text[at], advice)}
		}
		at += size
	}
}

func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }

// codingLine follows PEP 263: the second line counts only below a comment or a blank.
var codingLine = regexp.MustCompile(`^(?:[ \t\f]*(?:#[^\n]*|\r)?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)`)

func decodePython(text []byte, hadBOM bool) ([]byte, error) {
	match := codingLine.FindSubmatchIndex(text)
	if match == nil || hadBOM {
		return text, checkUTF8(text, "save the file as UTF-8, or declare its encoding in a coding line")
	}
	name := string(text[match[2]:match[3]])
	charset, known := pythonEncoding(name)
	if !known {
		return nil, &LineError{lineAt(text, match[2]), fmt.Sprintf("the coding line names %q, which is not supported; save the file as UTF-8", name)}
	}
	if charset == nil {
		return text, checkUTF8(text, fmt.Sprintf("the coding line says %s, so correct one or the other", name))
	}
	decoded, err := charset.NewDecoder().Bytes(text)
	if err != nil {
		return nil, fmt.Errorf("cannot be decoded as %s: %w", name, err)
	}
	if at := bytes.IndexRune(decoded, utf8.RuneError); at >= 0 {
		return nil, &LineError{lineAt(decoded, at), fmt.Sprintf("bytes that are not valid %s, which the coding line names", name)}
	}
	return decoded, nil
}

// ianaNames translates the codec names that Python has and IANA lacks.
var ianaNames = map[string]string{
	"latin": "latin1", "sjis": "shift_jis", "shiftjis": "shift_jis", "cp932": "shift_jis", "ms932": "shift_jis",
	"mskanji": "shift_jis", "iso2022jp": "iso-2022-jp", "eucjp": "euc-jp", "ujis": "euc-jp",
	"euckr": "euc-kr", "cp949": "euc-kr", "uhc": "euc-kr",
	"gb2312": "gbk", "euccn": "gbk", "cp950": "big5", "macroman": "macintosh", "cp874": "windows-874", "tis620": "windows-874",
}

var numberedCharset = regexp.MustCompile(`^(?:(?:cp|windows)(125\d)|iso8859(\d+)|(?:iso)?latin(\d+))$`)

// pythonEncoding looks up a codec. The encoding is nil for UTF-8 and ASCII.
// Codecs that respell ASCII, such as utf-7 and unicode_escape, stay unknown:
// under them, what reads as a comment can be code.
func pythonEncoding(name string) (charset encoding.Encoding, known bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, emacs := range []string{"-unix", "-dos", "-mac"} {
		name = strings.TrimSuffix(name, emacs)
	}
	bare := strings.ReplaceAll(name, "-", "")
	switch m := numberedCharset.FindStringSubmatch(bare); {
	case strings.HasPrefix(bare, "utf8"), bare == "utf", bare == "u8", bare == "cp65001", bare == "ascii", bare == "usascii":
		return nil, true
	case ianaNames[bare] != "":
		name = ianaNames[bare]
	case m != nil && m[1] != "":
		name = "windows-" + m[1]
	case m != nil && m[2] != "":
		name = "iso-8859-" + m[2]
	case m != nil && m[3] == "9":
		name = "iso-8859-15"
	case m != nil:
		name = "latin" + m[3]
	}
	charset, err := ianaindex.IANA.Encoding(name)
	if err != nil || charset == nil {
		return nil, false
	}
	const sample = "# coding\n"
	decoded, err := charset.NewDecoder().String(sample)
	return charset, err == nil && decoded == sample
}
