package clusterclass

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// document is a copy of a template that patches are applied to.
type document struct {
	root    *yaml.Node
	sources tree.Sources
	// maybe has the values that exist only if an undecided patch is enabled, or only if it is not. They stay in place
	// so that later operations can be checked, and become unknown at the end.
	maybe map[*yaml.Node]*tree.Node
	// implicit has what the API server adds to the template. It is taken out again unless a patch changed it.
	implicit []implicitField
	// opaque is set once the document may differ from Cluster API's anywhere, so that nothing is known to be missing.
	opaque bool
	// otherProvider is set for a template that is not kubeadm's, to which its schema or webhooks may add defaults.
	otherProvider bool
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pathKeys(operation *tree.Node) []string {
	keys := strings.Split(operation.Get("path").Text(), "/")[1:]
	for i, key := range keys {
		if strings.Contains(key, "~") {
			keys[i] = pointerEscapes.Replace(key)
		}
	}
	return keys
}

func lastKey(operation *tree.Node) string {
	if keys := pathKeys(operation); len(keys) > 0 {
		return keys[len(keys)-1]
	}
	return ""
}

// applyTo makes the changes as github.com/evanphx/json-patch/v5 does, but goes on after a failure.
func (e *evaluation) applyTo(d *document) {
	for _, c := range e.changes {
		path, keys := c.operation.Get("path"), pathKeys(c.operation)
		if c.operation == nil || len(keys) == 0 || !slices.Contains([]string{"add", "replace", "remove"}, c.operation.Get("op").Text()) {
			d.opaque = true // an external patch, or an operation that is refused or has placeholders
			continue
		}
		parent := d.root
		for i := 0; i < len(keys)-1 && parent != nil && !isUnknown(parent); i++ {
			parent = e.descend(d, c, parent, keys[:i+1])
		}
		switch {
		case parent == nil || isUnknown(parent):
			e.doubt("what the patch %s changes is not known", c.patch)
		case parent.Kind == yaml.MappingNode:
			e.changeMap(d, c, parent, keys[len(keys)-1])
		case parent.Kind == yaml.SequenceNode:
			e.changeList(d, c, parent, keys)
		default:
			e.cannotApply(d, c, CodeMissingPath, fmt.Sprintf("%s is a single value, so nothing can be under it. Correct the path.", args.Quote(keys[len(keys)-2])))
		}
		d.opaque = d.opaque || path.Placeholder()
	}
	d.finish()
}

// descend returns the child of parent that the last of the keys names, or nil after a failure.
func (e *evaluation) descend(d *document, c change, parent *yaml.Node, keys []string) *yaml.Node {
	key := keys[len(keys)-1]
	if parent.Kind == yaml.SequenceNode {
		i, err := strconv.Atoi(key)
		switch {
		case err != nil:
			e.cannotApply(d, c, CodeKeyOnList, keyOnList(keys[len(keys)-2], key))
		case i < 0 || i >= len(parent.Content):
			e.cannotApply(d, c, CodeMissingPath, fmt.Sprintf("The list %s has no item %d. Correct the path.", args.Quote(keys[len(keys)-2]), i))
		case slices.ContainsFunc(parent.Content[:i+1], func(item *yaml.Node) bool { return d.maybe[item] != nil }):
			d.maybe[parent] = c.operation // which item it is depends on another patch
		default:
			return parent.Content[i]
		}
		return nil
	}
	if child := get(parent, key); child != nil && child.ShortTag() != yaml.NodeTagNull {
		return child
	}
	advice := "A patch does not create the parents of its path: add it in an earlier operation, or give it content in the template."
	if written := d.sources[d.root].Get(keys...); written != nil && !containsValue(written) {
		advice = "It is empty in the template, and the API server drops empty values: add it in an earlier operation."
	}
	if e.cannotApply(d, c, CodeMissingPath, fmt.Sprintf("%s has no %s. %s", e.templateName(), args.Quote(key), advice)) {
		e.failures[len(e.failures)-1].cause = e.templateName() + strings.Join(keys, "/")
	} else {
		d.write(parent, key, unknownNode(), c.operation.Get("path"))
	}
	return nil
}

func containsValue(n *tree.Node) bool {
	return n.Text() != "" || slices.ContainsFunc(n.Entries(), containsValue) || len(n.Items()) > 0
}

func keyOnList(list, key string) string {
	if key == "-" {
		return fmt.Sprintf(`"-" is the end of the list %s, which only "add" can use, as the last part of its path. Correct the path.`, args.Quote(list))
	}
	advice := fmt.Sprintf(`Append to it with a path that ends in "%s/-".`, list)
	if strings.HasSuffix(list, "xtraArgs") {
		advice = fmt.Sprintf(`End the path in "%s/-", and give a value with "name" and "value".`, list)
	}
	return fmt.Sprintf("%s is a list, so it has no key %s. %s", args.Quote(list), args.Quote(key), advice)
}

func (e *evaluation) templateName() string {
	return "The " + e.user.ref.Get("kind").Text() + " " + args.Quote(e.user.ref.Get("name").Text())
}

// cannotApply records a failure and returns true, unless something unknown may make the operation work.
func (e *evaluation) cannotApply(d *document, c change, code, reason string) bool {
	path := c.operation.Get("path")
	if d.opaque || path.Placeholder() {
		e.doubt("what the patch %s changes is not known", c.patch)
		return false
	}
	if d.otherProvider {
		reason += " This does not apply if the provider fills in the field by default."
	}
	certain := !c.maybe && !d.otherProvider && (e.user.cluster != nil || e.user.anyValues)
	e.failures = append(e.failures, e.failure(c, path, code, certain, reason))
	return true
}

func (e *evaluation) changeMap(d *document, c change, parent *yaml.Node, key string) {
	op, path, old := c.operation.Get("op").Text(), c.operation.Get("path"), get(parent, key)
	if old == nil && op != "add" {
		advice := map[string]string{"replace": `Use "add", which also replaces.`, "remove": "Delete the operation."}[op]
		e.cannotApply(d, c, CodeMissingPath, fmt.Sprintf("%s has no %s to %s. %s", e.templateName(), args.Quote(key), op, advice))
	}
	if old != nil && op != "remove" {
		e.checkDiscarded(d, c, key, old)
	}
	switch {
	case op == "remove" && c.maybe && old != nil:
		d.maybe[old] = path
	case op == "remove":
		remove(parent, key)
	case c.maybe && old != nil:
		d.write(parent, key, unknownNode(), path)
	default:
		d.write(parent, key, d.copyValue(c), path)
	}
}

func (e *evaluation) changeList(d *document, c change, list *yaml.Node, keys []string) {
	op, key := c.operation.Get("op").Text(), keys[len(keys)-1]
	switch {
	case op == "add" && key == "-":
		list.Content = append(list.Content, d.copyValue(c))
	case op == "add" && key == "0":
		list.Content = slices.Insert(list.Content, 0, d.copyValue(c))
	case key != "-" && tree.IsIndex(key): // the webhook refuses the class, but an older one may be stored
		d.maybe[list] = c.operation.Get("path")
	default:
		e.cannotApply(d, c, CodeKeyOnList, keyOnList(keys[len(keys)-2], key))
	}
}

func (d *document) copyValue(c change) *yaml.Node {
	value := d.sources.Copy(c.value)
	if c.maybe {
		d.maybe[value] = c.operation.Get("path")
	}
	return value
}

// write sets a key of a map. A new key, and a value without a source, trace to the operation's path.
func (d *document) write(parent *yaml.Node, key string, value *yaml.Node, path *tree.Node) {
	if d.sources[value] == nil {
		d.sources[value] = path
	}
	if i := valueIndex(parent, key); i >= 0 {
		parent.Content[i] = value
	} else if parent.Kind == yaml.MappingNode {
		name := yamledit.String(key)
		d.sources[name], parent.Content = path, append(parent.Content, name, value)
	}
}

// finish makes the undecided values unknown, and takes out what only the API server added.
func (d *document) finish() {
	for node, source := range d.maybe {
		*node, d.sources[node] = *unknownNode(), source
	}
	for _, field := range slices.Backward(d.implicit) {
		if value := get(field.parent, field.key); value != nil && string(compact(nil, tree.New(value).Root())) == field.text {
			remove(field.parent, field.key)
		}
	}
}
