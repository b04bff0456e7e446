//go:build argocd

// These tests need the program in e2e/argocd, which takes minutes to build. "make e2e-argocd" runs them.

package hosts_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// installation is Argo CD's manifests with one of the Components applied.
type installation struct {
	pod        corev1.PodSpec
	configMaps map[string]map[string]string
}

func install(t *testing.T, component string) installation {
	t.Helper()
	module := host(t, "go", "list", "-C", filepath.Join(rig.Root(), "e2e", "argocd"), "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3")
	dir := write(t, rig.CopyOfExample(t, "argocd"), map[string]string{
		"argocd/manifests.yaml":     mendtest.Read(t, strings.TrimSpace(module.Output(t)), "manifests", "namespace-install.yaml"),
		"argocd/kustomization.yaml": "namespace: argocd\nresources: [manifests.yaml]\ncomponents: [../" + component + "]\n",
	})
	installed := installation{configMaps: map[string]map[string]string{}}
	for document := range strings.SplitSeq(host(t, "kustomize", "build", filepath.Join(dir, "argocd")).Output(t), "\n---\n") {
		var object metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		switch {
		case object.Kind == "Deployment" && object.Name == "argocd-repo-server":
			var deployment appsv1.Deployment
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &deployment))
			installed.pod = deployment.Spec.Template.Spec
		case object.Kind == "ConfigMap":
			var configMap corev1.ConfigMap
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &configMap))
			installed.configMaps[configMap.Name] = configMap.Data
		}
	}
	return installed
}

func only[T any](t *testing.T, items []T, wanted func(T) bool) T {
	t.Helper()
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
	require.Len(t, items, 1)
	return items[0]
}

func (i installation) container(t *testing.T, name string) corev1.Container {
	t.Helper()
	return only(t, i.pod.Containers, func(c corev1.Container) bool { return c.Name == name })
}

// mounted returns the volume that a container has at a path, and the file of it.
func (i installation) mounted(t *testing.T, container, at string) (corev1.Volume, string) {
	t.Helper()
	mount := only(t, i.container(t, container).VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == at })
	return only(t, i.pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name }), mount.SubPath
}

// start runs the init container as the kubelet would, and returns a PATH with what a container then has in /usr/local/bin.
func (i installation) start(t *testing.T, e engine, container string) string {
	t.Helper()
	first := only(t, i.pod.InitContainers, func(c corev1.Container) bool { return c.Image == image })
	emptyDir := t.TempDir()
	require.NoError(t, os.Chmod(emptyDir, 0o777))
	volume, file := i.mounted(t, container, "/usr/local/bin/kubeadmend")
	mount := only(t, first.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name })
	e.docker(append([]string{
		"run", "--rm", "--network=none", "--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges",
		fmt.Sprint("--user=", *first.SecurityContext.RunAsUser), "--volume=" + emptyDir + ":" + mount.MountPath, first.Image,
	}, first.Args...)...).Output(t)

	bin := t.TempDir()
	require.NoError(t, os.Rename(filepath.Join(emptyDir, file), filepath.Join(bin, "kubeadmend")))
	return pathWith(bin)
}

// generate returns the command by which the repo server generates an Application's manifests from a directory.
func generate(t *testing.T, application, dir string, env []string, flags ...string) rig.Command {
	t.Helper()
	application = strings.Replace(application, "path: clusters/prod", "path: "+filepath.Base(dir), 1)
	file := mendtest.Write(t, t.TempDir(), "application.yaml", application)
	return rig.Command{Path: rig.Program(t, "argocd-parts"), Args: append([]string{"generate", file, filepath.Dir(dir)}, flags...), Env: env}
}

// app returns a new repository's only directory, with a kustomization.
func app(t *testing.T, kustomization string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"kustomization.yaml": kustomization})
}

func TestArgoCD(t *testing.T) {
	e := newEngine(t)
	e.makeImage(t, "")
	t.Run("build options", func(t *testing.T) { testBuildOptions(t, e) })
	t.Run("sidecar", func(t *testing.T) { testSidecar(t, e) })
}

