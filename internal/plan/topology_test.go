package plan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/plan"
)

func topologyFiles(t *testing.T) files {
	all := files{}
	for _, name := range []string{"cluster", "class", "templates", "machines"} {
		all[name+".yaml"] = mendtest.Read(t, "testdata", "topology", name+".yaml")
	}
	return all
}

func TestAClusterShowsTheRefusalOfWhatItUses(t *testing.T) {
	all := topologyFiles(t).with(files{"other.yaml": oldPlane})
	for script, want := range map[string]string{
		"edit 's/echo plane/echo edited/' templates.yaml": "KubeadmControlPlaneTemplate/plane refused templates.yaml",
		"edit s/general/other/ class.yaml":                "ClusterClass/base refused class.yaml",
	} {
		commit(t, all, script)
		assert.Equal(t, []string{want}, sinceHead(t, "cluster.yaml"))
		assert.Empty(t, sinceHead(t, "other.yaml"))
	}
}

func TestOneClusterBecomesSeveral(t *testing.T) {
	before := topologyFiles(t)
	scaled := strings.Replace(before["cluster.yaml"], "replicas: 2", "replicas: 4", 1)
	after := before.with(files{"cluster.yaml": "", "a/c.yaml": scaled, "b/c.yaml": before["cluster.yaml"]})
	assert.Equal(t, []string{"MachineDeployment/shop-web no-rollout new/a/c.yaml"}, outline(t, before, after))
}

