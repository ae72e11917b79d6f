package project

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, test := range []struct{ name, path, data, want string }{
		{"BOM", "a.py", "\ufeffx = 1\n", "x = 1\n"},
		{"CRLF stays", "a.py", "a\r\nb\r\n", "a\r\nb\r\n"},
		{"bare CR ends a comment", "a.py", "# note\reval(x)\r\n\r", "# note\neval(x)\r\n\n"},
		{"bare CR in Go is a space", "a.go", "// note\rstill\n", "// note\rstill\n"},
		{"Go with only CR", "a.go", "package a\rvar b int\r", "package a\nvar b int\n"},
		{"Latin-1", "a.py", "# -*- coding: latin-1 -*-\n'\xe9'", "# -*- coding: latin-1 -*-\n'é'"},
		{"second line", "a", "#!/bin/python\r\n# vim: fileencoding=cp1252\r\n\x80", "#!/bin/python\r\n# vim: fileencoding=cp1252\r\n€"},
		{"first line wins", "a.py", "# coding: latin1\n# coding: koi8-r\n\xe9", "# coding: latin1\n# coding: koi8-r\né"},
		{"Shift JIS ending in a backslash byte", "a.py", "# coding: shift_jis\n'\x95\x5c'", "# coding: shift_jis\n'表'"},
		{"BOM outranks the coding line", "a.py", "\ufeff# coding: latin-1\né", "# coding: latin-1\né"},
		{"coding line below code", "a.py", "x = 1\n# coding: latin-1\né", "x = 1\n# coding: latin-1\né"},
	} {
		file, err := Decode(test.path, []byte(test.data))
		if err != nil {
			t.Errorf("%s: %v", test.name, err)
		} else if string(file.Text) != test.want {
			t.Errorf("%s: got %q, want %q", test.name, file.Text, test.want)
		}
	}
}

func TestPythonCodecNames(t *testing.T) {
	for name := range strings.FieldsSeq(`utf-8 UTF8 utf_8 utf-8-sig utf-8-unix ascii us-ascii latin_1 Latin1 iso-latin-1 latin9 l1
		iso-8859-1 iso8859_15 cp1251 windows-1252 cp437 cp850 cp866 koi8-r koi8_u mac_roman sjis Shift-JIS cp932 euc_jp
		iso2022_jp iso-2022-jp gbk gb2312 gb18030 cp936 big5 cp950 euc-kr cp949`) {
		if _, known := pythonEncoding(name); !known {
			t.Errorf("%s is not known", name)
		}
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	for _, test := range []struct{ path, data, want string }{
		{"a.py", "\xff\xfex\x00=\x00", "encoded as UTF-16"},
		{"a.go", "\xfe\xff\x00p\x00a", "encoded as UTF-16"},
		{"a.py", "i\x00m\x00p\x00o\x00r\x00", "encoded as UTF-16"},
		{"a.py", "\xff\xfe\x00\x00x\x00\x00\x00", "encoded as UTF-32"},
		{"a.py", "x\n\x00\x00\x01", "line 2: binary data"},
		{"a.py", "x\n'\xe9'\n", "line 2: the byte 0xE9 is not valid UTF-8; save the file as UTF-8, or declare"},
		{"a.go", "package a // \xe9", "line 1: the byte 0xE9 is not valid UTF-8; Go source must be UTF-8"},
		{"a.py", "# coding: utf-8\n\xe9", "line 2: the byte 0xE9 is not valid UTF-8; the coding line says utf-8"},
		{"a.py", "# coding: shift_jis\n\n\x81 ", "line 3: bytes that are not valid shift_jis"},
		{"a.py", "\n# coding: klingon\n", `line 2: the coding line names "klingon"`},
		{"a.py", "# coding: utf-7\n", `line 1: the coding line names "utf-7"`},
		{"a.py", "# coding: utf-16\n", `line 1: the coding line names "utf-16"`},
		{"a.py", "# coding: unicode_escape\n", `line 1: the coding line names "unicode_escape"`},
		{"a.ipynb", "{\n\"cells\": [\n<<<<<<< HEAD\n", "line 3: the notebook is not valid JSON"},
		{"a.ipynb", `{"nbformat": 3, "worksheets": []}`, "notebook format 3 is not supported"},
		{"a.ipynb", `[1]`, "not a notebook"},
		{"a.ipynb", `{"cells": [{"cell_type": "code", "source": [1]}]}`, "line 1: a cell's source must be"},
		{"a.ipynb", "version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
		{"a.ipynb", `{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}`, "not Python or Go"},
	} {
		if _, err := Decode(test.path, []byte(test.data)); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %s", test.data, err, test.want)
		}
	}
}
