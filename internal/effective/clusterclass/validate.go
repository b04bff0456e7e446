package clusterclass

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// faults collects why a webhook refuses one resource.
type faults struct {
	kind string
	all  []Error
}

// add takes the fault as a clause, and the advice as a sentence.
func (f *faults) add(at *tree.Node, code, fault, advice string) {
	message := fmt.Sprintf("%s, so Cluster API refuses the %s. %s", fault, f.kind, advice)
	f.all = append(f.all, Error{At: at, Code: code, Message: strings.TrimSpace(message), Certain: true})
}

// refusals follows core/webhooks/admission/patch_validation.go.
func (c *class) refusals() []Error {
	f := &faults{kind: classKind}
	names := map[string]bool{}
	for _, patch := range c.patches {
		if patch.Type() != tree.Map || patch.Placeholder() {
			continue
		}
		name, definitions, external := patch.Get("name"), patch.Get("definitions"), patch.Get("external")
		switch {
		case name.Text() == "":
			f.add(patch, CodeInvalidPatch, "The patch has no name", "Give it one.")
		case name.Text() == "inline":
			f.add(name, CodeInvalidPatch, `The name "inline" is reserved`, "Rename the patch.")
		case names[name.Text()]:
			f.add(name, CodeInvalidPatch, "Two patches are named "+args.Quote(name.Text()), "Rename one of them.")
		case definitions.Unset() == external.Unset() && !c.isFragment():
			f.add(name, CodeInvalidPatch, `The patch does not have exactly one of "definitions" and "external"`, "Give it one of them.")
		}
		names[name.Text()] = true
		c.checkSyntax(f, patch.Get("enabledIf"))
		for _, definition := range definitions.Items() {
			c.checkSelector(f, definition.Get("selector"))
			for _, operation := range definition.Get("jsonPatches").Items() {
				if operation.Type() == tree.Map && !operation.Placeholder() {
					checkPath(f, operation)
					c.checkValue(f, operation)
				}
			}
		}
	}
	return f.all
}

func (c *class) checkSyntax(f *faults, template *tree.Node) {
	if template.Text() == "" {
		return
	}
	var limit limitError
	if err := c.templates.parse(template.Text()).err; err != nil && !errors.Is(err, errUnknown) && !errors.As(err, &limit) {
		f.add(template, CodeTemplateFails, fmt.Sprintf("The template cannot be parsed (%v)", err),
			"Correct it, using only Go's functions and the hermetic ones of sprig.")
	}
}

func (c *class) checkSelector(f *faults, selector *tree.Node) {
	if selector == nil || containsText(selector.Raw(), tree.HasPlaceholder) {
		return
	}
	resources, enabled := selector.Get("matchResources"), false
	check := func(at *tree.Node, r role, what string) {
		enabled = true
		var types []string
		for _, s := range c.slots {
			if s.role != r || slices.Contains(workerRoles, r) && !matchesName(at.Text(), s.workerClass()) && !mayEqual(at.Text(), s.workerClass()) {
				continue
			}
			if matches, _ := s.hasTypeOf(selector); matches {
				return
			}
			if name := args.Quote(s.ref.Get("apiVersion").Text() + " " + s.ref.Get("kind").Text()); !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
		switch {
		case c.isFragment():
		case types != nil:
			f.add(at, CodeMatchesNothing, "The selector matches no template of "+what, "Give it the apiVersion and kind of one: "+strings.Join(types, " or ")+".")
		case slices.Contains(workerRoles, r):
			f.add(at, CodeMatchesNothing, "The class does not define "+what, "Use the name of a class under spec.workers."+string(r)+"s.")
		}
	}
	for _, r := range []role{infrastructureCluster, controlPlane} {
		if at := resources.Get(string(r)); at.True() {
			check(at, r, map[role]string{infrastructureCluster: "the infrastructure cluster", controlPlane: "the control plane"}[r])
		}
	}
	for _, r := range workerRoles {
		for _, name := range resources.Get(string(r)+"Class", "names").Items() {
			if text := name.Text(); strings.Count(text, "*") > 1 || strings.Contains(strings.Trim(text, "*"), "*") {
				enabled = true
				f.add(name, CodeInvalidPatch, `A name may have only one "*", at its start or end`, "List the names instead.")
			} else {
				check(name, r, "the worker class "+args.Quote(text))
			}
		}
	}
	if !enabled {
		f.add(cmp.Or(resources, selector), CodeMatchesNothing, "The selector selects nothing",
			"Set controlPlane, infrastructureCluster, machineDeploymentClass or machinePoolClass under matchResources.")
	}
}

func checkPath(f *faults, operation *tree.Node) {
	op, path := operation.Get("op"), operation.Get("path")
	refusedIndex := func(key string) bool {
		i, err := strconv.Atoi(key)
		return err == nil && (i != 0 || op.Text() != "add")
	}
	switch {
	case op.Placeholder() || path.Placeholder():
	case !slices.Contains([]string{"add", "replace", "remove"}, op.Text()):
		f.add(cmp.Or(op, operation), CodeInvalidPatch, "The operation is "+args.Quote(op.Text()), "Use add, replace or remove.")
	case !strings.HasPrefix(path.Text(), "/spec"):
		f.add(cmp.Or(path, operation), CodeInvalidPatch, `The path does not start with "/spec"`, `Start it with "/spec/template/spec".`)
	case !slices.ContainsFunc(pathKeys(operation), refusedIndex):
	case op.Text() == "add":
		f.add(path, CodeInvalidPatch, "The path has an index other than 0", `Use "0" to prepend or "-" to append.`)
	default:
		f.add(path, CodeInvalidPatch, fmt.Sprintf("The path of a %q has an index", op.Text()), "Replace the whole list instead.")
	}
}

func (c *class) checkValue(f *faults, operation *tree.Node) {
	from := operation.Get("valueFrom")
	if op := operation.Get("op").Text(); op != "add" && op != "replace" || from.Placeholder() {
		return
	}
	variable, template := from.Get("variable"), from.Get("template")
	name, _, _ := strings.Cut(strings.ReplaceAll(variable.Text(), "[", "."), ".")
	switch {
	case operation.Get("value").Unset() == from.Unset():
		f.add(operation, CodeInvalidPatch, `The operation does not have exactly one of "value" and "valueFrom"`, "Give it one of them.")
	case from.Unset(), variable.Placeholder(), template.Type() == tree.Map:
	case (variable.Text() == "") == (template.Text() == ""):
		f.add(from, CodeInvalidPatch, `valueFrom does not have exactly one of "variable" and "template"`, "Give it one of them.")
	case template.Text() != "":
		c.checkSyntax(f, template)
	case strings.HasPrefix(variable.Text(), "builtin."):
		if !isBuiltin(variable.Text()) {
			f.add(variable, CodeMissingVariable, args.Quote(variable.Text())+" is not a builtin variable that valueFrom.variable can read",
				"Correct the name, or read it in valueFrom.template.")
		}
	case c.declared[name] == nil && !c.isFragment():
		f.add(variable, CodeMissingVariable, "The class does not declare the variable "+args.Quote(name), "Declare it under spec.variables, or correct the name.")
	}
}

func isBuiltin(variable string) bool {
	group, field, nested := strings.Cut(strings.TrimPrefix(variable, "builtin."), ".")
	fields := builtinPaths(group)
	return fields != nil && (!nested || slices.Contains(fields, field) || group == "cluster" && (field == "topology" || field == "network"))
}
