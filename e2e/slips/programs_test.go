package slips_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/e2e/internal/capi"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// A program returns, for each file, why it refuses the file or ignores part of it, or "".
type program func(t *testing.T, texts []string) []string

// undecided is the answer for a file whose verdict depends on the machine or on the network.
const undecided = "undecided"

func fileName(i int) string { return fmt.Sprintf("%05d.yaml", i) }

func writeAll(t *testing.T, texts []string) string {
	t.Helper()
	folder := t.TempDir()
	for i, text := range texts {
		mendtest.Write(t, folder, fileName(i), text)
	}
	return folder
}

// confined runs a shell command on each file, which it finds in $1, and returns what it printed. The commands have no
// network but their own loopback, and empty folders where components write.
func confined(t *testing.T, texts []string, command string) []string {
	t.Helper()
	rig.Program(t, strings.Fields(command)[0])
	folder := writeAll(t, texts)
	script := `set -e; ip link set lo up; for d in /var/lib /var/log /run; do mount -t tmpfs none $d; done; ` +
		`ls | xargs -P "$0" -n 1 sh -c "timeout 120 $1 >\$1.log 2>&1 || true" sh`
	rig.Command{Path: rig.Program(t, "unshare"), Dir: folder, Args: []string{
		"--map-root-user", "--mount", "--net", "sh", "-c", script, fmt.Sprint(runtime.NumCPU()), command,
	}}.Output(t)
	logs := make([]string, len(texts))
	for i := range texts {
		logs[i] = mendtest.Read(t, folder, fileName(i)+".log")
	}
	return logs
}

var needsMachine = regexp.MustCompile(`unable to select an IP from default routes|no default routes found`)

func kubeadm(t *testing.T, texts []string) []string {
	answers := confined(t, texts, `kubeadm config validate --config "$1"`)
	for i, log := range answers {
		if strings.HasSuffix("\n"+log, "\nok\n") {
			answers[i] = ""
		} else if needsMachine.MatchString(log) {
			answers[i] = undecided
		}
	}
	return answers
}

// kubelet lets the kubelet load and validate its configuration. It then stops at a certificate that does not exist.
func kubelet(t *testing.T, texts []string) []string {
	answers := confined(t, texts, `kubelet --config "$1" --container-runtime-endpoint "unix://$PWD/none.sock" `+
		`--client-ca-file /run/none --tls-cert-file /run/none --tls-private-key-file /run/none`)
	for i, log := range answers {
		if strings.Contains(log, "unable to load client CA file") && !strings.Contains(log, "lenient decoding") {
			answers[i] = ""
		}
	}
	return answers
}

// kind runs kind's loader and validation. It then stops at a stand-in for docker that cannot create a network.
func kind(t *testing.T, texts []string) []string {
	bin := t.TempDir()
	script := "#!/bin/sh\ncase $1 in info) echo '{}';; ps|inspect) ;; *) exit 1;; esac\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "docker"), []byte(script), 0o755))
	path := os.Getenv("PATH")
	t.Setenv("PATH", bin)
	defer t.Setenv("PATH", path)
	answers := make([]string, len(texts))
	for i, text := range texts {
		err := cluster.NewProvider(cluster.ProviderWithDocker()).Create("", cluster.CreateWithRawConfig([]byte(text)), cluster.CreateWithRetain(true))
		require.Error(t, err)
		if !strings.Contains(err.Error(), "failed to ensure docker network") {
			answers[i] = err.Error()
		}
	}
	return answers
}

// applyDefaults gives an object the rollout strategy that the mutating webhook sets, before the server validates it.
func applyDefaults(plane *controlplanev1.KubeadmControlPlane, object *unstructured.Unstructured) error {
	if err := (&admission.KubeadmControlPlane{}).Default(context.Background(), plane); err != nil {
		return err
	}
	strategy := plane.Spec.Rollout.Strategy
	return errors.Join(
		unstructured.SetNestedField(object.Object, string(strategy.Type), "spec", "rollout", "strategy", "type"),
		unstructured.SetNestedField(object.Object, int64(strategy.RollingUpdate.MaxSurge.IntValue()), "spec", "rollout", "strategy", "rollingUpdate", "maxSurge"),
	)
}

// apiServer starts a server with Cluster API's CRDs. Its program creates each object in a dry run with strict
// validation, as kubectl does, and then decodes it, as Cluster API's webhooks must.
func apiServer(t *testing.T) program {
	log.SetLogger(logr.Discard())
	server := &envtest.Environment{
		UseExistingCluster: new(false), ErrorIfCRDPathMissing: true, CRDInstallOptions: envtest.CRDInstallOptions{MaxTime: time.Minute},
		ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	for _, provider := range []string{"bootstrap", "controlplane"} {
		server.CRDDirectoryPaths = append(server.CRDDirectoryPaths, filepath.Join(capi.ConfigDir(t, provider), "crd", "bases"))
	}
	server.ControlPlane.Etcd = &envtest.Etcd{Path: rig.Program(t, "etcd")}
	server.ControlPlane.KubectlPath = rig.Program(t, "kubectl")
	api := server.ControlPlane.GetAPIServer()
	api.Path = rig.Program(t, "kube-apiserver")
	api.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config, err := server.Start()
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	require.NoError(t, err)
	config.WarningHandler = rest.NoWarnings{} // that v1beta1 is deprecated
	c, err := client.New(config, client.Options{})
	require.NoError(t, err)
	upstream := capi.NewUpstream(t)

	create := func(text string) error {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
			return err
		}
		typed, undecodable := upstream.Decode(text)
		if plane, ok := typed.(*controlplanev1.KubeadmControlPlane); ok && undecodable == nil {
			if applyDefaults(plane, object) != nil { // a parent is null, which the helper cannot set a field in
				return errors.New(undecided)
			}
		}
		if err := c.Create(context.Background(), object, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
			return err
		}
		return undecodable
	}
	return func(_ *testing.T, texts []string) []string {
		answers := make([]string, len(texts))
		for i, text := range texts {
			if err := create(text); err != nil {
				answers[i] = err.Error()
			}
		}
		return answers
	}
}
