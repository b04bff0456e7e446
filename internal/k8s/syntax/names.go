package syntax

import (
	"encoding/base64"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	lowercase    = "abcdefghijklmnopqrstuvwxyz" + digits
	alphanumeric = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hexadecimal  = digits + "abcdefABCDEF"
)

func only(text, allowed string) bool { return strings.Trim(text, allowed) == "" }

// spelled reports whether a text starts and ends with one of the edge characters, and has only inner ones between.
func spelled(text, edge, inner string) bool {
	return text != "" && only(text[:1], edge) && only(text[len(text)-1:], edge) && only(text, inner)
}

// The grammars of names are those of k8s.io/apimachinery, pkg/util/validation/validation.go.

func isSubdomain(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !spelled(label, lowercase, lowercase+"-") {
			return false
		}
	}
	return len(text) <= 253
}

func isLabelName(text string) bool {
	return len(text) <= 63 && spelled(text, alphanumeric, alphanumeric+"-_.")
}

// Subdomain is the grammar of RFC 1123 DNS names.
func Subdomain(text string) []Fault {
	if !isSubdomain(text) {
		return refuse(text, "is not a DNS name", `Use only lowercase letters, digits, "-" and ".", with a letter or digit at both ends of each part.`)
	}
	return nil
}

// DNSLabel is the grammar of RFC 1123 labels, such as the name of a volume.
func DNSLabel(text string) []Fault {
	if len(text) > 63 || !spelled(text, lowercase, lowercase+"-") {
		return refuse(text, "is not a DNS label", `Use at most 63 lowercase letters, digits and "-", with a letter or digit at both ends.`)
	}
	return nil
}

// SAN is the grammar of a certificate's alternative names in kubeadm.
func SAN(text string) []Fault {
	if !isSubdomain(strings.TrimPrefix(text, "*.")) && IP(text) != nil {
		return refuse(text, "is neither a DNS name nor an IP address", "Write one name or address in each item, without a scheme, a port or a mask.")
	}
	return nil
}

// LabelKey is the grammar of the keys of labels and taints.
func LabelKey(text string) []Fault {
	if prefix, name, found := strings.Cut(text, "/"); found && isSubdomain(prefix) && isLabelName(name) || isLabelName(text) {
		return nil
	}
	return refuse(text, "is not a valid key", `Use an optional DNS name and "/", and then at most 63 letters, digits, "-", "_" and ".", with a letter or digit at both ends.`)
}

// LabelValue is the grammar of the values of labels and taints.
func LabelValue(text string) []Fault {
	if text != "" && !isLabelName(text) {
		return refuse(text, "is not a valid value of a label or taint", `Use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at both ends.`)
	}
	return nil
}

// TaintEffect is the grammar of a taint's effect.
func TaintEffect(text string) []Fault {
	return OneOf("NoSchedule", "PreferNoSchedule", "NoExecute")(text)
}

// Taints is the grammar of the kubelet's register-with-taints (pkg/util/taints/taints.go).
func Taints(text string) []Fault {
	seen := map[[2]string]bool{}
	return Split(func(taint string) []Fault {
		spec, removal := strings.CutSuffix(taint, "-")
		pair, effect, found := strings.Cut(spec, ":")
		key, value, _ := strings.Cut(pair, "=")
		switch id := [2]string{key, effect}; {
		case !found && removal:
			return LabelKey(pair)
		case !found:
			return refuse(taint, "has no effect", "Write comma-separated taints such as dedicated=gpu:NoSchedule.")
		case seen[id] && !removal:
			return refuse(taint, "repeats a key and an effect", "Remove one of the two taints.")
		default:
			seen[id] = !removal
		}
		return slices.Concat(LabelKey(key), LabelValue(value), TaintEffect(effect))
	}).Or("")(text)
}

