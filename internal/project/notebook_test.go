package project

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/agentlint/agentlint/pyast"
)

const sampleNotebook = `{
 "cells": [
  {"cell_type": "markdown", "source": ["eval(prose)"]},
  {
   "source": [
    "é = ask()\n",
    "b = ", "é"
   ],
   "outputs": [{"cell_type": "code", "source": "no"}],
   "cell_type": "code"
  },
  {"cell_type": "code", "source": "c = \"\\n\"\r\n%time eval(b)"}
 ],
 "metadata": {"kernelspec": {"language": "python"}},
 "nbformat": 4
}`

func TestNotebookPositions(t *testing.T) {
	file, err := Decode("a.ipynb", []byte(sampleNotebook))
	if err != nil {
		t.Fatal(err)
	}
	if want := "é = ask()\nb = é\nc = \"\\n\"\neval(b)\n"; string(file.Text) != want {
		t.Fatalf("text = %q, want %q", file.Text, want)
	}
	if want := []Position{{6, 6}, {7, 6}, {12, 36}, {12, 57}}; !slices.Equal(file.Origin, want) {
		t.Errorf("origins = %v, want %v", file.Origin, want)
	}
	at := bytes.Index(file.Text, []byte("ask"))
	if got := (Span{file, at, at + 3}).From(); got != (Position{6, 10}) {
		t.Errorf("ask is at %v", got)
	}
}

func TestMagics(t *testing.T) {
	const same = "the same"
	for _, test := range [][2]string{
		{"%pip install x\n!ls\nf?\n??f\npip install -q x\ncd data\nx = 1\n", "\n\n\n\n\n\nx = 1\n"},
		{"if a:\n    !ls \\\n      -l\nb\n", "if a:\n    pass\n\nb\n"},
		{"files = !ls (\nn = %who_ls\n!x\n", "files = None\nn = None\n\n"},
		{"%%bash\necho 'it\n", ""},
		{"\n%%capture out\nx = 1\n", "\n\nx = 1\n"},
		{"  x = 1\n  if x:\n    y\n", "x = 1\nif x:\n  y\n"},
		{"x = (a\n% b\n!= c)\n", same},
		{"x = a \\\n% b\n", same},
		{"s = '''(\n!text\n'''\n", same},
		{"x = a %b\ny = a != b\nls = 1\ncat = dog\npip = 2\n# what?\n", same},
		{"s = '(' # (\n!ls\n", "s = '(' # (\n\n"},
	} {
		source, want := test[0], test[1]
		if want == same {
			want = source
		}
		encoded, _ := json.Marshal(source)
		file, err := Decode("a.ipynb", []byte(`{"cells": [{"cell_type": "code", "source": `+string(encoded)+`}]}`))
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if string(file.Text) != want {
			t.Errorf("%q: got %q, want %q", source, file.Text, want)
		}
	}
}

func checkDecoded(t *testing.T, file *File) {
	t.Helper()
	withoutCRLF := bytes.ReplaceAll(file.Text, []byte("\r\n"), nil)
	if !utf8.Valid(file.Text) || bytes.ContainsAny(withoutCRLF, "\r\x00") {
		t.Fatalf("text is not clean: %q", file.Text)
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add([]byte(sampleNotebook))
	f.Add([]byte(`{"cells": [{"cell_type": "code", "source": ["%%time\n", " !a \\\n", "\ud83d", "\u000d\u0000'''"]}, null]}`))
	f.Add([]byte(`{"Cells": [], "cells": {"a": {"cell_type": "code", "source": {}}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = bytes.Clone(data)
		file, err := Decode("a.ipynb", data)
		if err != nil {
			return
		}
		checkDecoded(t, file)
		if lines := bytes.Count(file.Text, []byte("\n")); lines != len(file.Origin) {
			t.Fatalf("%d lines have %d origins", lines, len(file.Origin))
		}
		onDisk := bytes.Split(data, []byte("\n"))
		for _, at := range file.Origin {
			if at.Line < 1 || at.Line > len(onDisk) || at.Column < 1 {
				t.Fatalf("origin %v is outside the file", at)
			}
		}
		if lowered, err := pyast.Lower(file.Text, func([]byte) bool { return true }); err == nil {
			if err := lowered.Verify(len(file.Text)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzDecodePython(f *testing.F) {
	f.Add([]byte("\ufeff# note\rx\r\n"))
	f.Add([]byte("#!python\n# coding: sjis\n'\x95\x5c'"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Decode("a.py", bytes.Clone(data)); err == nil {
			checkDecoded(t, file)
		}
	})
}
