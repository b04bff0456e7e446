package flatcarprecommands

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/shell"
)

// findOverlaps marks the mentions in a command that uses two paths which are the same file under Ignition. A command
// that only appends to both is not marked.
func (st *step) findOverlaps() {
	var configs []*mention
	for _, m := range st.mentions {
		if (isCloudInitConfig(m.path) || m.path == st.config()) && m.use != printed && m.use != quoted {
			configs = append(configs, m)
		}
	}
	if !slices.ContainsFunc(configs, func(m *mention) bool { return m.path != configs[0].path }) ||
		!slices.ContainsFunc(configs, func(m *mention) bool { return m.configAppend == nil }) {
		return
	}
	oneList := !slices.ContainsFunc(configs, func(m *mention) bool { return !m.isListed() || m.variable != configs[0].variable })
	for i, m := range configs {
		m.overlaps, m.redundant = !oneList, oneList && i > 0
	}
}

// isListed reports whether a cloud-init config is one of a list of files that the command treats alike.
func (m *mention) isListed() bool {
	if !isCloudInitConfig(m.path) || !m.whole || canonical(m.word.Text) != m.path {
		return false
	}
	return m.use == assigned || m.use == named && m.word != m.step.Redirected(shell.Reads) &&
		slices.Contains([]string{"sed", "rm", "chmod", "chown", "cat", "grep"}, m.step.Program())
}
