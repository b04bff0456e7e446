package k8s

import (
	"regexp"
	"strconv"
	"sync"
)

// The minor versions in this file are those of etcd 3.x.

// DefaultEtcd returns the etcd that a release's kubeadm installs, or 0 if the tables do not cover the release.
func DefaultEtcd(minor int) int {
	release, _ := releaseTable.find("1." + strconv.Itoa(minor))
	return parseMinor(release[3])
}

var etcdTagPattern = regexp.MustCompile(`^v?3\.(\d{1,2})\.\d+(?:$|[-+_@])`)

// ParseEtcdTag returns the etcd that an image tag such as 3.6.5-0 names, or 0.
func ParseEtcdTag(tag string) int {
	match := etcdTagPattern.FindStringSubmatch(tag)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1])
	return minor
}

// EtcdFlag is one flag of etcd, with the minor versions whose newest patch release takes it.
type EtcdFlag struct {
	Name string
	Span
}

func parseEtcdFlag(r row) EtcdFlag { return EtcdFlag{r[0], Span{parseMinor(r[1]), parseMinor(r[2])}} }

// EtcdFlags returns the flags of each etcd that a covered release installs.
func EtcdFlags() []EtcdFlag { return parseAll(etcdFlagTable, parseEtcdFlag) }

// LookupEtcdFlag looks up a flag of etcd.
func LookupEtcdFlag(name string) (EtcdFlag, bool) {
	r, found := etcdFlagTable.find(name)
	return parseEtcdFlag(r), found
}

// NearestEtcdFlag returns the flag that is most like name, among those of that minor version, or of any for 0.
func NearestEtcdFlag(name string, minor int) Near { return nearest(etcdSpellings(), name, minor) }

var etcdSpellings = sync.OnceValue(func() []spelling {
	var spellings []spelling
	for _, flag := range EtcdFlags() {
		spellings = append(spellings, spell(flag.Name, flag.Span))
	}
	return spellings
})
