package effective

// Doubt is why a value is unknown. The zero value is no doubt.
type Doubt struct {
	// Cause names what may set or change the value, such as "a patch of its ClusterClass".
	Cause string
	// Likely is set when it probably does, so that a finding which assumes otherwise is not worth a warning.
	Likely bool
}
