package settingconflicts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// conflict is one fact about the settings of one component.
type conflict struct {
	// when lists conditions that are all met if the fault is there: see component.test. The finding is at the first.
	when string
	// first and last bound the minor versions, unless 0.
	first, last int
	// problem is what the component does, with its name before it; then what to do.
	problem string
	// harmless is set if the component still starts.
	harmless bool
	code     string // unless it follows from the conditions
}

var conflicts = map[k8s.Component][]conflict{
	k8s.APIServer: {
		// pkg/kubeapiserver/options/authentication.go
		{when: "oidc-* !authentication-config !oidc-issuer-url", first: 29, problem: "exits on an oidc flag without oidc-issuer-url. Set both that and oidc-client-id."},
		{when: "oidc-issuer-url !authentication-config !oidc-client-id", first: 29, problem: "exits on oidc-issuer-url without oidc-client-id. Set both."},
		{when: "oidc-* authentication-config", problem: "exits on an oidc flag beside authentication-config. Move the issuer into that file."},
		// pkg/kubeapiserver/options/authorization.go
		{when: "authorization-mode authorization-config", problem: "exits on authorization-mode beside authorization-config. List the authorizers in that file only."},
		{when: "authorization-webhook-* authorization-config", problem: "exits on an authorization-webhook flag beside authorization-config. Set the webhook in that file only."},
		{when: "authorization-mode=Webhook !authorization-config !authorization-webhook-config-file", problem: "exits on the mode Webhook without authorization-webhook-config-file. Set that too."},
		{when: "authorization-webhook-config-file !authorization-config !authorization-mode=Webhook", problem: "exits on authorization-webhook-config-file without the mode Webhook. Set authorization-mode to Node,RBAC,Webhook."},
		{when: "authorization-mode=ABAC !authorization-config !authorization-policy-file", problem: "exits on the mode ABAC without authorization-policy-file. Set that too."},
		{when: "authorization-policy-file !authorization-config !authorization-mode=ABAC", problem: "exits on authorization-policy-file without the mode ABAC. Add it to authorization-mode."},
		// pkg/kubeapiserver/options/admission.go, and the two plugins
		{when: "admission-control kubeadm", first: 11, problem: "exits on admission-control beside enable-admission-plugins, which kubeadm sets. Use enable-admission-plugins alone."},
		{when: "disable-admission-plugins=NodeRestriction kubeadm !given:enable-admission-plugins", problem: "exits when NodeRestriction is disabled, since kubeadm enables it. Set enable-admission-plugins too, without it."},
		{when: "enable-admission-plugins=ImagePolicyWebhook !admission-control-config-file", problem: "exits on ImagePolicyWebhook without its configuration. Set admission-control-config-file."},
		{when: "enable-admission-plugins=EventRateLimit !admission-control-config-file", problem: "exits on EventRateLimit without its configuration. Set admission-control-config-file."},
		// k8s.io/apiserver, pkg/server/options/etcd.go and audit.go
		{when: "encryption-provider-config-automatic-reload=true !encryption-provider-config", problem: "exits on this flag without encryption-provider-config. Set that too."},
		{when: "audit-log-path !audit-policy-file", harmless: true, problem: "writes no audit events without a policy. Set audit-policy-file."},
		{when: "audit-webhook-config-file !audit-policy-file", harmless: true, problem: "sends no audit events without a policy. Set audit-policy-file."},
		{when: "audit-policy-file !audit-log-path !audit-webhook-config-file", harmless: true, problem: "has nowhere to write audit events. Set audit-log-path or audit-webhook-config-file."},
		// pkg/controlplane/apiserver/options/validation.go
		{when: "peer-* !gate:UnknownVersionInteroperabilityProxy=true", first: 29, last: 35, problem: "exits on this flag without the feature gate UnknownVersionInteroperabilityProxy. Turn that on."},
		{when: "service-account-signing-endpoint service-account-signing-key-file", problem: "exits on a signing endpoint beside a signing key file. Keep one of the two."},
		{when: "gate:ServiceAccountTokenNodeBindingValidation=false !gate:ServiceAccountTokenNodeBinding=false", first: 31, last: 31, problem: "exits when this gate is off while ServiceAccountTokenNodeBinding is on. Turn off both, or neither."},
		// cmd/kubeadm/app/discovery/token/token.go, and the probes in phases/controlplane/manifests.go
		{when: "anonymous-auth=false kubeadm", harmless: true, code: "anonymous-auth", problem: "then answers 401 to its own health probes and to kubeadm join's token discovery, " +
			"so it is restarted and no node joins. Allow just those paths under \"anonymous\" in an authentication-config instead."},
	},
	k8s.ControllerManager: {
		// cmd/kube-controller-manager/app/options/csrsigningcontroller.go
		{when: "cluster-signing-kube* kubeadm !given:cluster-signing-cert-file", problem: "exits on a signer's own files beside cluster-signing-cert-file, which kubeadm sets. Set that and cluster-signing-key-file to \"\"."},
	},
	k8s.Kubelet: {
		// pkg/kubelet/apis/config/validation/validation.go
		{when: "field:serverTLSBootstrap gate:RotateKubeletServerCertificate=false", problem: "exits on serverTLSBootstrap when the gate RotateKubeletServerCertificate is off. Turn that on."},
		{when: "field:shutdownGracePeriod gate:GracefulNodeShutdown=false", problem: "exits on shutdownGracePeriod when the gate GracefulNodeShutdown is off. Turn that on."},
		{when: "field:memorySwap.swapBehavior !gate:NodeSwap=true", first: 22, last: 29, problem: "exits on memorySwap without the feature gate NodeSwap. Turn that on."},
		{when: "field:enableSystemLogQuery !gate:NodeLogQuery=true", first: 27, last: 35, problem: "exits on enableSystemLogQuery without the feature gate NodeLogQuery. Turn that on."},
		{when: "field:crashLoopBackOff.maxContainerRestartPeriod !gate:KubeletCrashLoopBackOffMax=true", first: 32, last: 34, problem: "exits on crashLoopBackOff without the feature gate KubeletCrashLoopBackOffMax. Turn that on."},
		{when: "field:imagePullCredentialsVerificationPolicy !gate:KubeletEnsureSecretPulledImages=true", first: 33, last: 34, problem: "exits on this field without the feature gate KubeletEnsureSecretPulledImages. Turn that on."},
		{when: "cpu-cfs-quota-period !cpu-cfs-quota-period=100ms !gate:CustomCPUCFSQuotaPeriod=true", first: 20, last: 35, problem: "exits on another quota period than 100ms without the feature gate CustomCPUCFSQuotaPeriod. Turn that on."},
		// cmd/kubelet/app/server.go, and pkg/credentialprovider/plugin/plugin.go
		{when: "field:tlsCertFile !field:tlsPrivateKeyFile !tls-private-key-file", harmless: true, problem: "cannot serve with tlsCertFile but no tlsPrivateKeyFile. Set both."},
		{when: "image-credential-provider-config !image-credential-provider-bin-dir", harmless: true, problem: "finds no credential provider without image-credential-provider-bin-dir. Set that too."},
	},
}

