package ssasafelist

import (
	"fmt"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/clusterapi/convert"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/repeats"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkList checks the properties of a list as a whole: its shape, its length, its order and its repeated names.
func checkList(site *locate.ExtraArgs, options Options) []rule.Finding {
	name, api := args.Quote(site.Node.Name()), apiName(site.Config)
	empty := site.Shape != args.None && len(site.Args)+len(site.Malformed) == 0
	misshapen := site.Want != args.None && site.Shape != args.None && site.Shape != site.Want
	switch {
	case misshapen && site.FromPath():
		// The wrong shape comes from the operation's path, so there is no list or map to convert.
		return refusal(site, "wrong-shape", pathMessage(site, api, name), nil)
	case site.Config.Patch && (empty || site.Node.Unset()): // in a patch, this deletes the list
		return nil
	case site.Unique() && site.Node.Unset() && site.Config.Source == locate.ClusterAPI:
		return refusal(site, "empty-list", fmt.Sprintf("%s has nothing under it, and a server-side apply of %s refuses that.", name, api),
			rule.Safe("remove it", site.Node.Remove()))
	case empty && (misshapen || site.Unique() && !site.Extended):
		return refusal(site, "empty-list", fmt.Sprintf("%s refuses this empty %s.", api, name), rule.Safe("remove it", site.Node.Remove()))
	case empty:
		return nil
	case misshapen && site.Want == args.Pairs:
		return refusal(site, "wrong-shape", fmt.Sprintf("%s takes %s as a list of names and values, and refuses a map.", api, name), toPairs(site))
	case misshapen && site.Config.Source == locate.KubeadmFile && !k8s.KubeadmReads(site.Config.API, site.Config.Version):
		return refusal(site, "wrong-shape", fmt.Sprintf("%s takes %s as a map, and refuses a list. But kubeadm %s no longer reads that API version: "+
			"keep the list, and run kubeadmend migrate --to v1beta4.", api, name, site.Config.Version), nil)
	case misshapen:
		return checkMapWanted(site, fmt.Sprintf("%s takes %s as a map, and refuses a list.", api, name))
	case site.Shape == args.Pairs && site.Plain() && site.Repeated() == nil && kindWantsMap(site.Config.KindPatch):
		return refusal(site, "wrong-shape", fmt.Sprintf("Before Kubernetes 1.36, kind writes %s as a map, and kubeadm refuses a list.", name),
			rule.Safe("make it a map", site.ToMap()))
	case site.Unique():
		return checkUnique(site, options)
	}
	return nil
}

func pathMessage(site *locate.ExtraArgs, api, name string) string {
	if site.Want == args.Map {
		return fmt.Sprintf("%s takes %s as a map, but this operation's path is for a list. End the path with the flag's name, and give its value as a string.", api, name)
	}
	return fmt.Sprintf(`%s takes %s as a list, but this operation's path is for a map. End the path with "-", and give the value as {name: FLAG, value: VALUE}.`, api, name)
}

// kindWantsMap reports whether a merge patch certainly applies to a node whose kubeadm config has arguments as maps.
func kindWantsMap(patch *locate.KindPatch) bool {
	return patch != nil && !patch.JSON && !tree.HasPlaceholder(patch.APIVersion) && slices.ContainsFunc(patch.NodeGroups(), func(node *locate.KindNode) bool {
		api := locate.KindAPI(node.Version)
		return api != "" && api != "v1beta4" && patch.ReadBy(node) && patch.Matches(node.Version)
	})
}

func apiName(config *locate.Config) string {
	switch {
	case config.Bootstrap != nil:
		return "Cluster API " + config.API
	case config.Source == locate.KubeadmFile:
		return "kubeadm " + config.API
	}
	return "kubeadm"
}

func refusal(site *locate.ExtraArgs, code, message string, fix *rule.Fix) []rule.Finding {
	return []rule.Finding{{Code: code, Severity: rule.Error, At: site.Node, Message: message, Fix: fix}}
}

func toPairs(site *locate.ExtraArgs) *rule.Fix {
	for _, arg := range site.Args {
		if site.Config.Patch && arg.ValueNode.Unset() { // this deletes the argument, which a list cannot express
			return nil
		}
	}
	if !site.Plain() {
		return nil
	}
	if site.Config.Patch {
		return rule.Unsafe("make it a list, sorted by name; as a patch, it then replaces the whole list", site.ToPairs())
	}
	return rule.Safe("make it a list, sorted by name", site.ToPairs())
}

func checkMapWanted(site *locate.ExtraArgs, message string) []rule.Finding {
	if site.Repeated() == nil && site.Plain() {
		return refusal(site, "wrong-shape", message, rule.Safe("make it a map", site.ToMap()))
	}
	findings := refusal(site, "wrong-shape", message+" This list holds what a map cannot, such as a repeated name.", nil)
	for _, group := range site.Repeats() {
		finding, _ := repeats.Judge(site, group, "")
		findings = append(findings, finding)
	}
	return findings
}

func checkUnique(site *locate.ExtraArgs, options Options) []rule.Finding {
	var findings []rule.Finding
	for _, group := range site.Repeats() {
		if repeats.Refused(site, group) {
			finding, _ := repeats.Judge(site, group, "")
			findings = append(findings, finding)
		}
	}
	switch {
	case findings != nil:
	case len(site.Args) > convert.MaxArguments:
		message := fmt.Sprintf("%s has %d items, and Cluster API v1beta2 refuses more than %d. Move some to the component's config file.",
			args.Quote(site.Node.Name()), len(site.Args), convert.MaxArguments)
		findings = refusal(site, "over-limit", message, nil)
	case options.Sort && site.Shape == args.Pairs && site.Plain() && !site.Sorted():
		findings = append(findings, rule.Finding{
			Code: "unsorted", Severity: rule.Warning, At: site.Node,
			Message: fmt.Sprintf("%s is not sorted. If the object was born in v1beta1, its first v1beta2 apply can lose a changed argument.",
				args.Quote(site.Node.Name())),
			Fix: rule.Safe("sort it by name, as the option sort asks", site.ToPairs()),
		})
	}
	return findings
}
