package report

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/redact"
)

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes a GitHub Actions workflow command for each finding, and ends with the Coverage and the Summary.
func WriteGitHub(w io.Writer, report *engine.Report) error {
	out := bufio.NewWriter(w)
	for i := range report.Results {
		result := &report.Results[i]
		var place string
		if result.File != "" {
			place = "file=" + Escape(propertyEscapes.Replace(repositoryPath(result.File))) + ","
		}
		if result.Line > 0 {
			place += fmt.Sprintf("line=%d,col=%d,", result.Line, result.Column)
		}
		fmt.Fprintf(out, "::%s %stitle=%s/%s::%s\n", level(result, "notice"), place, result.Rule, result.Code,
			Escape(messageEscapes.Replace(redact.Text(result.Message()))))
	}
	fmt.Fprintln(out, Coverage(report)+Summary(report))
	return out.Flush()
}

// level returns the severity or, for a finding that was fixed, the format's word for information.
func level(result *engine.Result, information string) string {
	if result.Outcome == engine.Fixed {
		return information
	}
	return string(result.Severity)
}

// repositoryPath returns a file's name as a code host wants it: with slashes, and relative if it is in the working folder.
func repositoryPath(name string) string {
	if filepath.IsAbs(name) {
		folder, _ := os.Getwd() // without one, Rel fails
		if relative, err := filepath.Rel(folder, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}
