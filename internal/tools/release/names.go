package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
)

// The cloud controllers' names are constants of k8s.io/cloud-provider, and these two servers are modules of their own.
// The two cipher suites are the former names that component-base/cli/flag/ciphersuites_flag.go adds to Go's.
var otherNames = map[syntax.Set][]string{
	syntax.Controllers:  {"cloud-node-lifecycle-controller", "node-route-controller", "service-lb-controller"},
	syntax.APIVersions:  {"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1", "apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1beta1"},
	syntax.CipherSuites: {"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305", "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305"},
}

// recordNames reads the admission plugins, controllers, API versions, cipher suites and policy options of a release.
func (t tables) recordNames(r release) error {
	module, err := r.module("kubernetes")
	if err != nil {
		return err
	}
	s := &searcher{module: module}
	sets := map[syntax.Set][]string{
		syntax.AdmissionPlugins: s.admissionPlugins(), syntax.Controllers: s.controllers(),
		syntax.APIVersions: s.apiVersions(), syntax.CipherSuites: cipherSuites(),
	}
	for set, manager := range map[syntax.Set]string{syntax.CPUOptions: "cpumanager", syntax.TopologyOptions: "topologymanager"} {
		file := "pkg/kubelet/cm/" + manager + "/policy_options.go"
		sets[set] = s.policyOptions(`(?:alpha|beta|stable)`, file)
		sets[syntax.AlphaOptions] = append(sets[syntax.AlphaOptions], s.policyOptions(`alpha`, file)...)
	}
	for set, names := range sets {
		sets[set] = slices.Concat(names, otherNames[set])
		for _, name := range sets[set] {
			t.names.ensure(string(set), name)
		}
	}
	for _, row := range t.names.rows {
		present := slices.Contains(sets[syntax.Set(row["set"])], row["name"])
		s.errs = append(s.errs, t.names.observe(t.observation(r), present, row["set"], row["name"]))
	}
	return errors.Join(s.errs...)
}

// searcher finds names in the text of k8s.io/kubernetes.
type searcher struct {
	module fs.FS
	errs   []error
}

// find returns the first group of each match in the files. No match at all is an error: the code has moved.
func (s *searcher) find(expression, files string) []string {
	var found []string
	names, _ := fs.Glob(s.module, files)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := fs.ReadFile(s.module, name)
		found, s.errs = append(found, groups(expression, string(text))...), append(s.errs, err)
	}
	if found == nil {
		s.errs = append(s.errs, fmt.Errorf("nothing in %s matches %s: find where that code is now, and update the generator", files, expression))
	}
	return found
}

func groups(expression string, texts ...string) []string {
	var found []string
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		found = append(found, match[1])
	}
	return found
}

func (s *searcher) admissionPlugins() []string {
	return s.find(`(?m)^\t\w+\.PluginName, +// (\w+)`, "pkg/kubeapiserver/options/plugins.go")
}

func (s *searcher) controllers() []string {
	return append(s.find(`(?m)^\t\w+ += "([a-z-]+)"`, "cmd/kube-controller-manager/names/controller_names.go"),
		groups(`"([^"]+)"`, s.find(`aliases: +\[\]string\{(.*)\}`, "cmd/kube-controller-manager/app/*.go")...)...)
}

// apiVersions returns the versions that the API server registers, which are more than it serves.
func (s *searcher) apiVersions() []string {
	var versions []string
	for _, path := range s.find(`"k8s.io/kubernetes/(pkg/apis/\w+)/install"`, "pkg/controlplane/import_known_versions.go") {
		group := strings.Join(s.find(`GroupName = "(.*)"`, path+"/register.go"), "")
		for _, version := range s.find(`"k8s.io/kubernetes/`+path+`/(v\w+)"`, path+"/install/install.go") {
			if group != "" {
				versions = append(versions, group+"/"+version)
			}
		}
	}
	return versions
}

// policyOptions returns the values of the constants that a file lists for these stages.
func (s *searcher) policyOptions(stages, file string) []string {
	var names []string
	for _, constant := range groups(`(?m)^\s*(\w+),`, s.find(stages+`Options += sets\.New[^(]*\(([^)]*)\)`, file)...) {
		names = append(names, s.find(`\b`+constant+` +(?:string +)?= "(.*)"`, file)...)
	}
	return names
}

func cipherSuites() []string {
	var names []string
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		names = append(names, suite.Name)
	}
	return names
}
