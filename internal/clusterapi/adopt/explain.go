package adopt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// patchFile is the file in which the printed commands expect the patches.
const patchFile = "adopt.json"

// explain describes the ownership and the commands to run. It never shows an argument's value, which may be a secret.
func explain(adoptions []adoption) string {
	var out strings.Builder
	var needed []adoption
	for _, a := range adoptions {
		a.describe(&out)
		if a.needed() {
			needed = append(needed, a)
		}
	}
	if len(needed) == 0 {
		return out.String() + "Nothing to do: the patch is empty.\n"
	}
	fmt.Fprintf(&out, "\nOnce patched, the next apply by %s removes any of these arguments that its manifest lacks.\n", shown(needed[0].manager))
	if len(needed) == 1 {
		fmt.Fprintf(&out, "Save the output as %s and run:\n  %s %s\n", patchFile, needed[0].command(), patchFile)
	} else {
		fmt.Fprintf(&out, "The output has a line for each object. Save it as %s and run:\n", patchFile)
		for i, a := range needed {
			fmt.Fprintf(&out, "  sed -n %dp %s | %s /dev/stdin\n", i+1, patchFile, a.command())
		}
	}
	return out.String() + "If kubectl says that the request was rejected, the object has changed since you read it: start again.\n"
}

func (a *adoption) describe(out *strings.Builder) {
	title := a.kind + " " + shown(strings.TrimPrefix(a.namespace+"/"+a.name, "/"))
	switch {
	case a.needed():
		fmt.Fprintf(out, "%s: in an apply by %s, these arguments can be refused if changed, and are left behind if removed:\n", title, shown(a.manager))
	case slices.ContainsFunc(a.lists, func(l list) bool { return len(l.arguments) > 0 }):
		fmt.Fprintf(out, "%s: %s alone owns every argument.\n", title, shown(a.manager))
	default:
		fmt.Fprintf(out, "%s: no arguments.\n", title)
		return
	}
	for i, c := range a.claims {
		if i == 0 || !slices.Equal(c.list, a.claims[i-1].list) {
			fmt.Fprintf(out, "  %s\n", strings.Join(a.path(c.list), "."))
		}
		fmt.Fprintf(out, "    %s: owned by %s\n", shown(c.name), owners(c.owners))
	}
	if len(a.entries) == 0 {
		out.WriteString("  It has no managedFields. Either they were wiped, or kubectl ran without --show-managed-fields.\n" +
			"  The patch applies only if they were wiped. Otherwise the API server rejects it.\n")
	}
	if slices.ContainsFunc(a.newEntries(), func(e entry) bool { return !e.usesLists() }) {
		out.WriteString("  Some fields are recorded in v1beta1. Keep the manifest's argument lists sorted by name (ssa-safe-list's\n" +
			"  sort: true), or an apply can still be refused, or lose the argument that it changes.\n")
	}
}

func owners(entries []entry) string {
	if len(entries) == 0 {
		return "nobody"
	}
	var names []string
	for _, e := range entries {
		_, version, _ := strings.Cut(e.APIVersion, "/")
		names = append(names, fmt.Sprintf("%s (%s, %s)", shown(e.Manager), shown(e.Operation), shown(version)))
	}
	return strings.Join(names, " and ")
}

// command returns the kubectl command, without the name of the patch file. It specifies v1beta2, because a write
// through v1beta1 sorts the argument lists.
func (a *adoption) command() string {
	group, _, _ := strings.Cut(a.apiVersion, "/")
	command := "kubectl patch " + word(strings.ToLower(a.kind)+"s.v1beta2."+group+"/"+a.name)
	if a.namespace != "" {
		command += " --namespace=" + word(a.namespace)
	}
	return command + " --type=json --patch-file"
}

// shown quotes text from the input unless it is one plain word.
func shown(s string) string {
	if quoted := strconv.Quote(s); s == "" || quoted[1:len(quoted)-1] != s || strings.Contains(s, " ") {
		return quoted
	}
	return s
}

// word quotes s as one shell word. It drops NUL bytes, which no shell can pass.
func word(s string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(s, "\x00", ""), syntax.LangBash)
	return quoted
}
