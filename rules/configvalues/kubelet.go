package configvalues

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// These are the checks of pkg/kubelet/apis/config/validation, and of the parts of cmd/kubelet/app/server.go,
// pkg/kubelet/cm and pkg/kubelet/eviction that read the config at start. Each applies to a field and to its flag.

// kubeletScalars has the grammars of fields, and of the items of lists, by path.
var kubeletScalars = sync.OnceValue(func() grammars {
	return grammars{
		"allowedUnsafeSysctls": syntax.Pattern(`(?:kernel[./](?:shm|msg|sem|domainname|hostname)|fs[./]mqueue[./]|net[./]|user[./]).*`, "is not a namespaced sysctl",
			"Only kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.* can be allowed; set others on the node."),
		"authorization.mode": syntax.OneOf("Webhook", "AlwaysAllow"),
		"cgroupDriver":       syntax.OneOf("systemd", "cgroupfs"),
		"configMapAndSecretChangeDetectionStrategy":  syntax.OneOf("Get", "Cache", "Watch"),
		"containerLogMaxFiles":                       syntax.AtLeast("2"),
		"containerLogMaxSize":                        syntax.Amount,
		"containerLogMaxWorkers":                     syntax.AtLeast("1"),
		"containerLogMonitorInterval":                syntax.AtLeast("3s"),
		"containerRuntimeEndpoint":                   syntax.Socket,
		"cpuCFSQuotaPeriod":                          syntax.Between("1ms", "1s"),
		"cpuManagerPolicy":                           syntax.OneOf("none", "static"),
		"crashLoopBackOff.maxContainerRestartPeriod": syntax.Between("1s", "300s"),
		"enforceNodeAllocatable":                     syntax.OneOf("pods", "system-reserved", "kube-reserved", "none", "system-reserved-compressible>=32", "kube-reserved-compressible>=32"),
		"hairpinMode":                                syntax.OneOf("promiscuous-bridge", "hairpin-veth", "none"),
		"imagePullCredentialsVerificationPolicy":     syntax.OneOf("NeverVerify", "NeverVerifyPreloadedImages", "NeverVerifyAllowlistedImages", "AlwaysVerify"),
		"logging.format":                             logFormat(),
		"maxParallelImagePulls":                      syntax.AtLeast("1"),
		"memoryManagerPolicy":                        syntax.OneOf("None", "Static", "BestEffort>=32"),
		"memorySwap.swapBehavior":                    syntax.OneOf("LimitedSwap", "NoSwap>=30", "WorkloadControlledSwap>=38", "UnlimitedSwap<=29"),
		"memoryThrottlingFactor":                     syntax.Positive().Then(syntax.Between("0", "1")),
		"nodeStatusMaxImages":                        syntax.AtLeast("-1"),
		"oomScoreAdj":                                syntax.Between("-1000", "1000"),
		"podLogsDir":                                 syntax.CleanPath,
		"reservedSystemCPUs":                         syntax.CPUSet,
		"runOnce":                                    syntax.Matching(func(text string) bool { return !setting{text: text}.is(true) }, "is no longer supported", "Remove it.").From(32),
		"tlsCipherSuites":                            syntax.CipherSuites.Member,
		"tlsMinVersion":                              tlsVersion().Or(""),
		"topologyManagerPolicy":                      syntax.OneOf("none", "best-effort", "restricted", "single-numa-node"),
		"topologyManagerScope":                       syntax.OneOf("container", "pod"),
		"tracing.samplingRatePerMillion":             syntax.Between("0", "1000000"),
		"userNamespaces.idsPerPod":                   syntax.MultipleOf(65536),
	}.
		with("port healthzPort readOnlyPort", syntax.Between("0", "65535")).
		with("imageGCHighThresholdPercent imageGCLowThresholdPercent", syntax.Between("0", "100")).
		with("iptablesDropBit iptablesMasqueradeBit", syntax.Between("0", "31")).
		with("shutdownGracePeriod shutdownGracePeriodCriticalPods", syntax.AtLeast("1s").OrZero()).
		with(`eventBurst eventRecordQPS imageMaximumGCAge kubeAPIBurst kubeAPIQPS maxOpenFiles maxPods nodeLeaseDurationSeconds podsPerCore
			registryBurst registryPullQPS`, syntax.AtLeast("0"))
})

