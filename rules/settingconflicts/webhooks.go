package settingconflicts

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// refuse reports a setting that a webhook refuses, if it is written and has no placeholder.
func refuse(pass *rule.Pass, at *tree.Node, what string) {
	if effective.Written(at).Known() {
		pass.Report(rule.Finding{Code: "refused-by-webhook", Severity: rule.Error, At: at, Message: "Cluster API's webhook refuses " + what})
	}
}

// checkWebhooks follows what Cluster API v1.14 checks when an object is created. Most of that is about two settings
// together, which a template's conditions may keep apart.
func checkWebhooks(pass *rule.Pass, config *locate.Config) {
	if config.Source != locate.ClusterAPI || locate.Conditional(config.Object.Written()) {
		return
	}
	checkSpec(pass, config)
	if config.Role == locate.ControlPlane && config.Kind != locate.KubeadmConfig {
		checkControlPlane(pass, config)
	}
}

// notWithIgnition lists, by the list that contains them, the fields that Ignition cannot have, and the values that it can.
var notWithIgnition = []struct{ list, field, allowed string }{
	{"users", "inactive", "false"},
	{"files", "encoding", "base64"},
	{"diskSetup.partitions", "tableType", "gpt"},
	{"diskSetup.filesystems", "replaceFS", ""},
	{"diskSetup.filesystems", "partition", ""},
}

// checkSpec follows Validate in bootstrap/kubeadm/webhooks/admission/kubeadmconfig.go.
func checkSpec(pass *rule.Pass, config *locate.Config) {
	spec, paths := config.Bootstrap.Spec, map[string]bool{}
	for _, file := range config.Bootstrap.Files {
		if file.Node.Get("content").Text() != "" && file.Node.Get("contentFrom").Entries() != nil {
			refuse(pass, file.Node.Get("contentFrom"), "a file with both content and contentFrom. Keep one of the two.")
		}
		if paths[file.Path] && file.Path != "" {
			refuse(pass, file.Node.Get("path"), "two files with one path. Merge them into one entry.")
		}
		paths[file.Path] = true
	}
	for _, user := range spec.Get("users").Items() {
		if user.Get("passwd").Text() != "" && user.Get("passwdFrom").Entries() != nil {
			refuse(pass, user.Get("passwdFrom"), "a user with both passwd and passwdFrom. Keep one of the two.")
		}
	}
	if user := config.Join.Get("discovery", "file", "kubeConfig", "user"); len(user.Get("authProvider").Entries()) > 0 {
		refuse(pass, user.Get("exec"), "a user with both authProvider and exec. Keep one of the two.")
	}
	if format := spec.Get("format"); !config.Bootstrap.Ignition {
		if len(spec.Get("ignition").Entries()) > 0 && !format.Placeholder() && (format != nil || !config.Partial) {
			refuse(pass, spec.Get("ignition"), `"ignition" unless the format is ignition. Set "format: ignition".`)
		}
		return
	}
	if len(spec.Get("bootCommands").Items()) > 0 {
		refuse(pass, spec.Get("bootCommands"), "bootCommands under Ignition. Use preKubeadmCommands, or a unit in the additional config.")
	}
	for _, entry := range notWithIgnition {
		for _, item := range spec.Get(strings.Split(entry.list, ".")...).Items() {
			if field := item.Get(entry.field); field.Text() != "" && field.Text() != entry.allowed && (field.Type() != tree.Bool || field.True()) {
				refuse(pass, field, "this value of "+entry.field+" under Ignition. Remove the field.")
			}
		}
	}
}

var (
	semanticVersion = regexp.MustCompile(`^v?(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}([-+].+)?$`) // the webhook adds a missing v
	coreDNSTag      = regexp.MustCompile(`^v?\d+(\.\d+)?$|^v?\d+\.\d+\.\d+`)             // util/version/version.go
)

