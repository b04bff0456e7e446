package k8s

import (
	_ "embed"
	"sort"
	"strings"
)

var (
	//go:embed data/repeats.tsv
	repeatTable table
	//go:embed data/flags.tsv
	flagTable table
	//go:embed data/gates.tsv
	gateTable table
	//go:embed data/gate-dependencies.tsv
	dependencyTable table
	//go:embed data/releases.tsv
	releaseTable table
	//go:embed data/kubeadm-gates.tsv
	kubeadmGateTable table
	//go:embed data/etcd-flags.tsv
	etcdFlagTable table
	//go:embed data/kubelet-fields.tsv
	kubeletFieldTable table
	//go:embed data/flag-types.tsv
	flagTypeTable table
	//go:embed data/names.tsv
	nameTable table
)

// table is tab-separated text: a header, and then rows. Lookups use binary search on the text, so a run pays nothing to load it.
type table string

// row is the cells of one line.
type row [6]string

func parseRow(line string) row {
	var r row
	line, _, _ = strings.Cut(line, "\n")
	for i := range r {
		r[i], line, _ = strings.Cut(line, "\t")
	}
	return r
}

func (t table) body() string {
	_, body, _ := strings.Cut(string(t), "\n")
	return body
}

// find returns the row that starts with these cells. The rows must be in bytewise order.
func (t table) find(cells ...string) (row, bool) {
	body, key := t.body(), strings.Join(cells, "\t")+"\t"
	from := func(i int) string { return body[strings.LastIndexByte(body[:i], '\n')+1:] }
	rest := from(sort.Search(len(body), func(i int) bool { return from(i) >= key }))
	r := parseRow(rest)
	for i, cell := range cells {
		if r[i] != cell || rest == "" {
			return row{}, false
		}
	}
	return r, true
}

func parseAll[T any](t table, parse func(row) T) []T {
	var all []T
	for line := range strings.Lines(t.body()) {
		all = append(all, parse(parseRow(line)))
	}
	return all
}