func testBuildOptions(t *testing.T, e engine) {
	installed := install(t, "build-options")
	env := []string{installed.start(t, e, "argocd-repo-server")}
	options := "--build-options=" + installed.configMaps["argocd-cm"]["kustomize.buildOptions"]
	application := strings.Replace(mendtest.Read(t, example("argocd/application.yaml")), "    plugin: # only for the sidecar\n      name: kubeadmend\n", "", 1)
	dir := rig.CopyOfExample(t, "kustomize")

	assert.YAMLEq(t, mendtest.Read(t, dir, "expected.yaml"), generate(t, application, filepath.Join(dir, "exec"), env, options).Output(t))
	assert.NotZero(t, generate(t, application, filepath.Join(dir, "exec"), env).Run(t).Code, "the options are needed")
	checked := generate(t, application, filepath.Join(dir, "check"), env, options).Run(t)
	assert.NotZero(t, checked.Code)
	assert.Contains(t, checked.Stderr, "args-dedupe/repeated-flag")
}

// servePlugin starts Argo CD's plugin server, and returns the setting by which a repo server finds its socket.
func servePlugin(t *testing.T, plugin, pathSetting string) string {
	t.Helper()
	sockets, err := os.MkdirTemp("", "cmp") // a socket's path must be shorter than t.TempDir's
	require.NoError(t, err)
	setting := "ARGOCD_PLUGINSOCKFILEPATH=" + sockets
	config := write(t, t.TempDir(), map[string]string{"plugin.yaml": plugin})
	server := exec.CommandContext(t.Context(), rig.Program(t, "argocd-parts"), "argocd-cmp-server", "--config-dir-path", config)
	server.Env = append(os.Environ(), setting, pathSetting, "ARGOCD_CMP_WORKDIR="+t.TempDir())
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		assert.ErrorContains(t, server.Wait(), "killed", "the server must last until the test ends it")
		require.NoError(t, os.RemoveAll(sockets))
	})
	require.Eventually(t, func() bool {
		found, _ := os.ReadDir(sockets)
		return len(found) > 0
	}, time.Minute, 100*time.Millisecond)
	return setting
}

func testSidecar(t *testing.T, e engine) {
	installed := install(t, "sidecar")
	repoServer, sidecar := installed.pod.Containers[0], installed.container(t, "kubeadmend")
	assert.Equal(t, "argocd-repo-server", repoServer.Name)
	assert.Equal(t, repoServer.Image, sidecar.Image)
	files, _ := installed.mounted(t, sidecar.Name, path.Dir(sidecar.Command[0]))
	assert.Equal(t, "var-files", files.Name, "Argo CD puts its plugin server there")
	const sockets = "/home/argocd/cmp-server/plugins"
	listens, _ := installed.mounted(t, sidecar.Name, sockets)
	dials, _ := installed.mounted(t, repoServer.Name, sockets)
	assert.Equal(t, dials, listens)

	volume, key := installed.mounted(t, sidecar.Name, "/home/argocd/cmp-server/config/plugin.yaml")
	env := []string{servePlugin(t, installed.configMaps[volume.ConfigMap.Name][key], installed.start(t, e, sidecar.Name))}
	build := func(dir string) rig.Command {
		return generate(t, mendtest.Read(t, example("argocd/application.yaml")), dir, env)
	}

	assert.YAMLEq(t, mendtest.Read(t, example("kustomize/expected.yaml")), build(example("kustomize/base")).Output(t))

	configured := filepath.Join(rig.CopyOfExample(t, "ssa-safe-list"), "input")
	write(t, configured, map[string]string{"mend.yaml": mendtest.Read(t, example("ssa-safe-list/mend.yaml"))})
	assert.YAMLEq(t, mendtest.Read(t, example("ssa-safe-list/expected.yaml")), build(configured).Output(t))

	chart := app(t, "helmCharts: [{name: workers, releaseName: prod}]\n")
	require.NoError(t, os.CopyFS(filepath.Join(chart, "charts", "workers"), os.DirFS(example("helm/chart"))))
	assert.YAMLEq(t, repairedChart, build(chart).Output(t))

	failed := build(app(t, "resources: [absent.yaml]\n")).Run(t)
	assert.NotZero(t, failed.Code, "empty output with status 0 would prune the application")
	assert.Contains(t, failed.Stderr, "absent.yaml")
}
