package effective

// Doubt is why a value is unknown. The zero value is no doubt.
type Doubt struct {
	// Cause names what may set or change the value, such as "a patch of its ClusterClass".
	Cause string
	// Likely is set when it probably does, so that a finding which assumes otherwise is not worth a warning.
	Likely bool
}

var (
	placeholder = Doubt{Cause: "a placeholder", Likely: true}
	// ClassPatches is the doubt about a template whose ClusterClass is not in the input.
	ClassPatches = Doubt{Cause: "a patch of its ClusterClass"}
)

// Or returns the stronger of two doubts.
func (d Doubt) Or(other Doubt) Doubt {
	if d.Cause == "" || other.Likely && !d.Likely {
		return other
	}
	return d
}

// Unlikely returns the doubt as one under which a finding is still worth a warning.
func (d Doubt) Unlikely() Doubt { return Doubt{Cause: d.Cause} }