// pairs is the grammar of a map's keys and values, with one valid pair as a flag has it.
type pairs struct {
	keys, values syntax.Grammar
	example      string
}

var kubeletMaps = sync.OnceValue(func() map[string]pairs {
	signal := syntax.OneOf("memory.available", "allocatableMemory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available",
		"imagefs.inodesFree", "containerfs.available>=29", "containerfs.inodesFree>=29", "pid.available")
	threshold := pairs{signal, syntax.Threshold, "memory.available<500Mi"}
	reserved := pairs{reservable, syntax.Amount, "cpu=500m"}
	return map[string]pairs{
		"evictionHard": threshold, "evictionSoft": threshold, "kubeReserved": reserved, "systemReserved": reserved,
		"evictionSoftGracePeriod":      {signal, syntax.Grammar(syntax.Duration).Then(syntax.AtLeast("0")), "memory.available=1m"},
		"evictionMinimumReclaim":       {signal, syntax.Reclaim, "nodefs.available=500Mi"},
		"qosReserved":                  {syntax.OneOf("memory"), syntax.Percentage, "memory=50%"},
		"topologyManagerPolicyOptions": {syntax.Anything, syntax.Anything, "prefer-closest-numa-nodes=true"},
		"cpuManagerPolicyOptions":      {syntax.CPUOptions.Member, syntax.Bool, "full-pcpus-only=true"},
	}
})

// reservable follows parseResourceList in cmd/kubelet/app/server.go.
func reservable(text string) []syntax.Fault {
	if strings.HasPrefix(text, "hugepages-") {
		return syntax.OneOf(text + ">=38")(text)
	}
	return syntax.OneOf("cpu", "memory", "ephemeral-storage", "pid")(text)
}

// kubeletFlags returns the grammars of the kubelet's flags: those of their fields, and a few more.
func kubeletFlags() grammars {
	table := grammars{}
	for _, field := range k8s.KubeletFields() {
		if grammar := kubeletScalars()[field.Path]; grammar != nil && field.Encoding == "list" {
			table[field.Flag] = syntax.List(grammar)
		} else if grammar != nil {
			table[field.Flag] = grammar
		} else if p, found := kubeletMaps()[field.Path]; found {
			table[field.Flag] = syntax.Pairs(k8s.PairSeparator(field.Flag), p.keys, p.values, p.example)
		}
	}
	maps.Copy(table, grammars{
		"cloud-provider":             cloudProvider(),
		"cpu-manager-policy-options": onePair,
		"node-labels":                syntax.Split(label),
		"node-ip":                    syntax.Split(syntax.Grammar(syntax.IP).After(strings.TrimSpace)).Or("").Then(oneOfEachFamily),
		"port":                       syntax.Between("1", "65535"), // a field's 0 stands for the default
	})
	return table
}

// label is the grammar of one of node-labels, whose "=" is optional (k8s.io/component-base, cli/flag/configuration_map.go).
func label(text string) []syntax.Fault {
	if text == "" {
		return nil
	}
	key, value, _ := strings.Cut(text, "=")
	return append(syntax.LabelKey(strings.TrimSpace(key)), syntax.LabelValue(strings.TrimSpace(value))...)
}

// unknownDriver is the outcome of a cgroup driver that is neither of the two (pkg/kubelet/cm/cgroup_manager_linux.go).
const unknownDriver = "the kubelet ignores it and may use another driver than the container runtime"

// oneOfEachFamily follows k8s.io/component-helpers, node/util/ips.go.
func oneOfEachFamily(text string) []syntax.Fault {
	first, second, dual := strings.Cut(text, ",")
	if dual && (strings.Contains(second, ",") || strings.Contains(first, ":") == strings.Contains(second, ":")) {
		return []syntax.Fault{{Part: text, Problem: "has two addresses of one family", Advice: "Write one address, or one IPv4 and one IPv6 address."}}
	}
	return nil
}

