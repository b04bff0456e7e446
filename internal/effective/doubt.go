package effective

// Doubt is the reason why a value is unknown. The zero value means that there is no such reason.
type Doubt struct {
	// Cause names what may set or change the value, such as "a patch of its ClusterClass".
	Cause string
	// Likely is set if the cause probably does set the value. A finding that assumes otherwise is then dropped, instead
	// of being reported as a warning.
	Likely bool
}

var (
	placeholder = Doubt{Cause: "a placeholder", Likely: true}
	// ClassPatches is the doubt about a template whose ClusterClass is not in the input.
	ClassPatches = Doubt{Cause: "a patch of its ClusterClass"}
)

// Or returns the stronger of two doubts: a Likely one, or else the first that is set.
func (d Doubt) Or(other Doubt) Doubt {
	if d.Cause == "" || other.Likely && !d.Likely {
		return other
	}
	return d
}

// Unlikely returns the doubt without Likely, so that a finding is still reported as a warning.
func (d Doubt) Unlikely() Doubt { return Doubt{Cause: d.Cause} }
