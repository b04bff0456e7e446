package engine

import (
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
)

// The kubeadmend command calls the same processor as any other program. It also needs the counts for its summary,
// which a ResourceList has no place for, and which should not become part of the public API.
var watched sync.Map // *framework.ResourceList to *Report

// Watch runs a processor on a list, and returns the report behind the results that it adds.
func Watch(processor framework.ResourceListProcessor, list *framework.ResourceList) (report Report, err error) {
	watched.Store(list, &report)
	defer watched.Delete(list)
	if err = processor.Process(list); report.Failed { // the error is the results
		return report, nil
	}
	return report, err
}

// AddTo appends the report to a list's results.
func (r *Report) AddTo(list *framework.ResourceList) {
	list.Results = slices.AppendSeq(list.Results, r.KRM())
	if report, found := watched.Load(list); found {
		*report.(*Report) = *r
	}
}
