package versions

import (
	"fmt"
	"path"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// serverFiles has, for the kinds that gained API versions lately, the flag that names the file and the first minor
// version that reads each (k8s.io/apiserver, pkg/apis/apiserver/*/register.go).
var serverFiles = map[string]struct {
	flag  string
	first map[string]int
}{
	"AuthenticationConfiguration": {"authentication-config", map[string]int{"v1beta1": 30, "v1": 34}},
	"AuthorizationConfiguration":  {"authorization-config", map[string]int{"v1beta1": 30, "v1": 32}},
}

// checkServerFile finds a file whose API version the release's API server does not read yet.
func checkServerFile(pass *rule.Pass, document *locate.Document) {
	file, minor := serverFiles[document.Kind], document.Version.Minor
	first := file.first[document.API]
	if document.Group != "apiserver.config.k8s.io" || minor < k8s.FirstCovered || minor >= first {
		return
	}
	finding := rule.Finding{Code: "too-new-api", Severity: rule.Error, At: document.Root.Get("apiVersion")}
	if document.Source == locate.FileContent { // a class may write a file for each release, and choose by a patch
		reader := slices.IndexFunc(pass.Nodes, func(node *effective.Node) bool {
			return path.Base(node.Flag(k8s.APIServer, file.flag).Text()) == path.Base(document.FilePath)
		})
		if reader < 0 {
			return
		}
		finding.Unless = pass.Nodes[reader].Incomplete
	}
	older := "v1beta1"
	if minor < file.first[older] {
		older = "v1alpha1"
	}
	finding.Message = fmt.Sprintf("kube-apiserver reads %s of %s only from 1.%d, so 1.%d exits. Write %s.", document.API, document.Kind, first, minor, older)
	pass.Report(finding)
}
