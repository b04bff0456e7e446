// Package values_test gives the real programs the values that config-values, networks and setting-conflicts report,
// and their corrections.
package values_test

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/kubeadmend/kubeadmend/e2e/internal/kindrig"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

func TestMain(m *testing.M) { kindrig.Main(m) }

// answer is what a program made of a setting.
type answer struct {
	accepted bool
	log      string
}

// A program has a network of its own, which leads nowhere, and empty folders where components write.
const confinement = `set -e; ip link set lo up; ip address add 192.0.2.1/24 dev lo; ip -6 address add 2001:db8::1/64 dev lo || true
ip route add default via 192.0.2.1 dev lo
for d in /var/lib /var/log /run; do mount -t tmpfs none $d; done; mkdir ` + readOnlyFolder + `; mount -t tmpfs -o ro none ` + readOnlyFolder + `
[ ! -f kubeconfig ] || cp kubeconfig /run; exec "$@"`

const readOnlyFolder = "/run/read-only"

const kubeconfig = `{"apiVersion": "v1", "kind": "Config", "current-context": "a", "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}}],
"users": [{"name": "a", "user": {"token": "a"}}], "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}]}`

// start runs a program in dir until it ends or logs a line that matches passed, which shows that it took its settings.
func start(t *testing.T, dir, passed string, argv ...string) answer {
	t.Helper()
	mendtest.Write(t, dir, "kubeconfig", kubeconfig)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, rig.Program(t, "unshare"), slices.Concat(
		[]string{"--map-root-user", "--mount", "--net", "sh", "-c", confinement, "sh", rig.Program(t, argv[0])}, argv[1:])...)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH") + ":" + filepath.Dir(rig.Program(t, "ip")), "KUBEADM_INIT_DRYRUN_DIR=" + dir, "KUBEADM_JOIN_DRYRUN_DIR=" + dir}
	output, err := command.StderrPipe()
	require.NoError(t, err)
	command.Stdout = command.Stderr
	require.NoError(t, command.Start())
	var result answer
	pattern, lines := regexp.MustCompile(passed), bufio.NewReader(output)
	for err == nil && !result.accepted {
		var line string
		line, err = lines.ReadString('\n')
		if !strings.HasPrefix(line, "  ") { // the usage text
			result.accepted = pattern.MatchString(line)
			result.log += line
		}
	}
	require.NoError(t, ctx.Err(), "%s neither ended nor got far enough:\n%s", argv[0], result.log)
	cancel()
	_ = command.Wait()
	return result
}

// emptyRuntime serves a container runtime that answers every call with an empty message, and returns its endpoint.
// A kubelet reads all its settings before it finds that such a runtime has no version.
func emptyRuntime(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "cri") // short enough for a socket
	require.NoError(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "cri.sock"))
	require.NoError(t, err)
	server := &http.Server{Protocols: new(http.Protocols), Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		_, _ = w.Write(make([]byte, 5))
		w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	})}
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		_ = os.RemoveAll(dir)
	})
	return "unix://" + listener.Addr().String()
}

// kubelet runs the kubelet with its arguments split and unquoted, as systemd passes them from kubeadm-flags.env.
func kubelet(t *testing.T, config string, flags ...string) answer {
	t.Helper()
	dir := t.TempDir()
	argv := []string{"kubelet", "--config", mendtest.Write(t, dir, "config.yaml", config), "--container-runtime-endpoint", emptyRuntime(t),
		"--kubeconfig=kubeconfig", "--fail-swap-on=false", "--address=127.0.0.1", "--feature-gates=KubeletInUserNamespace=true"}
	for _, word := range regexp.MustCompile(`(?:[^ "]|"[^"]*")+`).FindAllString(strings.Join(flags, " "), -1) {
		argv = append(argv, strings.ReplaceAll(word, `"`, ""))
	}
	return start(t, dir, `Get runtime version failed`, argv...)
}

// apiServerFiles are valid files for the flags that name one.
var apiServerFiles = map[string]string{
	"abac.jsonl": `{"apiVersion": "abac.authorization.kubernetes.io/v1beta1", "kind": "Policy", "spec": {"user": "a"}}`,
	"authentication.yaml": `apiVersion: apiserver.config.k8s.io/v1
kind: AuthenticationConfiguration`,
	"authorization.yaml": `apiVersion: apiserver.config.k8s.io/v1
kind: AuthorizationConfiguration
authorizers: [{type: RBAC, name: rbac}]`,
	"encryption.yaml": `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{identity: {}}]}]`,
	"admission.yaml": `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins: [
  {name: ImagePolicyWebhook, configuration: {imagePolicy: {kubeConfigFile: kubeconfig}}},
  {name: EventRateLimit, configuration: {apiVersion: eventratelimit.admission.k8s.io/v1alpha1, kind: Configuration, limits: [{type: Server, qps: 1, burst: 1}]}}]`,
}

func apiServer(t *testing.T, flags ...string) answer {
	t.Helper()
	keys, dir := certificates(t), t.TempDir()
	for name, text := range apiServerFiles {
		mendtest.Write(t, dir, name, text)
	}
	mendtest.Write(t, dir, "signing.key", string(generated()[1]))
	passed := `Using reconciler`
	if strings.Contains(strings.Join(flags, " "), "--peer-") { // it then needs etcd sooner
		passed = `Golang settings`
	}
	return start(t, dir, passed, append([]string{
		"kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--advertise-address=192.0.2.1", "--bind-address=127.0.0.1",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=" + keys.key, "--service-account-signing-key-file=" + keys.key,
		"--tls-cert-file=" + keys.cert, "--tls-private-key-file=" + keys.key, "--service-cluster-ip-range=10.96.0.0/12",
	}, flags...)...)
}

// controller runs the controller manager or the scheduler until it needs an API server.
func controller(t *testing.T, name string, flags ...string) answer {
	t.Helper()
	keys := certificates(t)
	passed := `ttempting to acquire|apiserver being healthy`
	if name == "kube-scheduler" { // it sets up its server last, and then asks for the first list
		passed = `Serving securely|127\.0\.0\.1:1/api`
	}
	return start(t, t.TempDir(), passed, append([]string{
		name, "--kubeconfig=kubeconfig", "--bind-address=127.0.0.1", "--tls-cert-file=" + keys.cert, "--tls-private-key-file=" + keys.key,
	}, flags...)...)
}

type keyPair struct{ cert, key string }

var generated = sync.OnceValue(func() [2][]byte {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	if err != nil {
		panic(err)
	}
	return [2][]byte{certificate, key}
})

// certificates spares each program the time to make its own.
func certificates(t *testing.T) keyPair {
	t.Helper()
	dir := t.TempDir()
	return keyPair{mendtest.Write(t, dir, "tls.crt", string(generated()[0])), mendtest.Write(t, dir, "tls.key", string(generated()[1]))}
}

// kubeadm runs a command of kubeadm on a file, and also returns the folder to which a dry run writes.
func kubeadm(t *testing.T, file, passed string, command ...string) (answer, string) {
	t.Helper()
	dir := t.TempDir()
	return start(t, dir, passed, slices.Concat([]string{"kubeadm"}, command, []string{"--config", mendtest.Write(t, dir, "kubeadm.yaml", file)})...), dir
}
