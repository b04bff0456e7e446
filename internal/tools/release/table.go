package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// row is the cells of one line of a table, by the names of their columns.
type row map[string]string

// minor returns the minor version in a cell such as 1.34 or 3.6, and 0 for an empty one.
func (r row) minor(column string) int {
	_, digits, _ := strings.Cut(r[column], ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

func (r row) span() k8s.Span { return k8s.Span{First: r.minor("first"), Last: r.minor("last")} }

func minorCell(minor int) string { return "1." + strconv.Itoa(minor) }

// table is a tab-separated file with a header.
type table struct {
	path    string
	columns []string
	keys    int // how many columns identify a row
	rows    map[string]row
}

func readTable(path string, keys int) (*table, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	t := &table{path, strings.Split(lines[0], "\t"), keys, map[string]row{}}
	for n, line := range lines[1:] {
		cells := strings.Split(line, "\t")
		if len(cells) != len(t.columns) {
			return nil, fmt.Errorf("%s:%d: the row has %d cells, and the header %d", path, n+2, len(cells), len(t.columns))
		}
		r := t.ensure(cells[:keys]...)
		for i, cell := range cells {
			r[t.columns[i]] = cell
		}
	}
	return t, nil
}

func (t *table) get(key ...string) row { return t.rows[strings.Join(key, "\t")] }

// ensure returns the row with this key, and adds it if it is missing.
func (t *table) ensure(key ...string) row {
	if t.get(key...) == nil {
		r := row{}
		for i, cell := range key {
			r[t.columns[i]] = cell
		}
		t.rows[strings.Join(key, "\t")] = r
	}
	return t.get(key...)
}

func (t *table) write() error {
	var lines []string
	for _, r := range t.rows {
		cells := make([]string, len(t.columns))
		for i, column := range t.columns {
			cells[i] = r[column]
		}
		lines = append(lines, strings.Join(cells, "\t")+"\n")
	}
	slices.Sort(lines)
	return os.WriteFile(t.path, []byte(strings.Join(t.columns, "\t")+"\n"+strings.Join(lines, "")), 0o644)
}

// observation is one minor version of a program, and the newest one that the table covers with it.
type observation struct {
	major, minor, newest int
}

// observe records whether the release has the name with this key, in the columns first and last.
func (t *table) observe(o observation, present bool, key ...string) error {
	r := t.ensure(key...)
	var minors []int
	for minor := range o.newest + 1 {
		if minor == o.minor && present || minor != o.minor && r["first"] != "" && r.span().Has(minor) {
			minors = append(minors, minor)
		}
	}
	if minors == nil {
		delete(t.rows, strings.Join(key, "\t"))
		return nil
	}
	first, last := minors[0], minors[len(minors)-1]
	if last-first+1 != len(minors) {
		return fmt.Errorf("%s: %s is in %d.%d and %[3]d.%[5]d but not in each release between, which the table cannot express", t.path, key, o.major, first, last)
	}
	r["first"], r["last"] = fmt.Sprintf("%d.%d", o.major, first), ""
	if last < o.newest {
		r["last"] = fmt.Sprintf("%d.%d", o.major, last)
	}
	return nil
}

// observeAll records that the release has exactly these names, in a table whose key is the name.
func observeAll[V any](t *table, o observation, names map[string]V) error {
	for name := range names {
		t.ensure(name)
	}
	var errs []error
	for name := range t.rows {
		_, present := names[name]
		errs = append(errs, t.observe(o, present, name))
	}
	return errors.Join(errs...)
}

// tables is all that the generator maintains.
type tables struct {
	releases, flags, gates, kubeadmGates, etcdFlags, flagTypes, names, dependencies *table
}

func readTables(dir string) (tables, error) {
	var errs []error
	read := func(name string, keys int) *table {
		t, err := readTable(filepath.Join(dir, name), keys)
		errs = append(errs, err)
		return t
	}
	t := tables{
		read("releases.tsv", 1), read("flags.tsv", 2), read("gates.tsv", 1), read("kubeadm-gates.tsv", 1), read("etcd-flags.tsv", 1),
		read("flag-types.tsv", 2), read("names.tsv", 2), read("gate-dependencies.tsv", 3),
	}
	return t, errors.Join(errs...)
}

func (t tables) write() error {
	return errors.Join(t.releases.write(), t.flags.write(), t.gates.write(), t.kubeadmGates.write(), t.etcdFlags.write(), t.flagTypes.write(),
		t.names.write(), t.dependencies.write())
}

// newest returns the highest minor version in a column of releases.tsv.
func (t tables) newest(column string) int {
	newest := 0
	for _, r := range t.releases.rows {
		newest = max(newest, r.minor(column))
	}
	return newest
}

func (t tables) last() int { return t.newest("release") }

func (t tables) observation(r release) observation { return observation{1, r.minor(), t.last()} }

// markEvidence says whether a row of flags.tsv or gates.tsv rests on releases that were never run.
func markEvidence(r row) {
	switch span := r.span(); {
	case r == nil:
	case span.First > k8s.LastMeasured || r["component"] == string(k8s.Proxy):
		r["evidence"] = "source"
	case span.Last >= k8s.LastMeasured || r.minor("locked_from") > k8s.LastMeasured:
		r["evidence"] = "measured to " + minorCell(k8s.LastMeasured)
	default:
		r["evidence"] = "measured"
	}
}
