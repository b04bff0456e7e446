package k8s

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// The tables cover the Kubernetes 1.x releases from FirstCovered to LastCovered. What they say about those after
// LastMeasured comes from source alone.
const (
	FirstCovered = 29
	LastMeasured = 34
)

// Version is a Kubernetes 1.x version. The zero value is an unknown version.
type Version struct {
	Minor int
	Patch int // negative when not given
}

var versionPattern = regexp.MustCompile(`^(?:(?:stable|latest)-|ci/)?v?1\.(\d{1,3})(?:\.(\d{1,4}))?(?:$|[-+_])`)

// ParseVersion reads v1.34.3, 1.34 and the like, with any suffix after a "-" or "+". Anything else is unknown.
func ParseVersion(text string) Version {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}
	}
	minor, _ := strconv.Atoi(match[1])
	patch, err := strconv.Atoi(match[2])
	if err != nil {
		patch = -1
	}
	return Version{minor, patch}
}

// Known reports whether there is a version at all.
func (v Version) Known() bool { return v.Minor > 0 }

// Covered reports whether the tables of flags and gates speak of this version.
func (v Version) Covered() bool { return FirstCovered <= v.Minor && v.Minor <= LastCovered }

// Compare orders versions, the unknown one first.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch))
}

func (v Version) String() string {
	if v.Patch < 0 {
		return fmt.Sprintf("1.%d", v.Minor)
	}
	return fmt.Sprintf("1.%d.%d", v.Minor, v.Patch)
}

// SortsArguments reports whether this kubeadm is known to sort a v1beta4 list's repeats by value,
// instead of keeping the order in which they were written.
func (v Version) SortsArguments() bool {
	keepsOrderFrom := map[int]int{32: 12, 33: 8, 34: 4, 35: 1}
	return v.Minor == 31 || v.Patch >= 0 && v.Patch < keepsOrderFrom[v.Minor]
}
