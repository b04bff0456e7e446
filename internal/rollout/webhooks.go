package rollout

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// fault is a reason for which a webhook refuses an update.
type fault struct {
	path   string // in v1beta2
	reason string
}

type faults []fault

// add records a fault if found is true. what completes the sentence "Cluster API refuses ...".
func (list *faults) add(found bool, path, what string) {
	if found {
		*list = append(*list, fault{path, "Cluster API refuses " + what})
	}
}

// newFaults returns the faults that only the new state of an object has.
func newFaults(before, after *value, check func(*value) []fault) []fault {
	found := check(after)
	if len(found) == 0 {
		return nil
	}
	old := check(before)
	return slices.DeleteFunc(found, func(f fault) bool { return slices.Contains(old, f) })
}

// withRefusals marks the fields that are at fault, and adds a field for a fault in a part that did not change.
func withRefusals(fields []Field, refusals []fault) []Field {
	for _, refusal := range refusals {
		marked := false
		for i := range fields {
			if f := &fields[i]; f.under(refusal.path) && f.Effect != Refused {
				f.set(outcome{Refused, refusal.reason})
				marked = true
			}
		}
		if !marked {
			fields = append(fields, Field{Path: refusal.path, stored: refusal.path, Action: Invalid, Effect: Refused, Reason: refusal.reason})
		}
	}
	return fields
}

// removedSections finds the parts of a KubeadmControlPlane that may be changed and added, but not removed as a whole
// (allowedPaths in controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go).
func removedSections(before, after *value) (names []string, found faults) {
	for _, path := range []string{clusterSection, initSection, joinSection, configSpec} {
		if before.get(path) != nil && after.get(path) == nil && (path != configSpec || names == nil) {
			name := path[strings.LastIndex(path, ".")+1:]
			names = append(names, name)
			found.add(true, path, "an update that removes or empties the whole "+name+" of a KubeadmControlPlane. Keep at least one setting in it.")
		}
	}
	return names, found
}

// controlPlaneUpdateFaults follows the rest of ValidateUpdate in the same file.
func controlPlaneUpdateFaults(before, after *value) faults {
	var found faults
	for _, name := range []string{"controlPlaneEndpoint", "certificatesDir", "caCertificateValidityPeriodDays"} {
		path := clusterSection + "." + name
		found.add(!equal(before.get(path), after.get(path)), path, "any change to "+name+" in an existing KubeadmControlPlane. Restore the old value.")
	}
	const external, dnsTag = clusterSection + ".etcd.external", clusterSection + ".dns.imageTag"
	found.add((before.get(external) == nil) != (after.get(external) == nil), external, "a change between local and external etcd. Create a new cluster instead.")
	if !annotated(after, "controlplane.cluster.x-k8s.io/skip-coredns") {
		was, is := imageVersion(before.str(dnsTag)), imageVersion(after.str(dnsTag))
		if order := slices.Compare(is, was); was != nil && is != nil && order != 0 {
			found.add(order < 0, dnsTag, "a downgrade of CoreDNS. Keep the version, or set the annotation controlplane.cluster.x-k8s.io/skip-coredns.")
			found.add(order > 0 && (!knownCoreDNS(was) || !knownCoreDNS(is)), dnsTag, "a CoreDNS upgrade from or to a version that release "+Release+
				" cannot migrate. Choose another version, or set the annotation controlplane.cluster.x-k8s.io/skip-coredns.")
		}
	}
	return found
}

func annotated(object *value, name string) bool {
	annotations := object.get("metadata.annotations")
	return annotations != nil && annotations.fields[name] != nil
}

func skippedMinor(before, after *value, path string) faults {
	var found faults
	from, to := k8s.ParseVersion(before.str(path)), k8s.ParseVersion(after.str(path))
	found.add(from.Known() && to.Minor > from.Minor+1, path, fmt.Sprintf("an upgrade that skips a minor version. Upgrade to 1.%d first.", from.Minor+1))
	return found
}

var imageVersionPattern = regexp.MustCompile(`^v?(\d+)\.(\d+)\.(\d+)`)

func imageVersion(tag string) []int {
	var numbers []int
	if match := imageVersionPattern.FindStringSubmatch(tag); match != nil {
		for _, digits := range match[1:] {
			number, _ := strconv.Atoi(digits)
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// coreDNSPatches lists the patch releases of each CoreDNS 1.x in migration/versions.go of corefile-migration v1.0.35.
var coreDNSPatches = [][]int{
	1: {3, 4}, 2: {0, 1, 2, 3, 4, 5, 6}, 3: {0, 1}, 4: {0}, 5: {0, 1, 2}, 6: {0, 1, 2, 3, 4, 5, 6, 7, 9}, 7: {0, 1}, 8: {0, 3, 4, 5, 6, 7},
	9: {0, 1, 2, 3, 4}, 10: {0, 1}, 11: {0, 1, 3, 4}, 12: {0, 1, 2, 3, 4}, 13: {0, 1, 2}, 14: {0, 1, 2, 3, 4, 6, 7},
}

func knownCoreDNS(v []int) bool {
	return v[0] == 1 && v[1] < len(coreDNSPatches) && slices.Contains(coreDNSPatches[v[1]], v[2])
}

// controlPlaneFaults follows the checks that the webhook makes of a new state alone.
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

// workerUpdateFaults and workerFaults follow validate in core/webhooks/admission/machinedeployment.go and machinepool.go.
func workerUpdateFaults(before, after *value) []fault {
	var found faults
	found.add(!equal(before.get("spec.clusterName"), after.get("spec.clusterName")), "spec.clusterName", "any change to clusterName. Create a new object for the other cluster.")
	return found
}

func workerFaults(object *value) []fault {
	var found faults
	own, inTemplate := object.get("spec.clusterName"), object.get(machineSpec+".clusterName")
	found.add(own != nil && inTemplate != nil && !equal(own, inTemplate), machineSpec+".clusterName", "a machine template whose clusterName differs from spec.clusterName.")
	found.add(object.get(machineSpec) != nil && object.get(machineSpec+".bootstrap") == nil, machineSpec+".bootstrap", "machines without a bootstrap configRef or dataSecretName.")
	const update = "spec.rollout.strategy.rollingUpdate"
	found.add(object.str(update+".maxSurge") == "0" && (object.get(update+".maxUnavailable") == nil || object.str(update+".maxUnavailable") == "0"), update,
		"a rolling update whose maxSurge and maxUnavailable are both 0. Raise one of them.")
	if selector := object.get("spec.selector.matchLabels"); selector != nil {
		labels, matches := orEmpty(object.get("spec.template.metadata.labels"), selector), true
		for name, wanted := range selector.fields {
			matches = matches && (name == "cluster.x-k8s.io/cluster-name" || equal(wanted, labels.fields[name]))
		}
		found.add(!matches, "spec.selector", "a selector that does not match the labels of the machine template. Give both the same labels.")
	}
	found.machines(object, machineSpec+".version")
	return found
}
