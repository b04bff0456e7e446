package effective

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// IsArguments reports whether a key is that of an argument list.
func IsArguments(key string) bool { return key == "extraArgs" || key == "kubeletExtraArgs" }

// IsHeader reports whether a top-level key of a patch only selects the document, and does not set anything in it.
func IsHeader(key string) bool {
	return strings.EqualFold(key, "kind") || strings.EqualFold(key, "apiVersion") || key == "metadata"
}

// Merge returns the combined content of the patches, whether or not kind would apply them.
func Merge(patches ...*locate.KindPatch) *Value {
	document := overlayOn(nil)
	for _, patch := range patches {
		patcher{patch: patch}.apply(document)
	}
	return document
}

// overlayOn returns a map that initially has the contents of base. Changing it does not change base.
func overlayOn(base *Value) *Value { return &Value{form: mapping, base: base} }

// patcher applies one patch.
type patcher struct {
	patch *locate.KindPatch // nil for values that do not come from a kind patch
	api   string            // the document's API version; "" if unknown
}

func (w patcher) apply(document *Value) {
	if !w.patch.JSON {
		w.merge(document, w.patch.Node, true)
		return
	}
	for _, operation := range w.patch.Operations {
		w.applyOperation(document, operation)
	}
}

func (w patcher) merge(target *Value, patch *tree.Node, top bool) {
	entries := patch.Entries()
	last := make(map[string]*tree.Node, len(entries))
	for _, entry := range entries {
		last[entry.Name()] = entry
	}
	for _, entry := range entries {
		if key := entry.Name(); last[key] == entry && (!top || !IsHeader(key)) {
			w.write(target, key, entry)
		}
	}
}

func (w patcher) write(target *Value, key string, node *tree.Node) {
	switch {
	case IsArguments(key):
		w.writeArguments(target, key, node)
	case node.Type() == tree.Map && !node.Placeholder():
		w.merge(w.enter(target, key, node), node, false)
	case node.Unset():
		w.put(target, key, node, deleted)
	case key == "nodeRegistration": // a placeholder here may contain any flag
		w.put(target, key, node, opaque)
	default:
		w.put(target, key, node, leaf)
	}
}

func (w patcher) writeArguments(target *Value, key string, node *tree.Node) {
	list := args.Read(node, "")
	byName := w.api == "v1beta4" && w.patch != nil && !w.patch.JSON
	switch {
	case byName && (node.Unset() || list.Shape == args.Map && w.patch.APIVersion != ""): // kind ignores these (pkg/internal/patch/kubeadm_merge.go)
	case node.Unset():
		w.put(target, key, node, deleted)
	case list.Shape == args.None || len(list.Malformed) > 0 || slices.ContainsFunc(list.Args, func(a *args.Arg) bool { return a.Opaque }),
		target.Get(key).Opaque():
		known := slices.Concat(target.Get(key).allArgs(), list.Args)
		w.put(target, key, node, opaque).args = known
	default:
		arguments := w.enter(target, key, node)
		for _, arg := range list.Args {
			w.writeArgument(arguments, arg)
		}
	}
}

func (w patcher) writeArgument(arguments *Value, arg *args.Arg) {
	w.write(arguments, arg.Flag, arg.ValueNode)
	arguments.own[arg.Flag].args = []*args.Arg{arg}
}

// enter returns the map under key, in a form that can be modified.
func (w patcher) enter(target *Value, key string, node *tree.Node) *Value {
	old := target.Get(key)
	if old.Opaque() {
		return overlayOn(nil) // the value stays unknown, whatever is merged into it
	}
	if old.IsMap() && target.own[key] == old {
		return old
	}
	inner := w.put(target, key, node, mapping)
	if old.IsMap() {
		inner.base, inner.replaces = old, old.replaces
	} else {
		inner.replaces = old != nil
	}
	return inner
}

func (w patcher) put(target *Value, key string, node *tree.Node, form form) *Value {
	value, old := &Value{Node: node, From: w.patch, form: form}, target.Get(key)
	if value.hides = old; old == nil {
		target.keys = append(target.keys, key)
	} else if form == leaf && w.alternativeTo(old.From) && !old.Covers(value) {
		value.form = opaque
	}
	if target.own == nil {
		target.own = map[string]*Value{}
	}
	target.own[key] = value
	return value
}

// alternativeTo reports whether the two patches specify different apiVersions, so that only one of them applies.
func (w patcher) alternativeTo(other *locate.KindPatch) bool {
	return other != nil && w.patch != nil && other.APIVersion != "" && w.patch.APIVersion != "" && other.APIVersion != w.patch.APIVersion
}

func (w patcher) applyOperation(document *Value, operation locate.Operation) {
	keys, value, form := operation.Keys, operation.Value, deleted
	switch op := operation.Node.Get("op").Text(); {
	case op == "test":
		return
	case op == "move":
		w.replace(document, Source(operation), operation.Node, opaque)
		form = opaque
	case op != "remove" && value == nil:
		form = opaque
	}
	var arg *args.Arg
	if last := len(keys) - 1; last > 0 && IsArguments(keys[last-1]) && (keys[last] == "-" || !tree.IsIndex(keys[last])) {
		name := k8s.Canonical(keys[last])
		if value != nil {
			if list := args.Read(value.Graft(keys[last:]), ""); len(list.Args) == 1 {
				arg, name = list.Args[0], list.Args[0].Flag
			}
		}
		if arg != nil || name != "" {
			keys = append(keys[:last:last], name)
		}
	}
	if i := slices.IndexFunc(keys, tree.IsIndex); i >= 0 {
		keys, value, form = keys[:i], nil, opaque
	}
	switch parent := w.replace(document, keys, operation.Node, form); {
	case parent == nil || value == nil:
	case arg != nil:
		w.writeArgument(parent, arg)
	default:
		key := keys[len(keys)-1]
		w.write(parent, key, value.Graft([]string{key}).Get(key))
	}
}

// replace overwrites the value at keys with one of the given form, and returns the map that contains it.
func (w patcher) replace(document *Value, keys []string, at *tree.Node, form form) *Value {
	if len(keys) == 0 || document.Opaque() {
		document.form, document.Node, document.From = opaque, at, w.patch
		return nil
	}
	for _, key := range keys[:len(keys)-1] {
		document = w.enter(document, key, at)
	}
	w.put(document, keys[len(keys)-1], at, form)
	return document
}

// Source returns the keys that a move or copy operation takes its value from.
func Source(operation locate.Operation) []string {
	return strings.Split(operation.Node.Get("from").Text(), "/")[1:]
}
