package model

import (
	"strconv"
	"strings"
)

// An Operand selects arguments of a call: "0", "cmd", "0|cmd", "self", "1.." or "**".
type Operand struct {
	Receiver    bool
	Position    int // -1 for none
	Onward      bool
	Keywords    []string
	AllKeywords bool
}

// ParseOperand reads an operand. It reports whether the text was well formed.
func ParseOperand(text string) (Operand, bool) {
	o := Operand{Position: -1}
	for part := range strings.SplitSeq(text, "|") {
		digits, onward := strings.CutSuffix(part, "..")
		switch {
		case part == "self":
			o.Receiver = true
		case part == "**":
			o.AllKeywords = true
		case part == "" || strings.ContainsAny(digits, " .*=,-"):
			return o, false
		case part[0] >= '0' && part[0] <= '9':
			n, err := strconv.Atoi(digits)
			if err != nil {
				return o, false
			}
			o.Position, o.Onward = n, onward
		default:
			o.Keywords = append(o.Keywords, part)
		}
	}
	return o, true
}

// ParseCondition splits "1|Loader=SafeLoader,BaseLoader" into the operand and
// the values. With no values, the condition is that the operand is true.
func ParseCondition(text string) (operand string, values []string) {
	operand, list, found := strings.Cut(text, "=")
	if found {
		values = strings.Split(list, ",")
	}
	return operand, values
}
