package rollout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// controlPlaneFaults follows the checks of a new state alone in controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go.
func controlPlaneFaults(object *value) []fault {
	found := faults(bootstrapFaults(object, configSpec))
	external := object.get(clusterSection+".etcd.external") != nil
	replicas, counted := object.integer("spec.replicas")
	found.add(counted && replicas <= 0, "spec.replicas", "a control plane without replicas. Set at least 1.")
	found.add(counted && replicas > 0 && replicas%2 == 0 && !external, "spec.replicas", "an even number of replicas with local etcd. Use an odd number.")
	found.add(external && object.get(clusterSection+".etcd.local") != nil, clusterSection+".etcd", "both local and external etcd. Remove one of them.")
	found.add(!equal(object.get(initSection+healthCheck), object.get(joinSection+healthCheck)), joinSection+healthCheck,
		"different values of controlPlaneComponentHealthCheckSeconds in initConfiguration and joinConfiguration. Set the same in both.")

	const maxSurge, validity = "spec.rollout.strategy.rollingUpdate.maxSurge", clusterSection + ".certificateValidityPeriodDays"
	surge, set := object.integer(maxSurge)
	found.add(set && surge != 0 && surge != 1, maxSurge, "a maxSurge other than 0 or 1 for a control plane.")
	found.add(set && surge == 0 && (counted && replicas < 3 || object.get("spec.replicas") == nil), maxSurge, "a maxSurge of 0 with fewer than 3 replicas.")
	if days, set := object.integer(validity); set {
		limit, set := object.integer(clusterSection + ".caCertificateValidityPeriodDays")
		found.add(set && days > limit || !set && days > 3650, validity, "certificates that are valid for longer than their certificate authority. Shorten the period.")
		expiry, _ := object.integer("spec.rollout.before.certificatesExpiryDays")
		found.add(expiry >= days, "spec.rollout.before.certificatesExpiryDays", "a certificatesExpiryDays that is not less than certificateValidityPeriodDays.")
	}
	const ref = "spec.machineTemplate.spec.infrastructureRef"
	found.add(object.get(ref+".apiGroup") == nil || object.get(ref+".kind") == nil || object.get(ref+".name") == nil, ref,
		"an infrastructure reference without an API group, a kind and a name.")
	found.machines(object, "spec.version")
	return found
}

var semanticVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+([-+][-+.\w]+)?$`)

// machines adds the checks that control planes and workers share.
func (list *faults) machines(object *value, versionPath string) {
	version, naming := object.str(versionPath), object.str("spec.machineNaming.template")
	list.add(version != "" && !tree.HasPlaceholder(version) && !semanticVersion.MatchString(version), versionPath, "a version that is not of the form v1.34.3.")
	list.add(naming != "" && !wholePlaceholder.MatchString(naming) && !strings.Contains(naming, "{{ .random }}"), "spec.machineNaming.template",
		"a machine naming template without {{ .random }}. Add it.")
}

// bootstrapFaults follows Validate in bootstrap/kubeadm/webhooks/admission/kubeadmconfig.go, for the KubeadmConfigSpec at path.
func bootstrapFaults(object *value, path string) []fault {
	var found faults
	spec := object.get(path)
	format := spec.str("format")
	ignition := func(used bool, at, what string) {
		found.add(used && format == "ignition", at, what+" with format: ignition. Remove it.")
	}
	each := func(list string, check func(item *value, at string)) {
		for i, item := range spec.list(list) {
			_, label := identity(item, i)
			check(item, path+"."+list+"["+label+"]")
		}
	}
	seen := map[string]bool{}
	each("files", func(file *value, at string) {
		found.add(seen[file.str("path")], at, "two files with the same path. Keep one of them.")
		seen[file.str("path")] = true
		found.add(file.get("content") != nil && file.get("contentFrom") != nil, at, "a file with both content and contentFrom. Keep one of them.")
		ignition(strings.HasPrefix(file.str("encoding"), "gzip"), at, "gzip encoding")
	})
	each("users", func(user *value, at string) {
		found.add(user.get("passwd") != nil && user.get("passwdFrom") != nil, at, "a user with both passwd and passwdFrom. Keep one of them.")
		ignition(user.str("inactive") == "true", at, "an inactive user")
	})
	each("diskSetup.partitions", func(partition *value, at string) {
		ignition(partition.get("tableType") != nil && partition.str("tableType") != "gpt", at, "a tableType other than gpt")
		total := 0
		for _, part := range partition.list("diskLayout") {
			percentage, _ := part.integer("percentage")
			total += percentage
		}
		found.add(total > 100, at, "a diskLayout whose percentages add up to more than 100.")
	})
	each("diskSetup.filesystems", func(filesystem *value, at string) {
		ignition(filesystem.get("replaceFS") != nil || filesystem.get("partition") != nil, at, "a filesystem's replaceFS or partition")
	})
	ignition(spec.get("bootCommands") != nil, path+".bootCommands", "bootCommands")
	found.add(spec.get("ignition") != nil && format != "ignition" && !tree.HasPlaceholder(format), path+".ignition", "Ignition settings without format: ignition. Set the format.")
	const user = "joinConfiguration.discovery.file.kubeConfig.user"
	found.add(spec.get(user+".authProvider") != nil && spec.get(user+".exec") != nil, path+"."+user, "both authProvider and exec. Keep one of them.")
	return found
}

// workerFaults follows the checks of a new state alone in core/webhooks/admission/machinedeployment.go and machinepool.go.
func workerFaults(kind string, object *value) []fault {
	var found faults
	own, inTemplate := object.get("spec.clusterName"), object.get(machineSpec+".clusterName")
	found.add(own != nil && inTemplate != nil && !equal(own, inTemplate), machineSpec+".clusterName", "a machine template whose clusterName differs from spec.clusterName.")
	found.add(object.get(machineSpec) != nil && object.get(machineSpec+".bootstrap") == nil, machineSpec+".bootstrap", "machines without a bootstrap configRef or dataSecretName.")
	const update = "spec.rollout.strategy.rollingUpdate"
	found.add(object.str(update+".maxSurge") == "0" && (object.get(update+".maxUnavailable") == nil || object.str(update+".maxUnavailable") == "0"), update,
		"a rolling update whose maxSurge and maxUnavailable are both 0. Raise one of them.")
	found.add(!selects(object.get("spec.selector"), object.get("spec.template.metadata.labels")), "spec.selector",
		"a selector that does not match the labels of the machine template. Give both the same labels.")
	found.add(kind == MachinePool && object.get(machineSpec+".taints") != nil, machineSpec+".taints", "taints in a MachinePool. Set them in its KubeadmConfig.")
	found.machines(object, machineSpec+".version")
	return found
}

// selects reports whether a label selector is valid and matches the labels. The webhook adds the cluster's name to both.
func selects(selector, labels *value) bool {
	const clusterLabel = "cluster.x-k8s.io/cluster-name"
	own := orEmpty(labels, newMap()).fields
	for name, wanted := range orEmpty(selector.get("matchLabels"), newMap()).fields {
		if name != clusterLabel && !equal(wanted, own[name]) {
			return false
		}
	}
	return !slices.ContainsFunc(selector.list("matchExpressions"), func(expression *value) bool {
		label, values := own[expression.str("key")], expression.list("values")
		listed := slices.ContainsFunc(values, func(v *value) bool { return equal(v, label) })
		matches := map[string]bool{
			"In": listed, "NotIn": !listed && values != nil, "Exists": label != nil && values == nil, "DoesNotExist": label == nil && values == nil,
		}
		return expression.str("key") != clusterLabel && !matches[expression.str("operator")]
	})
}