// kubeletField is the check of one field, which does not apply to a node that has the flag.
type kubeletField struct {
	path  []string
	flag  string
	check check
}

var kubeletFields = sync.OnceValue(func() []kubeletField {
	table := fields{
		"registerWithTaints": causing("the kubelet cannot register the node", taints()),
		"reservedMemory":     list(object(fields{"limits": mapOf(syntax.MemoryKind, syntax.Anything)})),
	}
	for path, grammar := range kubeletScalars() {
		if table[path] = is(grammar); k8s.LookupKubeletField(path).Encoding == "list" {
			table[path] = listOf(grammar)
		}
	}
	table["cgroupDriver"] = causing(unknownDriver, table["cgroupDriver"])
	for path, p := range kubeletMaps() {
		table[path] = mapOf(p.keys, p.values)
	}
	var all []kubeletField
	for _, path := range slices.Sorted(maps.Keys(table)) {
		all = append(all, kubeletField{strings.Split(path, "."), k8s.LookupKubeletField(path).Flag, table[path]})
	}
	return all
})

func checkKubelet(j judge) {
	flags := j.node.Flags(k8s.Kubelet)
	if j.node.Kubelet.Known() {
		for _, field := range kubeletFields() {
			if v := j.node.Kubelet.Get(field.path...); v.Known() && flags.Get(field.flag).Last() == nil {
				field.check(j, v)
			}
		}
	}
	crossChecked := func(arg *args.Arg) bool { return crossCheckedFlags()[arg.Flag] }
	if !j.node.Kubelet.Known() && !slices.ContainsFunc(flags.Args, crossChecked) {
		return
	}
	if j.unseen = j.node.LateChanges(k8s.Kubelet); flags.Get("config").Last() != nil || flags.Get("config-dir").Last() != nil {
		j.unseen = effective.Doubt{Cause: "another config file of the kubelet"}
	}
	if flags.Get("windows-priorityclass").Last() != nil || strings.HasPrefix(j.node.Startup().Get("nodeRegistration", "criSocket").Text(), "npipe") {
		j.unseen = effective.Doubt{Cause: "the kubelet's start script on Windows"}
	}
	crossCheckKubelet(j)
}

// kubelet returns what the kubelet runs with for a field: the flag, else the field, else the default. Lists and maps
// are joined as their flags have them.
func (j judge) kubelet(path, otherwise string) setting {
	name := k8s.LookupKubeletField(path).Flag
	flag := j.node.Flag(k8s.Kubelet, name)
	if flag.Last() != nil {
		return j.joinedFlag(k8s.Kubelet, name)
	}
	s := j.field(j.node.Kubelet, path, otherwise)
	if v := j.node.Kubelet.Get(path); v.Known() && !v.Leaf().Scalar() {
		var elements []string
		for _, item := range v.Items() {
			elements, s.doubt = append(elements, item.Text()), s.doubt.Or(item.Doubt())
		}
		for _, entry := range v.Entries() {
			elements = append(elements, fmt.Sprintf("%s%s%s", entry.Name(), k8s.PairSeparator(name), entry.Text()))
			s.doubt = s.doubt.Or(effective.Written(entry.Key()).Doubt())
		}
		s.text = strings.Join(elements, ",")
	}
	if (j.node.Inits || j.node.Joins) && name != "" { // else the config stands alone, and is judged as it stands
		s.doubt = s.doubt.Or(flag.Doubt())
	}
	if !s.given() && j.node.Bootstrap != nil && slices.ContainsFunc(j.node.Bootstrap.Texts(), func(text *tree.Node) bool {
		return strings.Contains(text.Text(), path) || name != "" && strings.Contains(text.Text(), "--"+name)
	}) {
		s.doubt = s.doubt.Or(effective.Doubt{Cause: "one of your files or commands"})
	}
	return s
}
