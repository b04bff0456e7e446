package k8s

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Versioned returns the components whose flags and gates were measured in each release up to LastMeasured. The tables
// also have the flags of kube-proxy, from source.
func Versioned() []Component { return []Component{APIServer, ControllerManager, Scheduler, Kubelet} }

// Span is the minor versions that take a name.
type Span struct {
	First int // FirstCovered stands for any earlier one too
	Last  int // 0 while LastCovered takes it
}

// RemovedBy reports whether that minor version, or an earlier one, removed the name.
func (s Span) RemovedBy(minor int) bool { return s.Last != 0 && minor > s.Last }

// Has reports whether a covered minor version takes the name.
func (s Span) Has(minor int) bool { return s.First <= minor && !s.RemovedBy(minor) }

func parseMinor(cell string) int {
	if cell == "" {
		return 0
	}
	_, digits, _ := strings.Cut(cell, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

// History is one flag of one component through the releases.
type History struct {
	Component Component
	Name      string
	Span
	WindowsOnly bool

	deleteIsSafe string
}

func parseHistory(r row) History {
	return History{Component(r[0]), r[1], Span{parseMinor(r[2]), parseMinor(r[3])}, strings.HasSuffix(r[5], "Windows only"), r[4]}
}

// Histories returns every flag that any covered release takes.
func Histories() []History { return parseAll(flagTable, parseHistory) }

// History looks up a flag by its canonical name.
func (c Component) History(name string) (History, bool) {
	r, found := flagTable.find(string(c), name)
	return parseHistory(r), found
}

// Dispensable reports whether the component behaves without the removed flag as it did with this value.
func (h History) Dispensable(value string) bool {
	only, some := strings.CutPrefix(h.deleteIsSafe, "only:")
	if !some {
		return h.deleteIsSafe == "yes"
	}
	return slices.ContainsFunc(strings.Split(only, "|"), func(safe string) bool { return spells(value, strings.Trim(safe, `"`)) })
}

// spells reports whether a value is the canonical one, or another spelling of that boolean or duration.
func spells(value, canonical string) bool {
	if on, err := strconv.ParseBool(value); err == nil && strconv.FormatBool(on) == canonical {
		return true
	}
	duration, err := time.ParseDuration(value)
	return value == canonical || err == nil && duration.String() == canonical
}

// Gate is one feature gate through the releases. The Versioned components all take the same gates.
type Gate struct {
	Name string
	Span
	LockedFrom  int // 0 if it never was
	LockedValue bool
}

func parseGate(r row) Gate {
	return Gate{r[0], Span{parseMinor(r[1]), parseMinor(r[2])}, parseMinor(r[3]), r[4] == "true"}
}

// Gates returns every gate that any covered release takes.
func Gates() []Gate { return parseAll(gateTable, parseGate) }

// LookupGate looks up a gate. Names are case-sensitive.
func LookupGate(name string) (Gate, bool) {
	r, found := gateTable.find(name)
	return parseGate(r), found
}

// LockedBy reports whether that minor version, or an earlier one, locked the gate.
func (g Gate) LockedBy(minor int) bool { return g.LockedFrom != 0 && minor >= g.LockedFrom }
