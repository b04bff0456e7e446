package rollout_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/plan"
)

const (
	planeFile = "clusters/base/control-plane.yaml"
	prodPlane = "KubeadmControlPlane/prod/shop"
)

// repository is a Git repository with examples/plan committed on the branch main.
type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	r := repository{t, rig.CopyOfExample(t, "plan")}
	r.must("git init -q -b main && git add -A && git commit -qm first")
	return r
}

// shell runs a script in the repository, with kubeadmend on PATH and without the user's Git configuration.
func (r repository) shell(script string, env ...string) rig.Result {
	r.Helper()
	bin := r.TempDir()
	require.NoError(r, os.Symlink(rig.Binary(r), filepath.Join(bin, "kubeadmend")))
	return rig.Command{Path: rig.Program(r, "bash"), Args: []string{"-e", "-c", script}, Dir: r.dir, Env: append(env,
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	)}.Run(r)
}

func (r repository) must(script string) string {
	r.Helper()
	result := r.shell(script)
	require.Zero(r, result.Code, "%s\n%s%s", script, result.Stdout, result.Stderr)
	return result.Stdout
}

// effects returns the effect on each resource in the JSON form of a plan.
func effects(t testing.TB, text string) map[string]string {
	t.Helper()
	var parsed struct{ Changes []plan.Entry }
	require.NoError(t, json.Unmarshal([]byte(text), &parsed), text)
	found := map[string]string{}
	for _, e := range parsed.Changes {
		found[e.Resource] = string(e.Effect)
	}
	return found
}

func TestBase(t *testing.T) {
	const edit, run = "sed -i s/30/60/ " + planeFile + "; ", "kubeadmend plan --format json --base "
	rolls := map[string]string{prodPlane: "replaces-machines"}
	for name, c := range map[string]struct {
		script string
		want   map[string]string
	}{
		"nothing changed":        {run + "HEAD", map[string]string{}},
		"unstaged":               {edit + run + "HEAD", rolls},
		"committed":              {edit + "git commit -qam second; " + run + "HEAD^", rolls},
		"tag":                    {"git tag -am one v1; " + edit + run + "v1", rolls},
		"from a subdirectory":    {edit + "cd clusters/prod; " + run + "HEAD", rolls},
		"the base names overlay": {edit + run + "HEAD " + planeFile, rolls},
		"outside the paths":      {edit + run + "HEAD tests", map[string]string{}},
		"linked working tree":    {"git worktree add -q ../linked; cd ../linked; " + edit + run + "main", rolls},
		"odd file name":          {"cp " + planeFile + ` $'a b\n"é.yaml'; git add -A; git commit -qm second; sed -i s/30/60/ a*.yaml; ` + run + "HEAD", map[string]string{"KubeadmControlPlane/shop": "replaces-machines"}},
		"untracked":              {"sed s/shop/new/ " + planeFile + " > new.yaml; " + run + "HEAD", map[string]string{"KubeadmControlPlane/new": "created"}},
		"ignored":                {"echo out.yaml > .gitignore; cp " + planeFile + " out.yaml; " + run + "HEAD", map[string]string{}},
		"deleted directory":      {"rm -r clusters; " + run + "HEAD clusters/prod", map[string]string{prodPlane: "deleted", "MachineDeployment/prod/shop-web": "deleted"}},
		"broken overlay":         {"rm " + planeFile + "; " + run + "HEAD", map[string]string{prodPlane: "unknown", "MachineDeployment/prod/shop-web": "unknown"}},
		"symbolic links": {
			"mv clusters/base shared; ln -s ../shared clusters/base; git add -A; git commit -qm second; " + edit + run + "HEAD", rolls,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, effects(t, newRepository(t).must(c.script))) })
	}
}

func TestBaseLeavesTheRepositoryAlone(t *testing.T) {
	r := newRepository(t)
	r.must("sed -i s/30/60/ " + planeFile + "; git add -A; sed -i s/60/90/ " + planeFile + "; touch clusters/base/workers.yaml")
	const snapshot = "find . -printf '%p %T@ %s\n' | sort"
	before := r.must(snapshot)
	assert.Contains(t, r.must("kubeadmend plan --base HEAD"), `"30" -> "90"`)
	assert.Equal(t, before, r.must(snapshot))
}

func TestBaseErrors(t *testing.T) {
	for script, want := range map[string]string{
		"kubeadmend plan --base nowhere":                             `no revision "nowhere"`,
		"kubeadmend plan --base=--all":                               `no revision "--all"`,
		"kubeadmend plan --base HEAD typo":                           "typo: no such file or directory",
		"rm -rf .git; kubeadmend plan --base HEAD":                   "needs a Git working tree",
		"k=$(command -v kubeadmend); PATH=/none $k plan --base HEAD": "needs the git program",
	} {
		result := newRepository(t).shell(script)
		assert.Equal(t, 2, result.Code, script)
		assert.Contains(t, result.Stderr, want)
		assert.Empty(t, result.Stdout)
	}
}

// The workflow's Plan step runs on a shallow clone of a merge commit, as GitHub's runner checks it out. Its actions do not run.
func TestTheWorkflowExample(t *testing.T) {
	r := newRepository(t)
	mendtest.Write(t, r.dir, ".kubeadmend.yaml", mendtest.Config("allowRollout: workers"))
	r.must(`git add -A; git commit -qm config; git switch -qc change; sed -i s/30/60/ ` + planeFile + `; git commit -qam change
		git switch -q main; git merge -q --no-ff change; git clone -q --depth 2 "file://$PWD" ../runner
		cd ../runner; git init -q .kubeadmend; cp -r clusters .kubeadmend`)
	r.dir = filepath.Join(r.dir, "..", "runner")
	steps := mendtest.Documents(t, mendtest.Read(t, r.dir, "workflow.yaml"))[0].Get("jobs", "plan", "steps").Items()
	step, summary := steps[len(steps)-1], filepath.Join(t.TempDir(), "summary.md")

	assert.Equal(t, 1, r.shell(step.Get("run").Text(), "GITHUB_STEP_SUMMARY="+summary).Code)
	assert.Contains(t, mendtest.Read(t, summary), "### `"+prodPlane+"` will replace machines")
	assert.Contains(t, mendtest.Read(t, summary), "**Plan: 1 to replace machines; allowRollout: workers forbids 1.**")

	_, flag, _ := strings.Cut(step.Get("env", "APPROVED").Text(), "&& '")
	flag, _, _ = strings.Cut(flag, "'")
	assert.Zero(t, r.shell(step.Get("run").Text(), "GITHUB_STEP_SUMMARY="+summary, "APPROVED="+flag).Code)
}