func checkConflicts(pass *rule.Pass, node *effective.Node) {
	for _, name := range effective.Components() {
		if c := (component{node, name}); len(node.Flags(name).Args) > 0 || node.FeatureGates != nil || name == k8s.Kubelet && node.Kubelet.Set() {
			for i := range conflicts[name] {
				c.check(pass, &conflicts[name][i])
			}
		}
	}
	apiServer := component{node, k8s.APIServer}
	for _, arg := range apiServer.flag("disable-admission-plugins").Args {
		for _, plugin := range args.Elements(arg.Value) {
			if s := apiServer.test("enable-admission-plugins=" + plugin); s.met {
				pass.Report(s.finding("excludes-setting", rule.Error,
					fmt.Sprintf("%s exits when the admission plugin %s is both enabled and disabled. Keep it in one list.", k8s.APIServer, args.Quote(plugin))))
			}
		}
	}
}

func (c component) check(pass *rule.Pass, fact *conflict) {
	minor := c.node.Version.Minor
	if minor == 0 && fact.last != 0 || minor != 0 && (minor < fact.first || fact.last != 0 && minor > fact.last) {
		return
	}
	var all state
	for condition := range strings.FieldsSeq(fact.when) {
		s := c.test(condition)
		if !s.met {
			return
		}
		if all.doubt = all.doubt.Or(s.doubt); all.at == nil {
			all.at, all.offset = s.at, s.offset
		}
	}
	code := "excludes-setting"
	if conditions := strings.Fields(fact.when); conditions[len(conditions)-1][0] == '!' && !slices.Contains(conditions, "kubeadm") {
		code = "needs-setting"
	}
	pass.Report(all.finding(cmp.Or(fact.code, code), rule.ErrorIf(!fact.harmless), string(c.name)+" "+fact.problem))
}
