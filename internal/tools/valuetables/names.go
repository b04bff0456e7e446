package main

import (
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
)

// The cloud controllers' names are constants of k8s.io/cloud-provider, and these two servers are modules of their own.
var (
	cloudControllers = []string{"cloud-node-lifecycle-controller", "node-route-controller", "service-lb-controller"}
	otherAPIs        = []string{"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1", "apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1beta1"}
)

func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func admissionPlugins(dir string) []string {
	return captures(`(?m)^\t\w+\.PluginName, +// (\w+)`, captures(`(?s)var AllOrderedPlugins = (.*?)\n}`, source(dir, "pkg/kubeapiserver/options/plugins.go"))[0])
}

func controllers(dir string) []string {
	names := captures(`(?m)^\t\w+ += "([a-z-]+)"`, source(dir, "cmd/kube-controller-manager/names/controller_names.go"))
	for _, aliases := range captures(`aliases: +\[\]string\{(.*)\}`, source(dir, "cmd/kube-controller-manager/app/*.go")) {
		names = append(names, captures(`"([^"]+)"`, aliases)...)
	}
	return append(names, cloudControllers...)
}

// apiVersions returns the versions that the API server registers, which are more than it serves.
func apiVersions(dir string) []string {
	versions := otherAPIs
	for _, path := range captures(`"k8s.io/kubernetes/(pkg/apis/\w+)/install"`, source(dir, "pkg/controlplane/import_known_versions.go")) {
		group := captures(`GroupName = "(.*)"`, source(filepath.Join(dir, path), "register.go"))[0]
		for _, version := range captures(`"k8s.io/kubernetes/`+path+`/(v\w+)"`, source(filepath.Join(dir, path), "install/install.go")) {
			if group != "" {
				versions = append(versions, group+"/"+version)
			}
		}
	}
	return versions
}

func names(releases []release) []string {
	var rows []string
	for _, suite := range captures(`\b(TLS_\w+)`, help(k8s.APIServer)) {
		rows = append(rows, fmt.Sprintf("%s\t%s\t\t", syntax.CipherSuites, suite))
	}
	for set, read := range map[syntax.Set]func(string) []string{
		syntax.AdmissionPlugins: admissionPlugins, syntax.Controllers: controllers, syntax.APIVersions: apiVersions,
	} {
		first, last := map[string]int{}, map[string]int{}
		for _, r := range releases {
			found := read(r.dir)
			if len(found) < 30 {
				log.Fatalf("1.%d has only these of the set %q, so its source has changed shape: %s", r.minor, set, strings.Join(found, ", "))
			}
			for _, name := range found {
				if first[name] == 0 {
					first[name] = r.minor
				}
				last[name] = r.minor
			}
		}
		limit := func(minor int, end release) string {
			if minor == end.minor {
				return ""
			}
			return fmt.Sprintf("1.%d", minor)
		}
		for name := range first {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", set, name, limit(first[name], releases[0]), limit(last[name], releases[len(releases)-1])))
		}
	}
	return rows
}
