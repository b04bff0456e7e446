package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

var (
	helpLine       = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--([\w-]+)(?: (\S+))?(?:  |$)`)
	definition     = regexp.MustCompile(`\.(Bool|Int|Int32|Int64|Uint|Uint64|Float32|Float64|Duration|String|StringSlice)(?:Var\(\s*[^,]+,|\()\s*"([a-z][a-z0-9-]+)",`)
	etcdURLs       = regexp.MustCompile(`NewUniqueURLsWithExceptions\([^)]*\),\s*"([a-z-]+)",`)
	etcdUint32     = regexp.MustCompile(`NewUint32Value\([^)]*\),\s*"([a-z-]+)",`)
	typesByAnswer  = map[string]string{"ParseBool": "bool", "ParseInt": "int", "ParseFloat": "float", "invalid duration": "duration"}
	canonicalTypes = map[string]string{
		"": "bool", "int64": "int", "uint64": "uint", "float32": "float", "float64": "float", "stringslice": "strings",
	}
	// parsedTypes have a grammar. The other types take any string, or differ from flag to flag under one name.
	parsedTypes = strings.Fields("bool int int32 uint float duration quantity ip ipport portRange strings urls []v1.Taint reserved-memory Level pattern=N,...")
)

func canonical(name string) string {
	if other, found := canonicalTypes[name]; found {
		return other
	}
	return name
}

func flagTypes(releases []release, etcd []string) []string {
	var kubernetes string
	for _, r := range releases {
		kubernetes += source(r.dir, "cmd/kube*/app/options/*.go", "pkg/kubeapiserver/options/*.go", "pkg/controlplane/apiserver/options/*.go")
	}
	defined := definedTypes(kubernetes)
	types := map[k8s.Component]map[string]string{k8s.Etcd: etcdTypes(etcd)}
	for _, component := range append(k8s.Versioned(), k8s.Proxy) {
		types[component] = printedTypes(component)
	}
	for _, flag := range k8s.Histories() {
		if known := types[flag.Component]; slices.Contains(k8s.Versioned(), flag.Component) && known[flag.Name] == "" {
			if known[flag.Name] = probe(flag.Component, flag.Name); known[flag.Name] == "" {
				known[flag.Name] = defined[flag.Name]
			}
		}
	}
	var rows []string
	for component, flags := range types {
		for flag, name := range flags {
			if slices.Contains(parsedTypes, name) {
				rows = append(rows, string(component)+"\t"+flag+"\t"+name)
			}
		}
	}
	return rows
}

// printedTypes reads --help, where a back-quoted word of a flag's description takes the place of its type.
func printedTypes(component k8s.Component) map[string]string {
	types := map[string]string{}
	for _, match := range helpLine.FindAllStringSubmatch(help(component), -1) {
		flag, name := match[1], canonical(match[2])
		if name != "string" && !slices.Contains(parsedTypes, name) && flag != "version" {
			name = probe(component, flag)
		}
		types[flag] = name
	}
	return types
}

// probe tells a flag's type from the error that its parser gives. --version ends the program if there is none.
func probe(component k8s.Component, flag string) string {
	answer, _ := exec.Command(string(component), "--"+flag+"=x", "--version").CombinedOutput()
	message, _, _ := strings.Cut(string(answer), "\n")
	for sign, name := range typesByAnswer {
		if strings.Contains(message, sign) {
			return name
		}
	}
	return ""
}

// definedTypes finds calls such as fs.BoolVar(&v, "name", ...). A name that has several types is a string.
func definedTypes(text string) map[string]string {
	types := map[string]string{}
	for _, match := range definition.FindAllStringSubmatch(text, -1) {
		flag, name := match[2], canonical(strings.ToLower(match[1]))
		if earlier, found := types[flag]; found && earlier != name {
			name = "string"
		}
		types[flag] = name
	}
	return types
}

func etcdTypes(dirs []string) map[string]string {
	var text string
	for _, dir := range dirs {
		text += source(dir, "etcdmain/config.go", "embed/config.go")
	}
	types := definedTypes(text)
	for name, pattern := range map[string]*regexp.Regexp{"urls": etcdURLs, "uint": etcdUint32} {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(match[1], "-urls") == (name == "urls") { // cors takes "*" too
				types[match[1]] = name
			}
		}
	}
	return types
}
