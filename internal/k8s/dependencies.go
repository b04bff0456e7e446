package k8s

import "sync"

// Dependency says that a component exits if Gate is on while Needs is off.
type Dependency struct {
	Gate, Needs string
	// The defaults are "true", "false", or "" where other settings decide.
	GateDefault, NeedsDefault string
}

// Dependencies returns those that a minor version enforces, which 1.35 was the first to do. The caller must not change them.
func Dependencies(minor int) []Dependency { return dependencies()[minor] }

var dependencies = sync.OnceValue(func() map[int][]Dependency {
	byMinor := map[int][]Dependency{}
	for _, r := range parseAll(dependencyTable, func(r row) row { return r }) {
		byMinor[parseMinor(r[0])] = append(byMinor[parseMinor(r[0])], Dependency{r[1], r[2], r[3], r[4]})
	}
	return byMinor
})
