package flatcarprecommands

import (
	"path"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/shell"
)

// checkSeparators finds an appended fragment that has no separator between it and the previous document.
func (s *spec) checkSeparators() {
	hasKind := true
	var setter *step // the step that last set hasKind; nil for the document that Cluster API wrote
	for _, st := range s.steps {
		for _, m := range st.mentions {
			a := m.configAppend
			if a == nil || st.post || st.alwaysFails || a.duplicate != nil || a.clashes {
				continue
			}
			unseparated := false
			for _, o := range a.parts {
				hasKind = hasKind && o.known
				for _, mark := range o.marks[:min(len(o.marks), maxKinds)] {
					unseparated = unseparated || mark != "" && hasKind && (setter == nil || !setter.excludes(st))
					hasKind, setter = mark != "", st
				}
				hasKind = hasKind && len(o.marks) <= maxKinds
			}
			if unseparated {
				s.reportMissingSeparator(m)
			}
		}
		hasKind = hasKind && (st.appends() || !s.maySeparate(st))
	}
}

// maySeparate reports whether a step other than a simple append may add the missing separator.
func (s *spec) maySeparate(st *step) bool {
	if st.Captured || st.Script != nil {
		return false
	}
	hasDashes := func(word *shell.Word) bool { return strings.Contains(word.Text, "---") }
	dashes, prints := slices.ContainsFunc(st.Words, hasDashes), slices.Contains([]string{"cat", "echo", "printf"}, st.Program())
	reaches := !prints
	for _, redirect := range st.Redirects {
		switch target := redirect.Word; {
		case redirect.Direction == shell.Appends && target.Expands:
			return true
		case redirect.Direction == shell.Appends, redirect.Direction == shell.Writes:
			name := canonical(target.Text)
			reaches = reaches || target.Expands || !path.IsAbs(name) || s.files[name] != nil || isCloudInitConfig(name) || isIgnitionPath(name)
		default:
			dashes = dashes || hasDashes(target)
		}
	}
	return dashes && reaches
}

func (s *spec) reportMissingSeparator(m *mention) {
	s.report(m, rule.Finding{
		Code: "missing-separator", Severity: rule.ErrorIf(s.target.Complete() && (!m.step.tolerated || m.path == ignitionConfig)),
		Message: `What is appended here has a "kind" with no "---" line before it, so it becomes part of the previous document ` +
			`and kubeadm refuses the config. Start the fragment with "---".`,
	})
}
