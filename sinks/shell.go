package sinks

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentlint/agentlint/internal/constant"
)

// Words that stand for the hole and for unknown text while a template is parsed.
const (
	hole        = "zq9hole"
	placeholder = "zq9text"
)

var (
	spellable      = strings.NewReplacer(constant.Unknown, placeholder, constant.EndOfWord, " ", "\x1e", " ")
	pipedToShell   = regexp.MustCompile(`^[^;&\n]*\|\s*((ba|da|z)?sh|python3?)\s*($|[;&|\n])`)
	arithmeticTest = regexp.MustCompile(`\[\[[^\]]* -(eq|ne|lt|le|gt|ge) ['"]?$`)
	heredoc        = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)
)

// PipesToShell reports whether the text after a hole gives the command's output to another shell.
func PipesToShell(after string) bool { return pipedToShell.MatchString(after) }

// readShell parses the author's text up to the hole, and looks at what encloses the hole.
func (r *Reader) readShell(p *Position) {
	source := spellable.Replace(constant.Blank(p.Prefix)) + hole
	p.Escapes, p.Where, p.Whole = Operators, "in a shell command", false
	path := r.pathToHole(source)
	if path == nil {
		p.Quote = closers(p.Prefix).quote
		path = []syntax.Node{&syntax.Assign{}} // a word of no known command
	}
	var words []string
	partial, isWord, isFile, inBackticks := "", true, false, false
	for i, node := range path {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			p.Quote, p.Escapes, isWord, isFile = "", Operators, true, false
			if inner, is := node.(*syntax.CmdSubst); is && inner.Backquotes {
				inBackticks = true
			}
		case *syntax.SglQuoted:
			p.Quote, isWord = "'", isWord && !node.Dollar
		case *syntax.DblQuoted:
			p.Quote = `"`
		case *syntax.Comment:
			p.Escapes, p.Where, isWord = Newline, "in a shell comment", false
		case *syntax.Redirect:
			if words = []string{constant.Unknown}; node.Hdoc != nil && i+1 < len(path) && path[i+1] == node.Hdoc {
				p.Escapes, p.Where, isWord = Newline|Substitution|Backtick, "in a here-document", false
				if runsShell(path[i-1]) {
					p.Escapes = Operators
				} else if node.Word.Lit() == "" {
					p.Escapes = Newline
				}
			} else if isFile = node.Op == syntax.RdrOut || node.Op == syntax.AppOut || node.Op == syntax.RdrIn; isFile {
				partial, _, _ = strings.Cut(wordText(node.Word.Parts), hole)
			}
		case *syntax.Assign:
			words, p.Assigns = []string{constant.Unknown}, true
		case *syntax.TestClause, *syntax.ForClause, *syntax.CaseClause:
			words = []string{constant.Unknown}
		case *syntax.ArithmExp, *syntax.ArithmCmd:
			isWord = false // the shell evaluates even a quoted word here
		case *syntax.CallExpr:
			words = nil
			for _, word := range node.Args {
				before, _, found := strings.Cut(wordText(word.Parts), hole)
				if before = strings.ReplaceAll(before, placeholder, constant.Unknown); found {
					partial = before
					break
				}
				words = append(words, before)
			}
		}
	}
	if p.Quote != "" {
		p.Where = "between " + quoteNames[p.Quote] + " in a shell command"
		if p.Escapes = 0; p.Quote == `"` {
			p.Escapes = Substitution | Backtick
		}
	}
	switch {
	case inBackticks:
		p.Escapes |= Backtick // no quote hides one
	case arithmeticTest.MatchString(p.Prefix):
		p.Escapes |= Substitution | Backtick // the operand is evaluated again, in any quotes
	case !isWord || strings.HasSuffix(p.Prefix, `\`):
	case isFile && !p.Remote && p.Outer == "":
		p.Word = r.Position(Context{Grammar: Path}.After(partial))
	default:
		r.readWord(p, words, partial)
	}
}

func runsShell(node syntax.Node) bool {
	if statement, is := node.(*syntax.Stmt); is {
		call, is := statement.Cmd.(*syntax.CallExpr)
		return is && len(call.Args) == 1 && Launch{Program: Lookup(call.Args[0].Lit())}.Interpreter() == Shell
	}
	return false
}

func (r *Reader) readWord(p *Position, words []string, partial string) {
	if len(words) == 0 && partial == constant.Unknown {
		partial = "" // an optional preamble, such as exports, before a whole command
	}
	word := Context{Grammar: Argv, Outer: p.Outer, Remote: p.Remote}
	for _, w := range words {
		word.Prefix += w + constant.EndOfWord
	}
	p.Word = r.Position(word.After(partial).entered())
	p.Launch, p.First, p.Many = readLaunch(words), partial == "", true
	p.Undecided = constant.HasSlots(p.Prefix)
	// The host's shell reads the text before the sandbox or the other machine does.
	p.Whole = p.Word.Whole && (p.Grammar == Words || p.Wrapper == "") && (p.Word.Grammar != Kernel || p.Grammar == Words)
	if p.Grammar == Words {
		p.Where, p.Remote = "among the arguments of "+p.Title(), p.Word.Remote
	}
}

// pathToHole returns the nodes from the root to the hole, or nil if the text cannot be parsed.
func (r *Reader) pathToHole(source string) []syntax.Node {
	endings := []string{"", "\n"}
	if m := heredoc.FindAllStringSubmatch(source, -1); m != nil {
		endings = append(endings, "\n"+m[len(m)-1][1]+"\n")
		slices.Reverse(endings)
	}
	at := uint(len(source) - 1)
	// Quotes start afresh inside a substitution, which closers does not know.
	for _, ending := range append(endings, closers(source).String(), `'`, `')"`) {
		file, err := r.shell.Parse(strings.NewReader(source+ending), "")
		if err != nil {
			continue
		}
		var stack, found []syntax.Node
		syntax.Walk(file, func(node syntax.Node) bool {
			if node == nil {
				stack = stack[:len(stack)-1]
				return true
			}
			stack = append(stack, node)
			if strings.Contains(leafText(node), hole) && node.Pos().Offset() <= at {
				found = slices.Clone(stack)
			}
			return true
		})
		if found != nil {
			return found
		}
	}
	return nil
}

func leafText(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Lit:
		return node.Value
	case *syntax.SglQuoted:
		return node.Value
	case *syntax.Comment:
		return node.Text
	}
	return ""
}

func wordText(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			b.WriteString(wordText(part.Parts))
		case *syntax.Lit, *syntax.SglQuoted:
			b.WriteString(leafText(part))
		default:
			b.WriteString(placeholder)
			syntax.Walk(part, func(node syntax.Node) bool {
				if strings.Contains(leafText(node), hole) {
					b.WriteString(hole)
				}
				return true
			})
		}
	}
	return b.String()
}
