package pyast

import "bytes"

// head respells the start of a statement, and reports whether it may be an except or a case clause.
func (m *masker) head() (except, matchCase bool) {
	start := m.at
	defer func() { m.at = start }()
	first := string(m.word())
	m.skipBlanks()
	if first == "async" {
		first = string(m.word())
		m.skipBlanks()
	}
	switch first {
	case "type", "def", "class":
		if first == "type" && !isWord(m.peek(0)) {
			m.out[start] = '_' // type(x).y = z is no alias
			return false, false
		}
		m.word()
		m.skipBlanks()
		m.typeParameters()
	case "print", "exec":
		if m.peek(0) == '(' {
			m.out[start] = '_' // never the Python 2 statement
		}
	}
	return first == "except", first == "case"
}

// typeParameters blanks [T = int]: the grammar lacks defaults, and the analysis needs none of it.
func (m *masker) typeParameters() {
	if m.peek(0) != '[' {
		return
	}
	depth := 0
	for i, c := range m.src[m.at:min(len(m.src), m.at+4096)] {
		switch c {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				m.blank(m.at, m.at+i+1)
				return
			}
		}
	}
}

// lazyImport moves the keyword at start over a "lazy" before it. Blanks there would change the indentation.
func (m *masker) lazyImport(start int) {
	before, lazy := bytes.CutSuffix(bytes.TrimRight(m.out[:start], " \t\f"), []byte("lazy"))
	if !lazy {
		return
	}
	if rest := bytes.TrimRight(before, " \t\f"); len(rest) == 0 || bytes.ContainsAny(rest[len(rest)-1:], "\n;:") {
		m.blank(len(before), m.at)
		copy(m.out[len(before):], m.src[start:m.at])
	}
}

// unpacking blanks the stars of [*x for ...] and {**x for ...} when "for" is reached, and records them.
func (m *masker) unpacking() {
	if m.depth == 0 || m.opened[m.depth] < 0 {
		return
	}
	bracket := m.opened[m.depth]
	m.opened[m.depth] = -1 // later clauses need not look again
	element := bytes.TrimLeft(m.out[bracket+1:m.at], " \t\f")
	if stars := len(element) - len(bytes.TrimLeft(element, "*")); stars == 1 || stars == 2 {
		m.blank(m.at-len(element), m.at-len(element)+stars)
		if m.unpacks == nil {
			m.unpacks = map[int32]int{}
		}
		m.unpacks[int32(bracket)] = stars
	}
}
