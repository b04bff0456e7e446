package judge

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

const (
	dropRule = "patch-effects"
	dropCode = "merge-drops-arguments"
)

// finding is one fault in the builds, however many of them have it. Its File is an absolute path.
type finding struct {
	engine.Result          // from the first build that is surest of it
	builds        []*build // that have it
	last          yaml.ResourceIdentifier
	reported      bool // one of those builds is asked about its file
	optedOut      bool // in all of them
	matched       bool // with a result on the files
}

// findingKey is a fault's file, rule and code, with either its position or its text.
type findingKey struct {
	path, rule, code, problem string
	line, column              int
}

func byPosition(path string, r *engine.Result) findingKey {
	return findingKey{path: path, rule: r.Rule, code: r.Code, line: r.Line, column: r.Column}
}

func byText(path string, r *engine.Result) findingKey {
	return findingKey{path: path, rule: r.Rule, code: r.Code, problem: r.Resource.Kind + r.Path + r.Problem}
}

type findings struct {
	list  []*finding
	index map[findingKey][]*finding
}

// find returns the finding that is the same fault as a result in a file, or nil. Messages may differ, as by the
// version that they name, so a finding at the same place will do, unless it is taken.
func (f *findings) find(path string, r *engine.Result, taken func(*finding) bool) *finding {
	here := f.index[byPosition(path, r)]
	i := slices.IndexFunc(here, func(other *finding) bool { return other.Problem == r.Problem })
	if i < 0 {
		i = slices.IndexFunc(here, func(other *finding) bool { return !taken(other) })
	}
	if i < 0 {
		return nil
	}
	return here[i]
}

// collect adds the results of a build to the findings.
func (j *judge) collect(b *build) {
	if j.findings.index == nil {
		j.findings.index = map[findingKey][]*finding{}
	}
	for _, result := range append(b.report.Results, j.droppedArguments(b)...) {
		if result.File == "" { // a resource that a rule adds
			continue
		}
		f := j.findings.find(result.File, &result, func(f *finding) bool { return f.builds[len(f.builds)-1] == b && f.last == result.Resource })
		if f == nil {
			f = &finding{Result: result, optedOut: true}
			j.findings.list = append(j.findings.list, f)
			for _, key := range []findingKey{byPosition(result.File, &result), byText(result.File, &result)} {
				j.findings.index[key] = append(j.findings.index[key], f)
			}
		}
		reaches := union(f.Reaches, result.Reaches)
		if result.Severity == rule.Error && f.Severity != rule.Error {
			f.Result = result
		}
		if len(f.builds) == 0 || f.builds[len(f.builds)-1] != b {
			f.builds = append(f.builds, b)
		}
		f.Reaches, f.last = reaches, result.Resource
		f.reported = f.reported || j.reports(b, result.File)
		f.optedOut = f.optedOut && b.optsOut(&result)
	}
}

func union(first, second []string) []string {
	if len(second) == 0 {
		return first
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(first, second))))
}

// optsOut reports whether a comment opts out of a result's rule, where the value or its resource is written.
func (b *build) optsOut(result *engine.Result) bool {
	comments := b.Comments(result.Position)
	for _, resource := range b.Resources {
		if resource.Kind == result.Resource.Kind && resource.Name == result.Resource.Name && resource.Namespace == result.Resource.Namespace {
			comments += "\n" + b.Comments(resource.Position())
		}
	}
	return slices.Contains(engine.OptOutsIn(comments), result.Rule)
}

// droppedArguments reports the merge patches that replace a list of arguments, and so drop some.
func (j *judge) droppedArguments(b *build) []engine.Result {
	if !j.driver.Reports(dropRule, dropCode) {
		return nil
	}
	var results []engine.Result
	for _, resource := range b.Resources {
		if locate.LookupKind(resource.Kind).Kind == "" {
			continue
		}
		for _, drop := range resource.DroppedArguments() {
			root := tree.New(resource.Node()).Root()
			if slices.Contains(args.Elements(root.Get("metadata", "annotations", "kubeadmend.dev/ignore").Text()), dropRule) {
				continue
			}
			for i, name := range drop.Names {
				drop.Names[i] = args.Quote(name)
			}
			results = append(results, engine.Result{
				Rule: dropRule, Code: dropCode, Severity: rule.Warning, Resource: engine.Identify(root), Path: drop.Path, Position: drop.At,
				Problem: fmt.Sprintf("kustomize replaces the whole list with this one, so the nodes lose %s from %s:%d. "+
					`Repeat what they need here, add to the list with a JSON patch, or give kustomize the schema from "kubeadmend openapi".`,
					engine.Listed(drop.Names), j.show(drop.From.File), drop.From.Line),
			})
		}
	}
	return results
}

