package judge

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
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
