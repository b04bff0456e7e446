// Package nodelabels is the rule node-labels: labels that a kubelet may not give itself.
package nodelabels

import (
	_ "embed"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

//go:embed README.md
var page string

// Options are the rule's settings. It has none.
type Options struct{}

// New returns the rule.
func New(Options) kio.Filter {
	return engine.NewFilter(rule.Rule{
		Name: "node-labels", Page: page, FirstRelease: true,
		Summary:   "Finds labels that a kubelet may not give itself, and exits on.",
		Codes:     []string{"restricted-label"},
		CheckText: check,
	})
}

// refusedFrom is the first minor version whose kubelet exits on such a label. Earlier ones only log it.
const refusedFrom = 16

func check(pass *rule.Pass) {
	for _, site := range pass.ExtraArgs() {
		if site.Component == k8s.Kubelet && !site.Ignored {
			checkFlag(pass, site)
		}
	}
	for _, cluster := range pass.KindClusters {
		files := effective.Of(cluster)
		for _, node := range cluster.Nodes {
			checkKindLabels(pass, files, node)
		}
	}
}

func older(version k8s.Version) bool { return version.Known() && version.Minor < refusedFrom }

func checkFlag(pass *rule.Pass, site *locate.ExtraArgs) {
	config := site.Config
	ownAPI := config.Bootstrap == nil && config.API != "" // kubeadm's: its alpha versions ended in 1.13, and v1beta1 came then
	if older(config.Version) || ownAPI && !config.Version.Known() && strings.HasPrefix(config.API, "v1alpha") {
		return
	}
	certain := config.Version.Known() || config.Source != locate.Pod && (!ownAPI || config.API != "v1beta1")
	for _, arg := range site.Args {
		if arg.Flag != effective.LabelsFlag || !arg.Literal() {
			continue
		}
		for _, part := range arg.Parts() {
			key, _, _ := strings.Cut(part.Text, "=")
			if key = strings.Trim(key, ` "'`); !k8s.KubeletMayLabel(key) {
				pass.Report(refusal(key, config.Source, certain, part.Node, part.Offset))
			}
		}
	}
}

func checkKindLabels(pass *rule.Pass, files *effective.Files, node *locate.KindNode) {
	for _, entry := range node.Node.Get("labels").Entries() {
		key := entry.Name()
		if entry.Key().Placeholder() || k8s.KubeletMayLabel(key) || older(node.Version) {
			continue
		}
		finding := refusal(key, locate.Kind, true, entry.Key(), 0)
		// kind passes the labels in the very flag that such a patch replaces, so the node may be healthy today.
		if files.Registration(node).Flag(effective.LabelsFlag) != nil {
			finding.Severity = rule.Warning
			finding.Message = fmt.Sprintf("A kubelet may not give itself the label %s, and exits on it unless your patch of %q replaces these labels. %s",
				args.Quote(key), effective.LabelsFlag, advice(key, locate.Kind))
		}
		pass.Report(finding)
	}
}

func refusal(key string, carrier locate.SourceKind, certain bool, at *tree.Node, offset int) rule.Finding {
	subject := "A kubelet"
	if !certain {
		subject = fmt.Sprintf("From 1.%d, a kubelet", refusedFrom)
	}
	return rule.Finding{
		Code: "restricted-label", Severity: rule.ErrorIf(certain), At: at, Offset: offset,
		Message: fmt.Sprintf("%s may not give itself the label %s and exits on it, so the node never joins. %s", subject, args.Quote(key), advice(key, carrier)),
	}
}
