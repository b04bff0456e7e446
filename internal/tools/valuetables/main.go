// Command valuetables writes the tables of internal/k8s/syntax. Run it in the root of the checkout, with the
// Kubernetes components of any covered release on PATH:
//
//	go run ./internal/tools/valuetables
//
// It reads flag types and cipher suites from those programs. From upstream's Go modules it reads the types of the
// flags that they lack, and the admission plugins, controllers and API versions of each release.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

const data = "internal/k8s/syntax/data"

// The modules to read, oldest first, with one for each minor version.
var (
	kubernetesVersions = []string{"v1.29.6", "v1.30.14", "v1.31.14", "v1.32.13", "v1.33.13", "v1.34.3", "v1.35.12", "v1.36.8", "v1.37.3", "v1.38.0-rc.0"}
	etcdVersions       = []string{"v3.5.21", "v3.6.5"}
)

// release is the source of one Kubernetes release.
type release struct {
	minor int
	dir   string
}

func main() {
	log.SetFlags(0)
	var releases []release
	for _, version := range kubernetesVersions {
		releases = append(releases, release{k8s.ParseVersion(version).Minor, download("k8s.io/kubernetes", version)})
	}
	var etcd []string
	for _, version := range etcdVersions {
		etcd = append(etcd, download("go.etcd.io/etcd/server/v3", version))
	}
	write("flag-types.tsv", "component\tflag\ttype", flagTypes(releases, etcd))
	write("names.tsv", "set\tname\tfirst_minor\tlast_minor", names(releases))
}

// download returns the directory of a module. The go command unpacks a module even if it then finds that the module
// needs a newer Go, so the directory decides whether that worked.
func download(module, version string) string {
	command := exec.Command("go", "mod", "download", "-json", module+"@"+version)
	command.Dir = os.TempDir()
	output, _ := command.Output()
	dir := filepath.Join(strings.TrimSpace(string(must(exec.Command("go", "env", "GOMODCACHE").Output()))), module+"@"+version)
	if _, err := os.Stat(dir); err != nil {
		var result struct{ Error string }
		_ = json.Unmarshal(output, &result)
		log.Fatalf("downloading %s@%s: %s", module, version, result.Error)
	}
	return dir
}

func write(name, header string, rows []string) {
	slices.Sort(rows)
	text := fmt.Sprintln(header) + strings.Join(slices.Compact(rows), "\n") + "\n"
	if err := os.WriteFile(filepath.Join(data, name), []byte(text), 0o644); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// source returns the text of the Go files that match the patterns, without tests.
func source(dir string, patterns ...string) string {
	var text strings.Builder
	for _, pattern := range patterns {
		for _, path := range must(filepath.Glob(filepath.Join(dir, pattern))) {
			if !strings.HasSuffix(path, "_test.go") {
				text.Write(must(os.ReadFile(path)))
			}
		}
	}
	return text.String()
}

func help(component k8s.Component) string {
	return string(must(exec.Command(string(component), "--help").CombinedOutput()))
}
