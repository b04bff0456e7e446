package patcheffects

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// outline has every path that may exist in a generated document. A patch only ever adds to it, so a path that it lacks
// is certainly missing, whichever of the earlier patches apply.
type outline struct {
	form   tree.Type // Map, List, Null, String for any other scalar, or anything
	fields map[string]*outline
	item   *outline // of a list: all of its items together, or nil
}

// anything is the form of a value under which every path may exist.
const anything tree.Type = "anything"

// parseOutline reads a sample of a document, in which $ANY stands for anything.
func parseOutline(sample string) *outline {
	return (*outline)(nil).with(tree.New(yaml.MustParse(sample).YNode()).Root())
}

// with adds the paths of a value. It returns the outline, or a new one if that is nil.
func (o *outline) with(value *tree.Node) *outline {
	form := value.Type()
	switch {
	case value == nil || value.Placeholder():
		form = anything
	case value.Scalar():
		form = tree.String
	}
	switch {
	case o == nil || o.form == tree.Null:
		o = &outline{form: form, fields: map[string]*outline{}}
	case form != o.form && form != tree.Null:
		o.form = anything
	}
	if o.form == anything {
		return o
	}
	for _, entry := range value.Entries() {
		switch name := entry.Name(); {
		case isDirective(name):
		case entry.Key().Placeholder():
			o.form = anything
		default:
			o.fields[name] = o.fields[name].with(entry)
		}
	}
	for _, item := range value.Items() {
		o.item = o.item.with(item)
	}
	return o
}

// isDirective reports whether a key is an instruction of a strategic merge patch.
func isDirective(key string) bool {
	name, _, _ := strings.Cut(key, "/")
	return name == "$patch" || name == "$retainKeys" || name == "$setElementOrder" || name == "$deleteFromPrimitiveList"
}

// obstacle is why an operation cannot be applied.
type obstacle struct {
	code   string
	at     *tree.Node
	reason string // in full sentences
	null   bool   // the path leads through a null
}

// apply adds what an operation writes, and returns why it fails, or nil. document names the target at the start of a
// sentence. replaceAdds is set for json-patch v4, in which a replace works on a key that is missing.
func (o *outline) apply(operation locate.Operation, document string, replaceAdds bool) *obstacle {
	op, path, keys := operation.Node.Get("op"), operation.Node.Get("path"), operation.Keys
	if failure := malformed(operation); failure != nil {
		return failure
	}
	if len(keys) == 0 || op.Placeholder() || path.Placeholder() {
		o.form = anything
		return nil
	}
	writes := op.Text() != "remove" && op.Text() != "test"
	mayLack := op.Text() != "remove" && (op.Text() != "replace" || replaceAdds)
	var failure *obstacle
	for i, key := range keys {
		last, parent := i == len(keys)-1, args.Quote("/"+strings.Join(keys[:i], "/"))
		next := o.fields[key]
		switch {
		case o.form == anything:
			return failure
		case o.form == tree.List && !tree.IsIndex(key):
			return &obstacle{code: clusterclass.CodeKeyOnList, at: path,
				reason: fmt.Sprintf(`%s is a list, so it has no key %s. Use an index, or "-" to append.`, parent, args.Quote(key))}
		case o.form == tree.List:
			next = o.item
		case o.form != tree.Map:
			failure = &obstacle{code: clusterclass.CodeMissingPath, at: path, null: o.form == tree.Null,
				reason: fmt.Sprintf("%s has no map or list at %s. Add one in an earlier operation, or use a merge patch.", document, parent)}
			o.form = anything
			return failure
		case next == nil && (!last || !mayLack):
			failure = missing(path, document, keys[:i+1], last)
		}
		if next == nil && !last {
			next = &outline{form: anything} // so that later operations on this path are not reported too
		} else if last && writes {
			next = next.with(operation.Value)
		}
		if o.form == tree.List {
			o.item = next
		} else if next != nil {
			o.fields[key] = next
		}
		o = next
	}
	return failure
}

func missing(path *tree.Node, document string, keys []string, last bool) *obstacle {
	advice := "A JSON patch does not create the parents of its path: add it in an earlier operation, or use a merge patch."
	if last {
		advice = `Use "add" to set it, or correct the path.`
	}
	return &obstacle{code: clusterclass.CodeMissingPath, at: path, reason: fmt.Sprintf("%s has no %s. %s", document, args.Quote("/"+strings.Join(keys, "/")), advice)}
}

// malformed returns what is wrong with an operation, whatever it is applied to, or nil.
func malformed(operation locate.Operation) *obstacle {
	item := operation.Node
	op, path := item.Get("op"), item.Get("path")
	invalid := func(key, reason string) *obstacle {
		return &obstacle{code: clusterclass.CodeInvalidPatch, at: item.Follow([]string{key}), reason: reason}
	}
	switch op.Text() {
	case "add", "replace", "remove", "move", "copy", "test":
	default:
		if !item.Placeholder() && !op.Placeholder() {
			return invalid("op", `Each operation needs an "op" of add, replace, remove, move, copy or test.`)
		}
	}
	if !item.Placeholder() && !path.Placeholder() && (path.Unset() || path.Text() != "" && !strings.Contains(path.Text(), "/")) {
		return invalid("path", `Each operation needs a "path" such as /a/b.`)
	}
	return nil
}
