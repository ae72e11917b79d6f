package policy

import (
	"github.com/agentlint/agentlint/analyzers/pass"
)

func Run(p *pass.Pass) {}