// confirm returns the builds' finding for a result on the files, or nil. It looks by text too, since a rule may
// point at another of several places once kustomize has sorted the keys.
func (j *judge) confirm(result *engine.Result, taken func(*finding) bool) *finding {
	path := j.paths[result.File]
	if f := j.findings.find(path, result, taken); f != nil {
		return f
	}
	for _, f := range j.findings.index[byText(path, result)] {
		if !taken(f) && strings.Contains(f.Resource.Name, result.Resource.Name) {
			return f
		}
	}
	return nil
}

// isRefuted reports whether a result on the files says what a node gets, although no build gives that to a node.
// A build without the ClusterClass, or without Clusters, says nothing about what the two give together.
func (j *judge) isRefuted(result *engine.Result) bool {
	if !result.OfNode || j.confirm(result, func(*finding) bool { return false }) != nil {
		return false
	}
	ofCluster := slices.ContainsFunc(result.Reaches, func(name string) bool { return strings.HasPrefix(name, "Cluster ") })
	return j.isBuilt(j.paths[result.File], func(b *build) bool { return !ofCluster || b.hasKind("Cluster") && b.hasKind("ClusterClass") })
}

// addFindings joins the builds' findings with the results on the files.
func (j *judge) addFindings(report *engine.Report) {
	report.Results = slices.DeleteFunc(report.Results, func(r engine.Result) bool { return r.Outcome != engine.Fixed && j.isRefuted(&r) })
	for i := range report.Results {
		if f := j.confirm(&report.Results[i], func(f *finding) bool { return f.matched }); f != nil {
			f.matched = true
			j.correct(&report.Results[i], f)
		}
	}
	optedOut := 0
	for _, f := range j.findings.list {
		switch {
		case f.matched || !f.reported:
		case f.optedOut:
			optedOut++
		default:
			report.Results = append(report.Results, j.withoutFix(f))
		}
	}
	report.OptedOut = max(report.OptedOut, optedOut) // the files' own count may have the same ones
}

// reaches names what a fault reaches. A kustomization that only wraps the file is not worth naming.
func (f *finding) reaches() []string {
	names := slices.Clone(f.Reaches)
	if b := f.builds[0]; len(f.builds) == 1 && (b.Files[f.File] == overlay.Data || b.Files[f.File] == overlay.Manifest && len(b.Bases()) == 1) {
		return names
	}
	for _, b := range f.builds {
		names = append(names, b.name)
	}
	return names
}

// withoutFix returns a finding as a result that only the builds show.
func (j *judge) withoutFix(f *finding) engine.Result {
	result := f.Result
	result.File, result.Reaches, result.NotEnabled = j.show(f.File), f.reaches(), !j.driver.Enabled(f.Rule, f.Code, true)
	switch {
	case result.Outcome == engine.Left:
	case !j.isNamed(f.File):
		result.Withdraw("its file is not among the paths that were given")
	case !slices.ContainsFunc(f.builds, func(b *build) bool { return !b.RunsKubeadmend() }):
		result.Withdraw("only the build shows it, which kubeadmend repairs if it runs there as a transformer with this fix turned on")
	default:
		result.Withdraw("only the build shows it, which kubeadmend can repair if you run it as the overlay's transformer")
	}
	return result
}

// correct gives a result on the files what the builds know better: the version, and all that patches add.
func (j *judge) correct(result *engine.Result, f *finding) {
	built := j.withoutFix(f)
	result.Reaches = union(result.Reaches, built.Reaches)
	worse := f.Severity == rule.Error && result.Severity != rule.Error
	if !worse && !result.OfNode || f.optedOut {
		return
	}
	result.Severity, result.NotEnabled = f.Severity, result.NotEnabled || worse && built.NotEnabled
	switch {
	case result.Outcome != engine.Left:
		result.Problem = f.Problem
	case !strings.HasPrefix(result.Problem, f.Problem): // it may go on to say why there is no fix
		result.Problem = built.Problem
	}
}
