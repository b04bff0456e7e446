package settingconflicts

import "github.com/kubeadmend/kubeadmend/internal/k8s"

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
		{
			when: "oidc-* !authentication-config !oidc-issuer-url", first: 29,
			problem: "exits on an oidc flag without oidc-issuer-url. Set both that and oidc-client-id.",
		},
		{
			when: "oidc-issuer-url !authentication-config !oidc-client-id", first: 29,
			problem: "exits on oidc-issuer-url without oidc-client-id. Set both.",
		},
		{when: "oidc-* authentication-config", problem: "exits on an oidc flag beside authentication-config. Move the issuer into that file."},
		// pkg/kubeapiserver/options/authorization.go
		{
			when:    "authorization-mode authorization-config",
			problem: "exits on authorization-mode beside authorization-config. List the authorizers in that file only.",
		},
		{
			when:    "authorization-webhook-* authorization-config",
			problem: "exits on an authorization-webhook flag beside authorization-config. Set the webhook in that file only.",
		},
		{
			when:    "authorization-mode=Webhook !authorization-config !authorization-webhook-config-file",
			problem: "exits on the mode Webhook without authorization-webhook-config-file. Set that too.",
		},
		{
			when:    "authorization-webhook-config-file !authorization-config !authorization-mode=Webhook",
			problem: "exits on authorization-webhook-config-file without the mode Webhook. Set authorization-mode to Node,RBAC,Webhook.",
		},
		{
			when:    "authorization-mode=ABAC !authorization-config !authorization-policy-file",
			problem: "exits on the mode ABAC without authorization-policy-file. Set that too.",
		},
		{
			when:    "authorization-policy-file !authorization-config !authorization-mode=ABAC",
			problem: "exits on authorization-policy-file without the mode ABAC. Add it to authorization-mode.",
		},
		// pkg/kubeapiserver/options/admission.go, and the two plugins
		{
			when: "admission-control kubeadm", first: 11,
			problem: "exits on admission-control beside enable-admission-plugins, which kubeadm sets. Use enable-admission-plugins alone.",
		},
		{
			when:    "disable-admission-plugins=NodeRestriction kubeadm !given:enable-admission-plugins",
			problem: "exits when NodeRestriction is disabled, since kubeadm enables it. Set enable-admission-plugins too, without it.",
		},
		{
			when:    "enable-admission-plugins=ImagePolicyWebhook !admission-control-config-file",
			problem: "exits on ImagePolicyWebhook without its configuration. Set admission-control-config-file.",
		},
		{
			when:    "enable-admission-plugins=EventRateLimit !admission-control-config-file",
			problem: "exits on EventRateLimit without its configuration. Set admission-control-config-file.",
		},
		// k8s.io/apiserver, pkg/server/options/etcd.go and audit.go
		{
			when:    "encryption-provider-config-automatic-reload=true !encryption-provider-config",
			problem: "exits on this flag without encryption-provider-config. Set that too.",
		},
		{when: "audit-log-path !audit-policy-file", harmless: true, problem: "writes no audit events without a policy. Set audit-policy-file."},
		{
			when: "audit-webhook-config-file !audit-policy-file", harmless: true,
			problem: "sends no audit events without a policy. Set audit-policy-file.",
		},
		{
			when: "audit-policy-file !audit-log-path !audit-webhook-config-file", harmless: true,
			problem: "has nowhere to write audit events. Set audit-log-path or audit-webhook-config-file.",
		},
		// pkg/controlplane/apiserver/options/validation.go
		{
			when: "peer-* !gate:UnknownVersionInteroperabilityProxy=true", first: 29, last: 35,
			problem: "exits on this flag without the feature gate UnknownVersionInteroperabilityProxy. Turn that on.",
		},
		{
			when:    "service-account-signing-endpoint service-account-signing-key-file",
			problem: "exits on a signing endpoint beside a signing key file. Keep one of the two.",
		},
		{
			when: "gate:ServiceAccountTokenNodeBindingValidation=false !gate:ServiceAccountTokenNodeBinding=false", first: 31, last: 31,
			problem: "exits when this gate is off while ServiceAccountTokenNodeBinding is on. Turn off both, or neither.",
		},
		// pkg/kubelet/certificate/kubelet.go, and cmd/kubelet/app/server.go
		{
			when:     "kubelet-certificate-authority file kubelet:!rotate-server-certificates=true kubelet:!tls-cert-file kubelet:!field:tlsCertFile kubelet:!field:serverTLSBootstrap",
			harmless: true, code: "needs-setting",
			problem: "then distrusts the kubelets' self-signed certificates, so kubectl logs and exec fail. Set serverTLSBootstrap in the KubeletConfiguration.",
		},
		// cmd/kubeadm/app/phases/kubeconfig/kubeconfig.go
		{
			when: "bind-address=127.0.0.1 kubeadm", harmless: true,
			problem: "then listens only on loopback, while kubeadm's probes and kubeconfigs use the node's address. Remove the flag.",
		},
		{
			when: "enable-bootstrap-token-auth=false kubeadm", harmless: true,
			problem: "then refuses the token with which kubeadm join gets the kubelet's certificate. Remove the flag while nodes join.",
		},
		// cmd/kubeadm/app/discovery/token/token.go, and the probes in phases/controlplane/manifests.go
		{
			when: "anonymous-auth=false kubeadm", harmless: true, code: "anonymous-auth",
			problem: "then answers 401 to its own health probes and to kubeadm join's token discovery, " +
				"so it is restarted and no node joins. Allow just those paths under \"anonymous\" in an authentication-config instead.",
		},
	},
	k8s.ControllerManager: {
		// cmd/kube-controller-manager/app/options/csrsigningcontroller.go
		{
			when:    "cluster-signing-kube* kubeadm !given:cluster-signing-cert-file",
			problem: "exits on a signer's own files beside cluster-signing-cert-file, which kubeadm sets. Set that and cluster-signing-key-file to \"\".",
		},
		// cmd/kube-controller-manager/app/core.go
		{
			when: "allocate-node-cidrs=true file !podSubnet !cidr-allocator-type !cluster-cidr", harmless: true,
			problem: "has no range from which to allocate, and exits once it leads. Set networking.podSubnet.",
		},
	},
	k8s.Etcd: {
		// go.etcd.io/etcd/server, embed/config.go
		{when: "cipher-suites tls-min-version=TLS1.3", problem: "exits on cipher-suites when it allows only TLS 1.3. Remove one of the two."},
	},
	k8s.Proxy: {
		// pkg/proxy/apis/config/validation/validation.go
		{
			when: "field:mode=nftables !gate:NFTablesProxyMode=true", first: 29, last: 30,
			problem: "exits on the mode nftables without the feature gate NFTablesProxyMode. Turn that on.",
		},
	},
	k8s.Kubelet: {
		// pkg/kubelet/apis/config/validation/validation.go
		{
			when:    "field:serverTLSBootstrap gate:RotateKubeletServerCertificate=false",
			problem: "exits on serverTLSBootstrap when the gate RotateKubeletServerCertificate is off. Turn that on.",
		},
		{
			when:    "field:shutdownGracePeriod gate:GracefulNodeShutdown=false",
			problem: "exits on shutdownGracePeriod when the gate GracefulNodeShutdown is off. Turn that on.",
		},
		{
			when: "field:memorySwap.swapBehavior !gate:NodeSwap=true", first: 22, last: 29,
			problem: "exits on memorySwap without the feature gate NodeSwap. Turn that on.",
		},
		{
			when: "field:enableSystemLogQuery !gate:NodeLogQuery=true", first: 27, last: 35,
			problem: "exits on enableSystemLogQuery without the feature gate NodeLogQuery. Turn that on.",
		},
		{
			when: "field:crashLoopBackOff.maxContainerRestartPeriod !gate:KubeletCrashLoopBackOffMax=true", first: 32, last: 34,
			problem: "exits on crashLoopBackOff without the feature gate KubeletCrashLoopBackOffMax. Turn that on.",
		},
		{
			when: "field:imagePullCredentialsVerificationPolicy !gate:KubeletEnsureSecretPulledImages=true", first: 33, last: 34,
			problem: "exits on this field without the feature gate KubeletEnsureSecretPulledImages. Turn that on.",
		},
		{
			when: "cpu-cfs-quota-period !cpu-cfs-quota-period=100ms !gate:CustomCPUCFSQuotaPeriod=true", first: 20, last: 35,
			problem: "exits on another quota period than 100ms without the feature gate CustomCPUCFSQuotaPeriod. Turn that on.",
		},
		{
			when:  "field:cpuCFSQuotaPeriod !field:cpuCFSQuotaPeriod=100ms !cpu-cfs-quota-period !gate:CustomCPUCFSQuotaPeriod=true",
			first: 20, last: 35,
			problem: "exits on another quota period than 100ms without the feature gate CustomCPUCFSQuotaPeriod. Turn that on.",
		},
		// pkg/kubelet/cm/container_manager_linux.go and node_container_manager_linux.go
		{
			when: "field:memorySwap.swapBehavior=LimitedSwap file !fail-swap-on=false !field:failSwapOn=false", harmless: true,
			problem: "exits on a node that has swap, despite LimitedSwap. Set failSwapOn to false.",
		},
		{
			when:     "field:enforceNodeAllocatable=system-reserved !enforce-node-allocatable !system-reserved !field:systemReserved",
			harmless: true,
			problem:  "has no limits to enforce on the system's cgroup, and fails to start. Set systemReserved.",
		},
		{
			when:     "field:enforceNodeAllocatable=kube-reserved !enforce-node-allocatable !kube-reserved !field:kubeReserved",
			harmless: true,
			problem:  "has no limits to enforce on Kubernetes' cgroup, and fails to start. Set kubeReserved.",
		},
		// cmd/kubeadm/app/constants/constants.go
		{
			when:     "field:staticPodPath file !field:staticPodPath=/etc/kubernetes/manifests !field:staticPodPath=/etc/kubernetes/manifests/ !pod-manifest-path",
			harmless: true, code: "excludes-setting",
			problem: "then does not run the control plane, which kubeadm always writes to /etc/kubernetes/manifests. Remove staticPodPath.",
		},
		// cmd/kubelet/app/server.go, and pkg/credentialprovider/plugin/plugin.go
		{
			when: "field:tlsCertFile !field:tlsPrivateKeyFile !tls-private-key-file", harmless: true,
			problem: "cannot serve with tlsCertFile but no tlsPrivateKeyFile. Set both.",
		},
		{
			when: "image-credential-provider-config !image-credential-provider-bin-dir", harmless: true,
			problem: "finds no credential provider without image-credential-provider-bin-dir. Set that too.",
		},
	},
}
