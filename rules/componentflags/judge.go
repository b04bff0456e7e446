package componentflags

import (
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// judge holds the names in one place against one version. This file has what flags and gates share.
type judge struct {
	pass    *rule.Pass
	node    *effective.Node
	Version k8s.Version
	reader  string // the program that gets the names
}

// subject names the program with its version.
func (j judge) subject() string { return fmt.Sprintf("%s 1.%d", j.reader, j.Version.Minor) }

// evidence returns the sentence that marks a claim about a release that was never run, or "".
func evidence(minor int) string {
	if minor <= k8s.LastMeasured {
		return ""
	}
	return fmt.Sprintf(" (Known from the source of 1.%d, not measured.)", minor)
}

// removed says that a "flag" or a "feature gate" is gone.
func (j judge) removed(noun, name string, span k8s.Span) string {
	return fmt.Sprintf("%s exits on the %s %s, which was removed in 1.%d.%s", j.subject(), noun, args.Quote(name), span.Last+1, evidence(span.Last+1))
}

// deletion returns the fix for a removed name whose value makes no difference. It is safe only where nothing can be
// running on the name.
func (j judge) deletion(at *tree.Node, span k8s.Span, edits []tree.Edit) *rule.Fix {
	switch own := j.node.VersionsAt(at).OwnVersion; {
	case !own.Known():
		return rule.Unsafe("delete it; the manifests do not settle which version gets it, and an older one still takes it", edits...)
	case !span.RemovedBy(own.Minor):
		return rule.Unsafe(fmt.Sprintf("delete it with the upgrade; your 1.%d still takes it", own.Minor), edits...)
	case j.node.Fragment:
		return rule.Unsafe("delete it from this patch, which uncovers whatever the base sets", edits...)
	}
	return rule.Safe("delete it", edits...)
}

// tooNew says that a name came later. A patch release may have brought it early.
func (j judge) tooNew(noun, name string, span k8s.Span, near k8s.Near) string {
	return fmt.Sprintf("The %s %s came with 1.%d, so %s probably exits on it.%s%s",
		noun, args.Quote(name), span.First, j.subject(), evidence(span.First), suggestion(near))
}

// unknown says that no covered release has a name, or returns "" where that proves too little. Without a version the
// name may be right for an older or newer release, so only a near miss counts.
func (j judge) unknown(noun, name string, nearest func(name string, minor int) k8s.Near) string {
	if j.Version.Known() && !j.Version.Covered() {
		return ""
	}
	near, subject := nearest(name, j.Version.Minor), j.subject()
	if !j.Version.Known() {
		if !near.Typo {
			return ""
		}
		subject = j.reader
	}
	advice := suggestion(near)
	if !near.Typo {
		advice = fmt.Sprintf(" If it was removed before 1.%d, delete it.%s", k8s.FirstCovered, advice)
	}
	return fmt.Sprintf("No release from 1.%d to 1.%d is known to have the %s %s, so %s probably exits on it.%s",
		k8s.FirstCovered, k8s.LastCovered, noun, args.Quote(name), subject, advice)
}

// suggestion proposes a name only for a slip of the pen: the nearest to insecure-port is secure-port.
func suggestion(near k8s.Near) string {
	switch {
	case near.Name == "":
		return ""
	case near.Typo:
		return " Did you mean " + args.Quote(near.Name) + "?"
	}
	return " The nearest name that it takes is " + args.Quote(near.Name) + "."
}
