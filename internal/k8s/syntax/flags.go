package syntax

import (
	_ "embed"
	"sort"
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// flagTypeTable has a header, and then a row for each flag that takes less than any string. The rows are sorted
// (LC_ALL=C sort): lookups use binary search.
//
//go:embed data/flag-types.tsv
var flagTypeTable string

// FlagType returns pflag's name for the type of a flag, or "" for a string and for an unknown flag.
func FlagType(component k8s.Component, flag string) string {
	_, rows, _ := strings.Cut(flagTypeTable, "\n")
	key := string(component) + "\t" + flag + "\t"
	from := func(i int) string { return rows[strings.LastIndexByte(rows[:i], '\n')+1:] }
	rest, found := strings.CutPrefix(from(sort.Search(len(rows), func(i int) bool { return from(i) >= key })), key)
	if !found {
		return ""
	}
	return rest[:strings.IndexAny(rest, "\r\n")]
}

// OfType returns the grammar by which flags of a type are parsed.
func OfType(name string) Grammar {
	if grammar, found := typeGrammars()[name]; found {
		return grammar
	}
	return Anything
}

var typeGrammars = sync.OnceValue(func() map[string]Grammar {
	return map[string]Grammar{
		"bool": Bool, "int": Int(64), "int32": Int(32), "uint": Uint, "float": Float, "duration": Duration, "quantity": Quantity,
		"ip":              Grammar(IP).Or("").After(strings.TrimSpace),
		"ipport":          Grammar(ListenAddress).Or(""),
		"portRange":       PortRange,
		"strings":         CSV,
		"urls":            Split(EtcdURL).Or(""),
		"[]v1.Taint":      Taints,
		"reserved-memory": ReservedMemory,
		"Level":           Pattern(`[0-9]+`, "is not a log level", "Write a number such as 2.").Or(strings.Fields("0 1 2 3 4 5 6")...),
		"pattern=N,...":   Pairs("=", Anything, Int(32), "reflector*=4"),
	}
})

// RefusesEmpty reports whether a component exits on a flag whose value is "".
func RefusesEmpty(component k8s.Component, flag string) bool {
	return !OfType(FlagType(component, flag)).Valid("")
}
