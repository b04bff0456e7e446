package engine

import (
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
)

// The kubeadmend command calls the same processor as any other program. It also needs the counts for its summary,
// which a ResourceList has no place for, and which should not become part of the public API.
var watched sync.Map // *framework.ResourceList to *Report

// Watch runs a processor on a list, and returns its report in place of the results that it would add.
func Watch(processor framework.ResourceListProcessor, list *framework.ResourceList) (report Report, err error) {
	watched.Store(list, &report)
	defer watched.Delete(list)
	if err = processor.Process(list); report.Failed { // the error is the results
		return report, nil
	}
	return report, err
}

// AddTo appends the report to a list's results, or hands it to the one who watches the list.
func (r *Report) AddTo(list *framework.ResourceList) {
	if report, found := watched.Load(list); found {
		*report.(*Report) = *r
		return
	}
	list.Results = slices.AppendSeq(list.Results, r.KRM())
}
