package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s/schema"
)

// modules finds upstream's source with the go command.
type modules struct {
	versions map[string][]string // by module, oldest first
}

func newModules() *modules { return &modules{versions: map[string][]string{}} }

// forKubernetes returns the directory of a module's newest version for a Kubernetes release, or "" if it has none.
func (m *modules) forKubernetes(module string, minor int) (string, error) {
	prefix := fmt.Sprintf("v0.%d.", minor)
	switch module {
	case "sigs.k8s.io/kind":
		return m.download(module, schema.KindRelease)
	case "k8s.io/kubernetes":
		prefix = fmt.Sprintf("v1.%d.", minor)
	}
	if m.versions[module] == nil {
		var listed struct{ Versions []string }
		if err := goJSON(&listed, "list", "-m", "-json", "-versions", module); err != nil {
			return "", err
		}
		m.versions[module] = listed.Versions
	}
	for _, version := range slices.Backward(m.versions[module]) {
		if strings.HasPrefix(version, prefix) {
			return m.download(module, version)
		}
	}
	return "", nil
}

func (m *modules) download(module, version string) (string, error) {
	var downloaded struct{ Dir string }
	err := goJSON(&downloaded, "mod", "download", "-json", module+"@"+version)
	return downloaded.Dir, err
}

// goJSON runs the go command outside any module, so that it leaves go.mod and go.sum alone.
func goJSON[T any](into *T, arguments ...string) error {
	command := exec.Command("go", arguments...)
	command.Dir, command.Stderr = os.TempDir(), os.Stderr
	out, err := command.Output()
	if err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(arguments, " "), err, out)
	}
	return json.Unmarshal(out, into)
}
