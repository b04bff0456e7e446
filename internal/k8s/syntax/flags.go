package syntax

import (
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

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
	return !OfType(component.FlagType(flag)).Valid("")
}
