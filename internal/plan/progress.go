package plan

import (
	"sync/atomic"

	"github.com/kubeadmend/kubeadmend/internal/parallel"
)

// Progress is called from several goroutines as a step of a comparison advances. It may be nil.
type Progress func(step string, done, total int)

func (p Progress) report(step string, done, total int) {
	if p != nil {
		p(step, done, total)
	}
}

// each calls work for each index below n, on all cores, as one step.
func (p Progress) each(step string, n int, work func(i int)) {
	var done atomic.Int64
	p.report(step, 0, n)
	parallel.For(n, func(i int) {
		work(i)
		p.report(step, int(done.Add(1)), n)
	})
}

// stepSize is how many overlays are built, or topologies rendered, between two reports.
const stepSize = 64
