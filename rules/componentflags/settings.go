package componentflags

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// kubePrefix is the prefix that assigns a gate to the Kubernetes component, in a program that can contain several.
const kubePrefix = "kube:"

// setting is one feature gate with its value, from a flag or from a map.
type setting struct {
	name     string // without kubePrefix
	prefixed bool
	on       bool
	known    bool // whether the value is a valid boolean

	part  args.Part  // set if the gate is in a flag
	entry *tree.Node // set if the gate is in a map
}

func (s setting) place() (*tree.Node, int) {
	if s.entry != nil {
		return s.entry.Key(), 0
	}
	return s.part.Node, s.part.Offset
}

func (s setting) node() *tree.Node { return cmp.Or(s.entry, s.part.Node) }

func (s setting) remove() []tree.Edit {
	if s.entry != nil {
		return []tree.Edit{s.entry.Remove()}
	}
	return s.part.Remove()
}

func (s setting) removePrefix() []tree.Edit {
	if s.entry != nil {
		return []tree.Edit{s.entry.Key().Set(s.name)}
	}
	return s.part.TrimStart(len(kubePrefix))
}

// checkGateMap checks the featureGates of a KubeletConfiguration or of a kind cluster. It skips the entries under
// alreadyChecked.
func (c checker) checkGateMap(value *effective.Value, alreadyChecked *tree.Node) {
	g := gates{checker: c, effectiveMinor: c.Version.Minor}
	for _, entry := range value.Entries() {
		if key := entry.Key(); entry.Unset() || !key.Scalar() || key.Placeholder() || entry.Within(alreadyChecked) {
			continue
		}
		s := setting{entry: entry}
		s.name, s.prefixed = strings.CutPrefix(entry.Name(), kubePrefix)
		s.on, s.known = tree.BoolWord(entry.Text())
		g.settings = append(g.settings, s)
	}
	if g.settings != nil {
		c.noteCoverage()
		g.check()
	}
}

// checkGateFlags checks all the feature-gates flags of one component together, because their values are merged.
func (c checker) checkGateFlags(flags *effective.Flags) {
	emulation, _ := flags.Component.History("emulated-version")
	g := gates{checker: c, effectiveMinor: c.Version.Minor, takesPrefix: emulation.Name != "" && emulation.Has(c.Version.Minor)}
	for _, arg := range flags.Args {
		switch {
		case arg.Flag == "emulated-version" && g.takesPrefix && (arg.Opaque || arg.HasValue()):
			g.effectiveMinor = emulatedMinor(arg, g.effectiveMinor)
		case arg.Flag != "feature-gates":
		case !arg.Literal() || strings.ContainsAny(arg.Value, `"'\`): // the kubelet's systemd unit may strip the quotes
			g.hasPlaceholder = true
		default:
			for _, part := range arg.Parts() {
				g.settings = append(g.settings, readPart(part))
			}
		}
	}
	g.check()
}

func readPart(part args.Part) setting {
	name, value, _ := strings.Cut(part.Text, "=")
	on, err := strconv.ParseBool(strings.TrimSpace(value))
	s := setting{part: part, on: on, known: err == nil}
	s.name, s.prefixed = strings.CutPrefix(strings.TrimSpace(name), kubePrefix)
	return s
}

// emulatedMinor returns the minor version that an emulated-version flag selects, or 0 if that cannot be determined.
func emulatedMinor(arg *args.Arg, otherwise int) int {
	if !arg.Literal() {
		return 0
	}
	for _, element := range args.Elements(arg.Value) {
		if version := strings.TrimPrefix(element, "kube="); !strings.Contains(version, "=") {
			return k8s.ParseVersion(version).Minor
		}
	}
	return otherwise
}
