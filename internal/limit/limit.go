// Package limit holds the bounds of the analysis, each with its reason. Apart
// from the parser's, they count steps, so results never depend on the machine.
// It is not a public API.
package limit

// Syntax. A file past one of these is refused by name.
const (
	// Brackets and Indents are above CPython's own limits of 200 and 100.
	Brackets = 256
	Indents  = 128
	// TreeDepth admits a chain of that many operators and bounds recursion.
	TreeDepth = 20_000
	// ParseMicros stops tree-sitter's error recovery, which has no step
	// counter and can take quadratic time. Valid files need under a second.
	ParseMicros = 20_000_000
)

// Linking.
const (
	// Objects bounds what one value may refer to. Registries can be larger,
	// but tools are sources by declaration and need no dispatcher.
	Objects = 48
	// Containers bounds the lists and dicts among those objects, which
	// otherwise crowd out functions in a shared helper's parameter.
	Containers = 6
	// NameSegments bounds the name of something outside the project.
	NameSegments = 9
	// Guesses is how many definitions may fit a method of an unknown receiver.
	Guesses = 3
)

// The search.
const (
	// Selectors is how deep in the project's own records and collections text is followed.
	Selectors = 4
	// Jumps is how many shared fields and variables a flow may pass. Each one
	// forgets who called whom, so longer chains join unrelated parts of a framework.
	Jumps = 2
	// Builders is how many places may build a class whose instances are still taken as one.
	Builders = 5
	// SinkQueries bounds the new queries into records and shared fields that one sink may add.
	SinkQueries = 3000
	// FarQueries is how often one value is followed deep in a record, or behind shared fields: so often
	// with a class that a type test has shown, and so often without.
	FarQueries = 6
	// Summaries is how many questions about records one function is asked.
	Summaries = 12
	// Givens is how many constants and callbacks are told apart for one parameter. A need has one bit for each.
	Givens = 64
	// Needs bounds the parameters on which one flow can depend.
	Needs = 4
	// Prefix is how much of a template's text is kept to place a hole in it.
	Prefix = 4096
	// Lap is how many steps long a cycle that builds text may be, and still be recognised.
	Lap = 64
	// QueriesPerValue bounds the states in which one value is followed.
	QueriesPerValue = 400
	// QueriesPerFunc bounds those in one function.
	QueriesPerFunc = 25_000
	// Queries and QueriesPerInstr bound the whole search.
	Queries         = 200_000
	QueriesPerInstr = 2
	// Alternatives bounds the constants, the word lists, or the results of helpers that hand it back, that one value may be.
	Alternatives = 16
)

// Guards.
const (
	// Depth bounds the calls that a guard or a constant is followed through.
	Depth = 6
	// Chain bounds the copies that a constant is followed through.
	Chain = 24
	// ConstantSteps bounds the values that are read to find one constant.
	ConstantSteps = 300
	// Members bounds the entries that are read from one list of constants.
	Members = 400
	// Derived bounds the values that are taken to come from one subject, and Checked
	// the instructions of a callee that is read as a validator.
	Derived = 500
	Checked = 1500
	// Deriving bounds the instructions of a callee through which a check is carried back to its argument.
	Deriving = 500
	// Validators bounds the calls between a value and a check of it.
	Validators = 4
	// Rounds bounds the passes over one function; facts settle in one more than its loops are deep.
	Rounds = 6
	// GuardBlocks bounds the blocks that are solved in one function, over all subjects.
	GuardBlocks = 200_000
	// GuardSteps bounds the flags that are read for one subject, and GuardPasses the callees that are read for one call alone.
	GuardSteps  = 20_000
	GuardPasses = 60
	// ProbeSteps bounds one evaluation of a validator on one probe.
	ProbeSteps = 15_000
	// TrialSteps bounds all the evaluations of one validator.
	TrialSteps = 400_000
	// FittingSteps bounds those that look for a text which it accepts at all.
	FittingSteps = 20_000
	// ProbeSettings bounds the operator settings under which a validator is tried.
	ProbeSettings = 48
)
