package rules

// OWASP Top 10 for LLM Applications. The year is part of the id because the
// numbers change between editions.
const (
	improperOutput  = "LLM05:2025" // Improper Output Handling
	excessiveAgency = "LLM06:2025" // Excessive Agency
)

// OWASP Top 10 for Agentic Applications.
const (
	toolMisuse    = "ASI02:2026" // Tool Misuse and Exploitation
	codeExecution = "ASI05:2026" // Unexpected Code Execution
)

// MITRE ATLAS techniques.
const (
	localData        = "AML.T0037" // Data from Local System
	interpreter      = "AML.T0050" // Command and Scripting Interpreter
	toolInvocation   = "AML.T0053" // AI Agent Tool Invocation
	toolExfiltration = "AML.T0086" // Exfiltration via AI Agent Tool Invocation
	escapeToHost     = "AML.T0105" // Escape to Host
)

// Each rule also needs a page, docs/rules/NAME.md.
var catalogue = []Rule{
	{
		Name:             "code-injection",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 8.9,
		Summary:          "The model's text is evaluated as code.",
		CWE:              []int{94, 95},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "shell-injection",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 8.8,
		Summary:          "The model's text is spliced into a shell command.",
		CWE:              []int{78},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "argument-injection",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 7.8,
		Summary:          "The model's text can become an option that runs or writes something.",
		CWE:              []int{88},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "path-traversal",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 7.5,
		Summary:          "The model chooses a file path, and nothing keeps it inside a folder.",
		CWE:              []int{22},
		OWASPLLM:         []string{improperOutput, excessiveAgency},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation, localData},
	},
	{
		Name:             "sql-injection",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 8.1,
		Summary:          "The model's text is part of a SQL or Cypher query.",
		CWE:              []int{89},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation},
	},
	{
		Name:             "request-forgery",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 7.2,
		Summary:          "The model chooses the scheme or host of a request.",
		CWE:              []int{918},
		OWASPLLM:         []string{improperOutput, excessiveAgency},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation, toolExfiltration},
	},
	{
		Name:             "template-injection",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 8.8,
		Summary:          "The model's text is compiled as an unsandboxed template.",
		CWE:              []int{1336},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "unsafe-deserialization",
		Kind:             Flow,
		Severity:         High,
		SecuritySeverity: 8.8,
		Summary:          "The model's data is loaded by a deserializer that can run code.",
		CWE:              []int{502},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "unconfined-exec",
		Kind:             Flow,
		Severity:         Medium,
		SecuritySeverity: 6.8,
		Summary:          "A tool runs the model's commands on purpose, and nothing confines them.",
		CWE:              []int{653},
		OWASPLLM:         []string{excessiveAgency},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter, escapeToHost},
	},
	{
		Name:             "ast-attribute-access",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.9,
		Summary:          "An AST check admits attribute names outside a closed set.",
		CWE:              []int{94, 184},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "ast-unchecked-callee",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.9,
		Summary:          "An AST check looks at only some shapes of callee.",
		CWE:              []int{94, 184},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "weak-code-sandbox",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.8,
		Summary:          "Only reduced builtins or a denylist stands before eval or exec.",
		CWE:              []int{94, 184},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "first-token-allowlist",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.8,
		Summary:          "The start of a command is checked, and a shell runs all of it.",
		CWE:              []int{78},
		OWASPLLM:         []string{improperOutput, excessiveAgency},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "allowlisted-launcher",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.1,
		Summary:          "An allowed program can run other programs or write files.",
		CWE:              []int{78, 88},
		OWASPLLM:         []string{improperOutput, excessiveAgency},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "command-denylist",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 8.1,
		Summary:          "A denylist of words or characters stands before a shell.",
		CWE:              []int{78, 184},
		OWASPLLM:         []string{improperOutput, excessiveAgency},
		OWASPAgentic:     []string{toolMisuse, codeExecution},
		ATLAS:            []string{toolInvocation, interpreter},
	},
	{
		Name:             "weak-path-check",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 7.5,
		Summary:          "A containment check admits paths outside its root.",
		CWE:              []int{22, 59},
		OWASPLLM:         []string{improperOutput},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation, localData},
	},
	{
		Name:             "unenforced-policy",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 7.5,
		Summary:          "A declared restriction cannot stop what it restricts.",
		CWE:              []int{693},
		OWASPLLM:         []string{excessiveAgency},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation},
	},
	{
		Name:             "skipped-guard",
		Kind:             Guard,
		Severity:         High,
		SecuritySeverity: 7.5,
		Summary:          "One tool or branch misses a guard that its siblings pass.",
		CWE:              []int{693},
		OWASPLLM:         []string{excessiveAgency},
		OWASPAgentic:     []string{toolMisuse},
		ATLAS:            []string{toolInvocation},
	},
}