// Each case replaces texts in the files of testdata/topology, given as FILE, OLD, NEW. An empty OLD removes the file.
func TestTopologies(t *testing.T) {
	base := topologyFiles(t)
	edit := func(t *testing.T, side files, edits []string) files {
		for i := 0; i < len(edits); i += 3 {
			name, text := edits[i]+".yaml", ""
			if edits[i+1] != "" {
				require.Contains(t, side[name], edits[i+1])
				text = strings.ReplaceAll(side[name], edits[i+1], edits[i+2])
			}
			side = side.with(files{name: text})
		}
		return side
	}
	const (
		plane, web, pool = "KubeadmControlPlane/shop ", "MachineDeployment/shop-web ", "MachinePool/shop-spot "
		rolls            = "replaces-machines"
	)
	external := []string{"class", "  patches:\n", "  patches:\n  - {name: hook, external: {generatePatchesExtension: x}}\n"}
	for name, c := range map[string]struct{ setup, edits, want []string }{
		"upgrade":       {nil, []string{"cluster", "v1.33.2", "v1.34.0"}, []string{plane + rolls, web + rolls, pool + "unknown"}},
		"downgrade":     {nil, []string{"cluster", "v1.33.2", "v1.33.1"}, []string{"Cluster/shop refused"}},
		"skipped minor": {nil, []string{"cluster", "v1.33.2", "v1.35.0"}, []string{"Cluster/shop refused"}},
		"chained upgrade": {
			[]string{"class", "  variables:", "  kubernetesVersions: [v1.33.2, v1.34.0, v1.35.0]\n  variables:"},
			[]string{"cluster", "v1.33.2", "v1.35.0"}, []string{plane + rolls, web + rolls, pool + "unknown"},
		},
		"replicas":                  {nil, []string{"cluster", "replicas: 2", "replicas: 4"}, []string{web + "no-rollout"}},
		"even replicas":             {nil, []string{"cluster", "replicas: 3", "replicas: 2"}, []string{plane + "refused"}},
		"failure domain":            {nil, []string{"cluster", "replicas: 2", "replicas: 2, failureDomain: b"}, []string{web + rolls}},
		"workers renamed":           {nil, []string{"cluster", "name: web", "name: www"}, []string{web + "deleted", "MachineDeployment/shop-www created"}},
		"Cluster deleted":           {nil, []string{"cluster", "", ""}, []string{plane + "deleted", web + "deleted", pool + "deleted"}},
		"bootstrap variable":        {nil, []string{"cluster", `value: "110"`, `value: "200"`}, []string{web + rolls}},
		"infrastructure variable":   {nil, []string{"cluster", "value: small", "value: large"}, []string{web + rolls}},
		"the same, template absent": {[]string{"machines", "", ""}, []string{"cluster", "value: small", "value: large"}, []string{web + rolls}},
		"undeclared variable":       {nil, []string{"cluster", "name: size", "name: colour"}, []string{"Cluster/shop refused"}},
		"worker template edited":    {nil, []string{"templates", "echo worker", "echo edited"}, []string{web + rolls, pool + "unknown"}},
		"OnDelete in the class": {
			[]string{"class", "- class: general\n", "- class: general\n      rollout: {strategy: {type: OnDelete}}\n"},
			[]string{"cluster", `value: "110"`, `value: "200"`}, []string{web + "new-machines-only"},
		},
		"templates renamed":             {nil, []string{"templates", "name: worker", "name: w2", "class", "name: worker}", "name: w2}", "machines", "name: machine", "name: m2", "class", "name: machine}", "name: m2}"}, nil},
		"absent template renamed":       {[]string{"machines", "", ""}, []string{"class", "name: machine}", "name: m2}"}, []string{plane + "unknown", web + "unknown"}},
		"control plane template edited": {nil, []string{"templates", "echo plane", "echo edited"}, []string{"KubeadmControlPlaneTemplate/plane refused"}},
		"control plane template replaced": {
			nil, []string{"templates", "echo plane", "echo edited", "templates", "name: plane", "name: p2", "class", "name: plane}", "name: p2}"}, []string{plane + rolls},
		},
		"worker class removed":    {nil, []string{"class", "general", "other"}, []string{"ClusterClass/base refused"}},
		"infrastructure kind":     {nil, []string{"class", "DockerClusterTemplate", "AWSClusterTemplate"}, []string{"ClusterClass/base refused"}},
		"invalid patch, no users": {[]string{"cluster", "", ""}, []string{"class", "op: add", "op: move"}, []string{"ClusterClass/base refused"}},
		"patch fails":             {nil, []string{"class", "spec/joinConfiguration", "spec/ntp/servers"}, []string{plane + "unknown", web + "unknown", pool + "unknown"}},
		"class absent":            {[]string{"class", "", ""}, []string{"cluster", "value: small", "value: large"}, []string{plane + "unknown", web + "unknown", pool + "unknown"}},
		"class absent, upgrade":   {[]string{"class", "", ""}, []string{"cluster", "v1.33.2", "v1.34.0"}, []string{plane + rolls, web + rolls, pool + "unknown"}},
		"external patch":          {external, []string{"cluster", "replicas: 2", "replicas: 4"}, []string{web + "unknown"}},
		"external patch, no edit": {external, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			before := edit(t, base, c.setup)
			var got []string
			for _, line := range outline(t, before, edit(t, before, c.edits)) {
				got = append(got, strings.Join(strings.Fields(line)[:2], " "))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestExcludedFilesAreReadForWhatUsesThem(t *testing.T) {
	all := topologyFiles(t)
	class := files{"x/class.yaml": all["class.yaml"], "x/templates.yaml": all["templates.yaml"], "x/machines.yaml": all["machines.yaml"]}
	used := class.with(files{"cluster.yaml": all["cluster.yaml"]})
	edited := strings.Replace(all["templates.yaml"], "echo worker", "echo edited", 1)
	refused := files{"x/templates.yaml": strings.Replace(all["templates.yaml"], "echo plane", "echo edited", 1)}
	rolls := []string{"MachineDeployment/shop-web replaces-machines new/cluster.yaml", "MachinePool/shop-spot unknown new/cluster.yaml"}
	for name, c := range map[string]change{
		"class":            {used, files{"x/templates.yaml": edited}, rolls},
		"built class":      {used.with(files{"x/kustomization.yaml": "resources: [class.yaml, templates.yaml]"}), files{"x/templates.yaml": edited}, rolls},
		"its own template": {used.with(files{"templates.yaml": all["templates.yaml"]}), files{"x/templates.yaml": edited}, rolls},
		"refusal":          {used, refused, []string{"KubeadmControlPlaneTemplate/plane refused new/x/templates.yaml"}},
		"refusal, Cluster in a base": {
			used.with(files{"prod/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../cluster.yaml]"}),
			refused.with(files{"cluster.yaml": all["cluster.yaml"] + "# edited"}), []string{"KubeadmControlPlaneTemplate/plane refused new/x/templates.yaml"},
		},
		"included first":   {class.with(all), refused, nil},
		"excluded Cluster": {class.with(files{"x/c.yaml": all["cluster.yaml"], "md.yaml": deployment("absent", 1)}), refused, nil},
		"broken file":      {used, files{"x/cp.yaml": oldPlane + " - ["}, nil},
		"bootstrap template": {
			files{"md.yaml": deployment("t", 1), "x/t.yaml": workerTemplate("t", "")}, files{"x/t.yaml": workerTemplate("t", "verbosity: 1")},
			[]string{"MachineDeployment/web new-machines-only new/md.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, c.before, c.before.with(c.changes))
			result, err := plan.Directories("old", "new", plan.Options{Exclude: func(path string) bool { return filepath.Base(filepath.Dir(path)) == "x" }})
			require.NoError(t, err)
			assert.Equal(t, c.want, lines(result))
		})
	}
}
