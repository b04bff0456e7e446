package kubeadmdefaults

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

const defaultServiceSubnet = "10.96.0.0/12"

func checkSubnets(pass *rule.Pass, node *effective.Node) {
	if node.Incomplete.Likely && node.KindNode != nil { // a patch that cannot be read may set the subnets
		return
	}
	pods, services := node.PodSubnet, node.ServiceSubnet
	// Assume the default only for plain kubeadm. Other provisioners may take the subnet from a resource that is not in
	// the input.
	if node.Provisioner == effective.Kubeadm && node.Cluster.Get("networking", "serviceSubnet").Absent() {
		services = defaultServiceSubnet
	}
	compare := func(component k8s.Component, flag, field, value, effect string) {
		arg := node.Flag(component, flag).Last()
		if !arg.Literal() {
			return
		}
		if given, wanted := prefixes(arg.Value), prefixes(value); given != nil && wanted != nil && !slices.Equal(given, wanted) {
			pass.Report(disagreement(arg, field, value, effect))
		}
	}
	compare(k8s.ControllerManager, "cluster-cidr", "podSubnet", pods, "Nodes get their pod ranges from the flag, while kube-proxy uses the field.")
	compare(k8s.APIServer, "service-cluster-ip-range", "serviceSubnet", services,
		"Services get their addresses from the flag, while the DNS address and the API server's certificate follow the field.")
	compare(k8s.ControllerManager, "service-cluster-ip-range", "serviceSubnet", services,
		"The controller manager keeps pod ranges out of the flag's range, while the DNS address follows the field.")
}

// prefixes parses a list of subnets and normalizes it for comparison. It returns nil if the text is not such a list.
func prefixes(text string) []netip.Prefix {
	subnets := args.Subnets(text)
	for i := range subnets {
		subnets[i] = subnets[i].Masked()
	}
	slices.SortFunc(subnets, netip.Prefix.Compare)
	return subnets
}

func checkDataDir(pass *rule.Pass, node *effective.Node) {
	arg, field := node.Flag(k8s.Etcd, "data-dir").Last(), node.Cluster.Get("etcd", "local", "dataDir")
	if !arg.Literal() || field.Unknown() {
		return
	}
	mounted := path.Clean(cmp.Or(field.Text(), locate.DefaultEtcdDataDir))
	if !strings.HasPrefix(path.Clean(arg.Value)+"/", strings.TrimSuffix(mounted, "/")+"/") {
		pass.Report(disagreement(arg, "dataDir", mounted, "The pod mounts only the field's folder, so etcd's data is lost with its container."))
	}
}

func disagreement(arg *args.Arg, field, value, effect string) rule.Finding {
	return rule.Finding{
		Code: "disagrees-with-field", Severity: rule.Warning, At: arg.ValueHolder(), Offset: arg.Offset,
		Message: fmt.Sprintf("%s is %s, but %s is %s. %s Set the field to the value that you want, and delete the flag.",
			arg.Flag, args.Show(arg.Flag, arg.Value), field, args.Quote(value), effect),
	}
}
