package k8s

// Name is an admission plugin, a controller, an API version or a cipher suite, through the releases.
type Name struct {
	Set, Name string
	Span
}

func parseName(r row) Name { return Name{r[0], r[1], Span{parseMinor(r[2]), parseMinor(r[3])}} }

// Names returns the names of all sets, in order.
func Names() []Name { return parseAll(nameTable, parseName) }

// LookupName looks up a name in a set.
func LookupName(set, name string) (Name, bool) {
	r, found := nameTable.find(set, name)
	return parseName(r), found
}

// FlagType returns pflag's name for the type of a flag, or "" for a string and for an unknown flag.
func (c Component) FlagType(flag string) string {
	r, _ := flagTypeTable.find(string(c), flag)
	return r[2]
}