// checkControlPlane follows controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go.
func checkControlPlane(pass *rule.Pass, config *locate.Config) {
	spec, cluster := config.Bootstrap.Spec.Parent(), config.Cluster
	if config.Kind == locate.KubeadmControlPlane {
		spec = config.Object.Get("spec")
	}
	external := cluster.Get("etcd", "external")
	replicas, err := strconv.Atoi(spec.Get("replicas").Text())
	switch {
	case err != nil || config.InClass && replicas <= 0: // the Cluster's own webhook has the say on that
	case replicas <= 0:
		refuse(pass, spec.Get("replicas"), "a control plane with fewer than one replica.")
	case replicas%2 == 0 && external.Unset() && !config.Partial:
		refuse(pass, spec.Get("replicas"), "an even number of replicas unless etcd is external. Use 1, 3 or 5.")
	}
	if version := spec.Get("version"); version.Type() == tree.String && !semanticVersion.MatchString(version.Text()) && !effective.FillIn(version.Text()).Likely &&
		strings.ContainsAny(version.Text(), "0123456789") && !config.InClass {
		refuse(pass, version, "a version that is not a whole semantic version. Write it as v1.34.3.")
	}
	surge := cmp.Or(spec.Get("rollout", "strategy"), spec.Get("rolloutStrategy")).Get("rollingUpdate", "maxSurge")
	if number, surgeErr := strconv.Atoi(surge.Text()); surgeErr == nil && (number < 0 || number > 1) {
		refuse(pass, surge, "a maxSurge other than 0 or 1.")
	} else if surgeErr == nil && number == 0 && err == nil && replicas < 3 {
		refuse(pass, surge, "a maxSurge of 0 with fewer than three replicas.")
	}
	naming := cmp.Or(spec.Get("machineNaming"), spec.Get("machineNamingStrategy")).Get("template")
	if text := naming.Text(); text != "" && !strings.Contains(text, "{{ .random }}") && !strings.Contains(text, "$") && !strings.Contains(text, "`") {
		pass.Report(rule.Finding{Code: "refused-by-webhook", Severity: rule.Error, At: naming,
			Message: "Cluster API's webhook refuses a naming template that lacks {{ .random }}, written exactly so."})
	}
	if len(external.Entries()) > 0 && len(cluster.Get("etcd", "local").Entries()) > 0 {
		refuse(pass, external, "both local and external etcd. Keep one of the two.")
	}
	if tag := cluster.Get("dns", "imageTag"); tag.Text() != "" && !coreDNSTag.MatchString(tag.Text()) && effective.FillIn(tag.Text()).Cause == "" {
		refuse(pass, tag, "a CoreDNS tag that is not a version, such as v1.12.1.")
	}
	checkPeriods(pass, config, spec)
}

// defaultCAValidityDays is ten years (util/secret/consts.go).
const defaultCAValidityDays = 3650

func checkPeriods(pass *rule.Pass, config *locate.Config, spec *tree.Node) {
	number := func(node *tree.Node) int {
		value, _ := strconv.Atoi(node.Text())
		return value
	}
	validity, ca := config.Cluster.Get("certificateValidityPeriodDays"), config.Cluster.Get("caCertificateValidityPeriodDays")
	if !ca.Placeholder() && number(validity) > cmp.Or(number(ca), defaultCAValidityDays) {
		refuse(pass, validity, "certificates that are valid for longer than their CA. Lower this, or raise caCertificateValidityPeriodDays.")
	}
	expiry := cmp.Or(spec.Get("rollout", "before"), spec.Get("rolloutBefore")).Get("certificatesExpiryDays")
	if number(validity) > 0 && number(expiry) >= number(validity) {
		refuse(pass, expiry, "a certificatesExpiryDays that is not below certificateValidityPeriodDays.")
	}
	const timeout = "controlPlaneComponentHealthCheckSeconds"
	init, join := config.Init.Get("timeouts", timeout), config.Join.Get("timeouts", timeout)
	if init.Text() != join.Text() && !init.Placeholder() && !join.Placeholder() && !config.Partial {
		refuse(pass, cmp.Or(join, init), "a "+timeout+" that differs between initConfiguration and joinConfiguration. Set both alike.")
	}
}
