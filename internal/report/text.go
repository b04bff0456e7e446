// Package report writes what a run found, for people and for programs.
// Text from the user's files stays text in every format.
package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// ANSI styles.
const (
	bold   = "1"
	red    = "1;31"
	yellow = "1;33"
	green  = "32"
	blue   = "34"
)

type painter bool

func (p painter) paint(style, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// Text returns the findings with their lines, for a person, and ends with the Summary.
func Text(report *engine.Report, colour bool) string {
	var out strings.Builder
	p := painter(colour)
	for i := range report.Results {
		result := &report.Results[i]
		severity := map[rule.Severity]string{rule.Error: red, rule.Warning: yellow}[result.Severity]
		if place := position(result); place != "" {
			out.WriteString(p.paint(bold, Printable(place)+":") + " ")
		}
		fmt.Fprintf(&out, "%s %s [%s/%s]\n", p.paint(severity, string(result.Severity)+":"), Printable(result.Problem), result.Rule, result.Code)
		if result.Excerpt != "" {
			number := strconv.Itoa(result.Line)
			before := Printable(string([]rune(result.Excerpt)[:result.ExcerptColumn-1]))
			fmt.Fprintf(&out, "  %s %s\n", p.paint(blue, number+" |"), Printable(result.Excerpt))
			fmt.Fprintf(&out, "  %s %s%s\n", p.paint(blue, blank(number)+" |"), blank(before), p.paint(severity, "^"))
		}
		if remedy := result.Remedy(); remedy != "" {
			out.WriteString("  " + p.paint(green, Printable(remedy)) + "\n")
		}
		out.WriteString("\n")
	}
	return out.String() + p.paint(bold, Summary(report)) + "\n"
}

// Lines returns one line for each finding, for a host that shows only a function's stderr.
func Lines(report *engine.Report) string {
	var out strings.Builder
	for i := range report.Results {
		result := &report.Results[i]
		state := string(result.Severity)
		if result.Outcome == engine.Fixed {
			state = "fixed " + state
		}
		where := strings.Join(strings.Fields(position(result)+" "+result.ResourceName()+" "+result.Path), " ")
		out.WriteString(Printable(fmt.Sprintf("kubeadmend: %s: %s: %s [%s/%s]", state, where, result.Message(), result.Rule, result.Code)) + "\n")
	}
	return out.String()
}

// Notes returns one line for each note.
func Notes(report *engine.Report) string {
	var out strings.Builder
	for _, note := range report.Notes {
		out.WriteString("kubeadmend: note: " + Printable(note) + "\n")
	}
	return out.String()
}

// Summary counts what was fixed, held back and left.
func Summary(report *engine.Report) string {
	text := "No findings"
	if n := len(report.Results); n > 0 {
		done := fmt.Sprintf("%d fixed", report.Count(engine.Fixed))
		if fixable := report.Count(engine.Fixable); fixable > 0 {
			done = fmt.Sprintf("%d fixable", fixable)
		}
		held := fmt.Sprintf("%d held back", report.Count(engine.Held))
		if report.Count(engine.Held) > 0 {
			held += " as unsafe"
		}
		noun := "findings"
		if n == 1 {
			noun = "finding"
		}
		text = fmt.Sprintf("%d %s: %s, %s, %d left", n, noun, done, held, report.Count(engine.Left))
	}
	if report.OptedOut > 0 {
		text += fmt.Sprintf("; %d opted out", report.OptedOut)
	}
	return text + "."
}

func position(result *engine.Result) string {
	file := result.File
	if strings.HasPrefix(strings.TrimSpace(file), "::") { // at the start of a line, a command to GitHub's runner
		file = "./" + file
	}
	if result.Line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d:%d", file, result.Line, result.Column)
}

// runnerMarks start a command to a CI runner anywhere in a line.
var runnerMarks = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)

// Printable escapes what would let a text end its line, or steer a terminal or a CI runner.
func Printable(text string) string {
	text = runnerMarks.Replace(strings.ToValidUTF8(text, string(unicode.ReplacementChar)))
	hidden := func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// blank returns white space as wide as the text.
func blank(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, text)
}
