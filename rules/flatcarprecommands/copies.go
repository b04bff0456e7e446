package flatcarprecommands

import (
	"path"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/shell"
)

// copyTarget returns the destination argument of a command such as cp, or nil for other commands.
func (st *step) copyTarget() *shell.Word {
	args := st.Args()
	if !slices.Contains([]string{"cp", "mv", "ln", "install", "rsync"}, st.Program()) {
		return nil
	}
	if len(args) > 2 && args[1].Text == "-t" {
		return args[2]
	}
	return args[len(args)-1]
}

// creates reports whether the command creates the file without reading it first.
func (m *mention) creates() bool {
	st := m.step
	downloads := (st.Program() == "curl" || st.Program() == "wget") && m.word == st.Words[len(st.Words)-1]
	return m.use == written || m.word == st.copyTarget() || downloads
}

// copyObstacle returns why a command that copies the file would behave differently once the file is moved, or "".
func (m *mention) copyObstacle(to string) string {
	if m.step == nil {
		return ""
	}
	target := m.step.copyTarget()
	switch {
	case target == nil || target == m.word:
	case canonical(target.Text) == path.Dir(to):
		return "a command would copy it onto itself"
	case path.Base(m.path) != path.Base(to) && !isYAML(target.Text):
		return "a command may copy it into a folder, where it would get another name"
	}
	return ""
}

// findOwnConfigs finds the cloud-init configs that commands create by copying or linking Ignition's config. After such
// a command the cloud-init path exists, so later uses of it are correct.
func (s *spec) findOwnConfigs() {
	own := map[string]bool{}
	for _, st := range s.steps {
		if !st.names(isCloudInitConfig) {
			continue
		}
		derives := !st.unreachable && (st.names(isIgnitionPath) || st.Piped != nil && slices.Contains(shell.Texts(st.Piped.Words), st.config()))
		for _, m := range st.mentions {
			if isCloudInitConfig(m.path) {
				own[m.path] = own[m.path] || derives && m.creates() && s.mayMakeFolder()
				m.own = own[m.path]
			}
		}
	}
}
