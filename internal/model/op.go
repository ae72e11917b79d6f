package model

// An Op is what a library call computes. The engine knows only these; rows map
// each library's names onto them. The comments list the operands in order.
type Op string

// Ops that move text.
const (
	None       Op = "none"        // the result holds none of the operands' text
	Same       Op = "same"        // value: a copy that keeps fields and elements apart
	Text       Op = "text"        // value: its text, changed at most in case, padding or encoding
	Stream     Op = "stream"      // text: a reader of it, which is no file name
	TrimLeft   Op = "trim-left"   // text, characters (default: blanks)
	Part       Op = "part"        // value...: pieces of the text, or data parsed from it
	Replace    Op = "replace"     // text, old, new
	Replacer   Op = "replacer"    // old, new...: a table of replacements
	Translate  Op = "translate"   // text, replacer
	Split      Op = "split"       // text, separator (default: the row's value, else blanks)
	ShellSplit Op = "shell-split" // text
	Join       Op = "join"        // separator, items
	Concat     Op = "concat"      // part...
	Format     Op = "format"      // template with {} fields, then the call's other arguments
	Printf     Op = "printf"      // template with % verbs, then the call's later arguments
	Get        Op = "get"         // container, key, default
	GetAttr    Op = "get-attr"    // object, name, default
	Element    Op = "element"     // container
	Items      Op = "items"       // container: its (key, value) pairs
	Keys       Op = "keys"        // container
	Values     Op = "values"      // container
	Enumerate  Op = "enumerate"   // container
	Zip        Op = "zip"         // container...
	Gather     Op = "gather"      // value...: a list of them
	Record     Op = "record"      // base: a copy with the call's keywords as fields
	Field      Op = "field"       // default, factory: the default of a declared field
)

// Ops that write to an operand.
const (
	Append     Op = "append"      // container, element
	Extend     Op = "extend"      // container, other container
	Put        Op = "put"         // container, key, value
	Write      Op = "write"       // buffer, text
	WritePrint Op = "write-print" // buffer, template with % verbs, then the later arguments
	WriteAll   Op = "write-all"   // buffer, text...
	DecodeInto Op = "decode-into" // target, text
)

// Ops on paths and URLs.
const (
	PathJoin     Op = "path-join"     // part...; the value "absolute-wins" is Python's rule
	URLJoin      Op = "url-join"      // base, part...: the parts go into the path
	PathClean    Op = "path-clean"    // path
	PathResolve  Op = "path-resolve"  // path: links too
	PathBase     Op = "path-base"     // path; the value "extension" keeps only that
	PathParents  Op = "path-parents"  // path
	PathParts    Op = "path-parts"    // path
	PathRelative Op = "path-relative" // path, root: may start with ..
	PathUnder    Op = "path-under"    // path, root: raises unless the path is under the root
	PathCommon   Op = "path-common"   // paths; the value "characters" compares them as plain strings
	URLParse     Op = "url-parse"     // text
	URLHost      Op = "url-host"      // parsed URL
)

// Ops that encode.
const (
	ShellQuote Op = "shell-quote" // text
	ShellJoin  Op = "shell-join"  // words
	Repr       Op = "repr"        // value: a string literal; the value is its quote, if fixed
	Encode     Op = "encode"      // text, kept (default, if listed: "/"): the result has only letters, digits, those and the row's value
)

// Ops that test.
const (
	Equal        Op = "equal"         // a, b
	HasPrefix    Op = "has-prefix"    // text, prefix
	HasSuffix    Op = "has-suffix"    // text, suffix
	Contains     Op = "contains"      // text or container, part
	ContainsAny  Op = "contains-any"  // text, characters
	Overlap      Op = "overlap"       // collection, other: they share an element; the value "none" negates it
	Index        Op = "index"         // text, part: negative when absent
	AnyOf        Op = "any-of"        // container, predicate
	Alphabet     Op = "alphabet"      // text: it has only the characters of the row's value, a regexp class
	RegexCompile Op = "regex-compile" // pattern
	RegexTest    Op = "regex-test"    // pattern, text; the value is "search", "match" or "full"
	RegexFind    Op = "regex-find"    // pattern, text: its matches; the value "groups" gives their groups, if there are any
	RegexGroup   Op = "regex-group"   // match, group (default: the row's value)
	RegexSplit   Op = "regex-split"   // pattern, text
	RegexReplace Op = "regex-replace" // pattern, text, new
	GlobMatch    Op = "glob-match"    // pattern, text
	IsWithin     Op = "is-within"     // path, root
	IsLocal      Op = "is-local"      // path
	IsAbsolute   Op = "is-absolute"   // path
	IsLink       Op = "is-link"       // looks at a link itself, not at its target
	IsInstance   Op = "is-instance"   // value, class
	Number       Op = "number"        // text: fails unless it is a number
	AddressTest  Op = "address-test"  // asks whether an address is private
)

// Other ops.
const (
	Constant    Op = "constant"     // the row's value
	ParsePython Op = "parse-python" // text: its syntax tree
	ParseShell  Op = "parse-shell"  // text: its syntax tree
	Log         Op = "log"          // shows its operands and decides nothing
	Exit        Op = "exit"         // never returns
	NewError    Op = "new-error"    // an error that is never nil
	Ask         Op = "ask"          // asks a person
	Setting     Op = "setting"      // name, default: reads the operator's environment
	GraphNode   Op = "graph-node"   // function...: what it returns is merged into the state that every such function is given
	Super       Op = "super"
	Stdin       Op = "stdin" // process: a writer to its standard input
	Feed        Op = "feed"  // process, text: sends the text to its standard input
)

// Extension is the value of a PathBase row whose result is only the end of the name.
const Extension = "extension"

var ops = []Op{
	None, Same, Text, Stream, TrimLeft, Part, Replace, Replacer, Translate, Split, ShellSplit, Join, Concat, Format, Printf, Get, GetAttr, Element, Items, Keys, Values,
	Enumerate, Zip, Gather, Record, Field, Append, Extend, Put, Write, WritePrint, WriteAll, DecodeInto, PathJoin, URLJoin, PathClean, PathResolve,
	PathBase, PathParents, PathParts, PathRelative, PathUnder, PathCommon, URLParse, URLHost, ShellQuote, ShellJoin, Repr,
	Encode, Equal, HasPrefix, HasSuffix, Contains, ContainsAny, Overlap, Index, AnyOf, Alphabet, RegexCompile, RegexTest,
	RegexFind, RegexGroup, RegexSplit, RegexReplace, GlobMatch, IsWithin, IsLocal, IsAbsolute, IsLink, IsInstance, Number, AddressTest, Constant,
	ParsePython, ParseShell, Log, Exit, NewError, Ask, Setting, GraphNode, Super, Stdin, Feed,
}
