//go:build !cgo

package cst

// The Python parser is C. This stops a build without it with a message that says so.
var _ = agentlint_needs_a_C_compiler_and_CGO_ENABLED_1