// AbsolutePath is the grammar of absolute paths, on Linux or on Windows.
func AbsolutePath(text string) []Fault {
	if !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, `\`) && (len(text) < 2 || text[1] != ':') {
		return refuse(text, "is not an absolute path", `Write one that starts with "/".`)
	}
	return nil
}

// CleanPath is the grammar of absolute paths in their shortest form.
func CleanPath(text string) []Fault {
	if strings.HasPrefix(text, "/") && path.Clean(text) != text {
		return refuse(text, "is not a normalized path", "Write "+strconv.Quote(path.Clean(text))+".")
	}
	return AbsolutePath(text)
}

// HostPath is the grammar of a hostPath volume (pkg/apis/core/validation/validation.go).
func HostPath(text string) []Fault {
	if slices.Contains(strings.Split(text, "/"), "..") {
		return refuse(text, `contains ".."`, "Write the path without it.")
	}
	return nil
}

// EnvName is the grammar of a container's environment variables, which takes more since RelaxedEnvironmentVariableValidation.
func EnvName(text string) []Fault {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '=' || r < ' ' || r > '~' }) {
		return refuse(text, "is not a variable's name", `Use printable ASCII characters other than "=".`)
	}
	return nil
}

// Token is the grammar of bootstrap tokens (k8s.io/cluster-bootstrap, token/util/helpers.go).
func Token(text string) []Fault {
	if id, secret, _ := strings.Cut(text, "."); len(id) != 6 || len(secret) != 16 || !only(id+secret, lowercase) {
		return []Fault{{Part: text, Secret: true, Problem: "is not a bootstrap token",
			Advice: "Write 6 lowercase letters or digits, a dot, and 16 more, as kubeadm token generate prints."}}
	}
	return nil
}

// TokenGroup is the grammar of a bootstrap token's groups.
func TokenGroup(text string) []Fault {
	name, found := strings.CutPrefix(text, "system:bootstrappers:")
	if !found || name == "" || !only(name, lowercase+":-") || !only(name[len(name)-1:], lowercase) {
		return refuse(text, "is not a group for bootstrap tokens", "Write a lowercase name that starts with system:bootstrappers:.")
	}
	return nil
}

// CertificateKey is the grammar of the key that encrypts kubeadm's uploaded certificates.
func CertificateKey(text string) []Fault {
	if len(text) != 64 || !only(text, hexadecimal) {
		return []Fault{{Part: text, Secret: true, Problem: "is not a 32-byte key",
			Advice: "Write 64 hexadecimal digits, as kubeadm certs certificate-key prints."}}
	}
	return nil
}

// CertificateHash is the grammar of caCertHashes (cmd/kubeadm/app/util/pubkeypin/pubkeypin.go).
func CertificateHash(text string) []Fault {
	if format, hash, _ := strings.Cut(text, ":"); !strings.EqualFold(format, "sha256") || len(hash) != 64 || !only(hash, hexadecimal) {
		return refuse(text, "is not the hash of a public key", "Write sha256: and 64 hexadecimal digits, as kubeadm token create --print-join-command prints.")
	}
	return nil
}

// EncryptionKey returns the grammar of a base64-encoded key of one of these lengths.
func EncryptionKey(lengths ...int) Grammar {
	return func(text string) []Fault {
		problem := "is not base64"
		if key, err := base64.StdEncoding.DecodeString(text); err == nil {
			if slices.Contains(lengths, len(key)) {
				return nil
			}
			problem = fmt.Sprintf("decodes to %d bytes", len(key))
		}
		return []Fault{{Part: text, Secret: true, Problem: problem, Advice: "Write a key of 32 bytes, as head -c 32 /dev/urandom | base64 prints."}}
	}
}

// Pattern returns the grammar of a regular expression, which is compiled when it is first needed.
func Pattern(expression, problem, advice string) Grammar {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + expression + ")$") })
	return Matching(func(text string) bool { return compiled().MatchString(text) }, problem, advice)
}

// ImageRepository returns the grammar of what precedes an image's name (github.com/distribution/reference, regexp.go).
func ImageRepository() Grammar {
	const (
		label     = `[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?`
		registry  = `(?:` + label + `(?:\.` + label + `)*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?`
		component = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
	)
	return Pattern(`(?:`+registry+`|`+component+`)(?:/`+component+`)*`, "is not an image repository",
		"Write a registry and an optional lowercase path, without a scheme, a tag or a final slash, such as registry.example.com/k8s.")
}

// KubernetesVersion returns the grammar of kubeadm's kubernetesVersion: a semantic version, or the label of one
// (cmd/kubeadm/app/util/version.go).
func KubernetesVersion() Grammar {
	const number = `(?:0|[1-9][0-9]*)`
	return Pattern(`(?:(?:release|ci|ci-cross)/)?(?:v?`+number+`\.`+number+`\.`+number+`(?:[-+][-\w.+]+)?|(?:k8s-)?[a-z]+(?:-[-\w.]+)?)`,
		"is not a Kubernetes version", "Write all three numbers, such as v1.34.3, or a label such as stable-1.34.")
}

// Origin is the grammar of cors-allowed-origins (k8s.io/apiserver, pkg/server/options/server_run_options.go).
func Origin(text string) []Fault {
	const advice = `Write a regular expression that pins both ends of the host, such as //example\.com(:|$).`
	if _, err := regexp.Compile(text); err != nil {
		return refuse(text, "is not a regular expression", advice)
	}
	if !strings.Contains(text, "^") && !strings.Contains(text, "//") || !strings.ContainsAny(text, "$:") {
		return []Fault{{Part: text, Problem: "does not pin the host", Advice: advice, From: 27}}
	}
	return nil
}
