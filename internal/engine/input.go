package engine

import (
	_ "embed"

	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// Input is the rule name of findings about the input itself, whichever rules run.
const Input = "input"

//go:embed input.md
var inputPage string

// InputRule declares those findings.
var InputRule = &rule.Rule{
	Name: Input, Page: inputPage, FirstRelease: true,
	Summary: "Reports input that cannot be read as what it must be.",
	Codes: []string{
		"wrong-type", "invalid-embedded-yaml", "missing-separator", "template-limit", "kustomization-cycle", "stale-patch",
		"invalid-yaml", "skipped-file", "skipped-document", "unreadable-file",
	},
	CheckText: func(pass *rule.Pass) {
		for _, problem := range pass.Problems {
			pass.Report(rule.Finding{Code: problem.Code, Severity: rule.ErrorIf(problem.Certain), At: problem.At, Message: problem.Message})
		}
	},
}
