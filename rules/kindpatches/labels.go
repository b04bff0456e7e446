package kindpatches

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkLabels finds labels that a node loses. kind passes them in the node-labels flag
// (pkg/cluster/internal/kubeadm/config.go), so a patch of that flag replaces them.
func (c *checker) checkLabels(node *locate.KindNode) {
	labels := node.Node.Get("labels")
	if len(labels.Entries()) == 0 || labels.Placeholder() || !node.First && !node.Joins {
		return
	}
	registration := c.files.Registration(node)
	flag := registration.Flag(effective.LabelsFlag)
	if flag == nil || flag.Opaque() || flag.Set() && !flag.Leaf().Scalar() {
		return
	}
	value := flag.Leaf().Text()
	lost, known := lostLabels(labels, value)
	if !known || lost == nil {
		return
	}
	finding := rule.Finding{
		Code: "labels-wiped", Severity: rule.Warning, At: labels,
		Message: fmt.Sprintf(`A patch of the kubelet's "node-labels" replaces this node's labels, so it does not get %s`, args.Quote(lost[0].Name())),
	}
	if len(lost) > 1 {
		finding.Message += fmt.Sprintf(" and %d more", len(lost)-1)
	}
	finding.Message += "."
	var pairs []string
	for _, label := range lost {
		pairs = append(pairs, label.Name()+"="+label.Text())
	}
	union := strings.Join(append(pairs, args.Elements(value)...), ",")
	switch {
	case slices.ContainsFunc(lost, mayBeRefused) || !effective.Writable(union):
		finding.Message += " They were not added to the flag, since the kubelet may refuse one of them. Keep all of the node's labels in one place."
	case !flag.Set() || registration.Overridden(effective.LabelsFlag):
		finding.Message += " Keep all of the node's labels in one place."
	default:
		finding.Fix = rule.Safe("put both sets of labels in the node's flag", registration.SetFlags([]effective.Flag{{Name: effective.LabelsFlag, Value: union}}, nil)...)
	}
	c.Report(finding)
}

// lostLabels returns the labels whose keys are not in the flag's value. known is false if a key contains a placeholder.
func lostLabels(labels *tree.Node, value string) (lost []*tree.Node, known bool) {
	given := map[string]bool{}
	for _, pair := range args.Elements(value) {
		key, _, _ := strings.Cut(pair, "=")
		if tree.HasPlaceholder(key) {
			return nil, false
		}
		given[strings.TrimSpace(key)] = true
	}
	for _, label := range labels.Entries() {
		if !given[label.Name()] && !label.Key().Placeholder() {
			lost = append(lost, label)
		}
	}
	return lost, true
}

// mayBeRefused reports whether adding the label could stop a kubelet that starts today.
func mayBeRefused(label *tree.Node) bool {
	return !label.Scalar() && !label.Unset() || !effective.ValidKey(label.Name()) || !label.Placeholder() && !effective.ValidValue(label.Text()) ||
		!k8s.KubeletMayLabel(label.Name())
}
