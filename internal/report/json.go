package report

import (
	"encoding/json"
	"io"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
	Notes    []string      `json:"notes"`
	Summary  jsonSummary   `json:"summary"`
}

type jsonFinding struct {
	Rule     string        `json:"rule"`
	Code     string        `json:"code"`
	Severity rule.Severity `json:"severity"`
	Message  string        `json:"message"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`
	Resource string        `json:"resource"`
	Path     string        `json:"path"`
	Fix      string        `json:"fix"`
	Fixed    bool          `json:"fixed"`
}

type jsonSummary struct {
	Fixed    int `json:"fixed"`
	Fixable  int `json:"fixable"`
	HeldBack int `json:"heldBack"`
	Left     int `json:"left"`
	OptedOut int `json:"optedOut"`
}

// JSON writes the report for a program.
func JSON(w io.Writer, report *engine.Report) error {
	out := jsonReport{
		Findings: make([]jsonFinding, len(report.Results)),
		Notes:    append([]string{}, report.Notes...),
		Summary: jsonSummary{
			Fixed: report.Count(engine.Fixed), Fixable: report.Count(engine.Fixable),
			HeldBack: report.Count(engine.Held), Left: report.Count(engine.Left), OptedOut: report.OptedOut,
		},
	}
	for i := range report.Results {
		r := &report.Results[i]
		out.Findings[i] = jsonFinding{
			Rule: r.Rule, Code: r.Code, Severity: r.Severity, Message: r.Message(), File: r.File, Line: r.Line, Column: r.Column,
			Resource: r.ResourceName(), Path: r.Path, Fix: r.FixKind(), Fixed: r.Outcome == engine.Fixed,
		}
	}
	return writeJSON(w, out)
}

func writeJSON[T jsonReport | sarifLog](w io.Writer, out T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}
