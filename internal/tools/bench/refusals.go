package main

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"
)

const (
	clusterConfiguration = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	ignitionTemplate     = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfigTemplate\nmetadata:\n  name: pool\n" +
		"spec:\n  template:\n    spec:\n      format: ignition\n      preKubeadmCommands:\n"
)

// copies yields a head, and then a part n times.
func copies(head, part string, n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, more := 0, yield(head); more && i < n; i++ {
			more = yield(part)
		}
	}
}

func aliasBomb() string {
	text := clusterConfiguration + "a0: &a0 [x]\n"
	for i := range 30 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func stringsInStrings(depth int) string {
	text := clusterConfiguration
	for range depth {
		text = "apiVersion: v1\nkind: ConfigMap\ndata:\n  a.yaml: |\n    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
	}
	return text
}

// refusals measures how input past each limit is refused, with 2 GB of address space.
func (b *bench) refusals() error {
	fmt.Print("\n| past the limit on | refused in |\n|---|---|\n")
	numbers := "---\n" + clusterConfiguration + "apiServer:\n  extraArgs:\n" + strings.Repeat("  - name: a\n", 1000)
	for _, input := range []struct {
		title string
		parts iter.Seq[string]
	}{
		{"input size", copies(clusterConfiguration, "# "+strings.Repeat("a", 1<<10)+"\n", 200<<10)},
		{"documents", copies(clusterConfiguration, "---\na: 1\n", 2_000_000)},
		{"nodes", copies(clusterConfiguration+"a:\n", "- 0\n", 5_000_000)},
		{"YAML nesting", copies(clusterConfiguration+"a: ", "[", 1_000_000)},
		{"alias growth", copies(aliasBomb(), "", 0)},
		{"YAML in strings", copies(stringsInStrings(100), "", 0)},
		{"shell nesting", copies(ignitionTemplate+"      - cat /run/kubeadm/kubeadm.yaml ", "$(", 100_000)},
		{"findings", copies("", numbers, 1000)},
	} {
		path := filepath.Join(b.folder, "refused.yaml")
		if err := writeFile(path, input.parts); err != nil {
			return err
		}
		costs, err := measure(b.runs, job{argv: []string{"sh", "-c", `ulimit -v 2097152 && exec "$0"`, b.binary}, stdin: path, status: 2, says: "limit"})
		if err != nil {
			return fmt.Errorf("%s: %w", input.title, err)
		}
		fmt.Printf("| %s | %s |\n", input.title, costs[0])
	}
	return nil
}
