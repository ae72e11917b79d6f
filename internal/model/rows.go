// Package model loads, validates and matches the rows that describe libraries:
// where the model's text enters, where it does harm, and what calls do to it.
// docs/libraries.md describes the format. It is not a public API.
package model

// Rows is the content of one TOML file, built in or a user's.
type Rows struct {
	Language  string      `toml:"language"` // the default for the file's rows
	Entries   []Entry     `toml:"entry"`
	Sources   []Source    `toml:"source"`
	Sinks     []Sink      `toml:"sink"`
	Sanitizer []Sanitizer `toml:"sanitizer"`
	Functions []Function  `toml:"function"`
	Returns   []Returns   `toml:"returns"`
	Callbacks []Callback  `toml:"callback"`
}

// An Entry marks functions whose parameters the model supplies. It has exactly
// one of Decorator, Call and Base.
type Entry struct {
	Language  string   `toml:"language"`
	Decorator []string `toml:"decorator"`
	Call      []string `toml:"call"` // a registrar, or a Go struct literal's type
	Args      []string `toml:"args"` // its operands that hold the function, or a collection of them
	Base      []string `toml:"base"`
	Methods   []string `toml:"methods"` // with Base; "*" is every public method
	Skip      []string `toml:"skip"`    // names or types of parameters that the framework injects
	Typed     bool     `toml:"typed"`   // the framework enforces numbers, enums and patterns
	Shape     bool     `toml:"shape"`   // recognised by its form alone: medium confidence
}

// A Source marks values that the model can influence. It has exactly one of
// Call, Attribute, Type and Parameter.
type Source struct {
	Language  string   `toml:"language"`
	Kind      string   `toml:"kind"` // tool-arg, llm-output or retrieved
	Call      []string `toml:"call"`
	Receiver  string   `toml:"receiver"`  // with Call: a regexp for the receiver's name or class
	Attribute []string `toml:"attribute"` // the end of a chain of attributes or keys; * is any element
	Type      []string `toml:"type"`      // a parameter or variable declared with this type
	Parameter string   `toml:"parameter"` // a regexp for the name of a parameter that has no caller
	Shape     bool     `toml:"shape"`
}

// A Sink marks operands in which text does harm.
type Sink struct {
	Language string   `toml:"language"`
	Call     []string `toml:"call"`
	Receiver string   `toml:"receiver"`
	Args     []string `toml:"args"`
	Grammar  string   `toml:"grammar"`
	Program  string   `toml:"program"` // argv and shell: the words that precede the operand; $name is the callee's name
	When     string   `toml:"when"`    // a condition on a constant operand
	Unless   string   `toml:"unless"`
	Remote   bool     `toml:"remote"`  // it acts in a sandbox or on another machine
	Sandbox  string   `toml:"sandbox"` // the program in sandboxes.toml that the call starts; its keywords are the options
	Shape    bool     `toml:"shape"`
}

// A Sanitizer marks calls whose result is safe.
type Sanitizer struct {
	Language string   `toml:"language"`
	Call     []string `toml:"call"`
	Grammars []string `toml:"grammars"` // empty means all
}

// A Function says what a call computes, in the vocabulary of Op.
type Function struct {
	Language  string   `toml:"language"`
	Call      []string `toml:"call"`
	Attribute []string `toml:"attribute"` // properties, whose one operand is the receiver
	Op        Op       `toml:"op"`
	Args      []string `toml:"args"`  // the operands, in the order that Op defines
	Value     string   `toml:"value"` // a constant that some ops take
}

// Returns gives the type of a call's result.
type Returns struct {
	Language  string   `toml:"language"`
	Call      []string `toml:"call"`
	Attribute []string `toml:"attribute"`
	Type      string   `toml:"type"`
}

// A Callback describes a call that calls, or binds, one of its operands.
type Callback struct {
	Language string   `toml:"language"`
	Call     []string `toml:"call"`
	Function string   `toml:"function"`
	Forward  string   `toml:"forward"`  // "N..": these arguments and the keywords are passed on
	Spread   string   `toml:"spread"`   // an operand that holds the arguments
	Each     string   `toml:"each"`     // an operand whose elements are passed one by one
	Deferred bool     `toml:"deferred"` // the result is the function, as with functools.partial
}
