package rollout

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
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

// workerUpdateFaults follows validate in core/webhooks/admission/machinedeployment.go and machinepool.go.
func workerUpdateFaults(before, after *value) []fault {
	var found faults
	found.add(!equal(before.get("spec.clusterName"), after.get("spec.clusterName")), "spec.clusterName", "any change to clusterName. Create a new object for the other cluster.")
	return found
}
