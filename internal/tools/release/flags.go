package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"log"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/tools/upstream"
)

// foreignConstants has the flag names that Kubernetes takes from modules that the generator does not read.
var foreignConstants = map[string]string{"cadvisorflags.HousekeepingInterval": "housekeeping-interval"}

var (
	definesVariable = regexp.MustCompile(`^\w*Var(P|PF)?$`)
	definesValue    = regexp.MustCompile(`^(Bool|String|Int|Uint|Float|Duration)(32|64|Slice|Array)?P?$`)
)

// computed starts the stand-in for a flag name that is not a constant.
const computed = "?"

// flagTypes gives the type in flag-types.tsv for each method that defines a flag whose parser refuses some values.
var flagTypes = map[string]string{
	"Bool": "bool", "Int": "int", "Int32": "int32", "Int64": "int", "Uint": "uint", "Uint64": "uint", "Float32": "float", "Float64": "float",
	"Duration": "duration", "StringSlice": "strings",
}

// flagNames finds the calls that define a flag, by the names of the methods of flag.FlagSet and pflag.FlagSet. It returns
// the name of that method for each flag.
func flagNames[N ast.Node](code []N, files goFiles) map[string]string {
	names := map[string]string{}
	each(code, func(call *ast.CallExpr) {
		var argument ast.Expr
		function := lastName(call.Fun)
		switch {
		case function == "AddFlag" && len(call.Args) == 2: // etcd's feature gates
			argument = call.Args[1]
		case len(call.Args) < 3:
			return
		case definesVariable.MatchString(function):
			argument = call.Args[1]
		case definesValue.MatchString(function):
			argument = call.Args[0]
		case function == "register" || function == "registerDeprecated": // cmd/kubelet/app/options/globalflags.go
			argument = call.Args[2]
		default:
			return
		}
		name, known := files.text(argument)
		if !known {
			name, known = foreignConstants[types.ExprString(argument)]
		}
		if known {
			names[k8s.Canonical(name)] = function
		} else {
			names[computed+types.ExprString(argument)] = function
		}
	})
	return names
}

func (r release) flags(component k8s.Component) (map[string]string, error) {
	code, files, err := r.reachable("k8s.io/kubernetes/cmd/" + string(component) + "/app")
	return flagNames(code, files), err
}

// recordFlags gives each component the flags that it had in the release before, and what the source added and removed.
// Only that difference is trusted: without running the code, a few flags are missed, and a few are found that are never
// registered.
func (t tables) recordFlags(before, now release) error {
	var errs []error
	for _, component := range append(k8s.Versioned(), k8s.Proxy) {
		if component != k8s.Proxy && now.minor() <= k8s.LastMeasured {
			continue // a measurement is better evidence
		}
		had, oldErr := before.flags(component)
		has, newErr := now.flags(component)
		if err := errors.Join(oldErr, newErr); err != nil {
			return err
		}
		names := maps.Clone(has)
		maps.Copy(names, had)
		for _, r := range t.flags.rows {
			if r["component"] == string(component) && !strings.HasSuffix(r["evidence"], "Windows only") {
				names[r["flag"]] = ""
			}
		}
		for name := range names {
			r := t.flags.get(string(component), name)
			present := r != nil && r.span().Has(before.minor())
			changed := (had[name] == "") != (has[name] == "")
			if changed {
				present = has[name] != ""
				t.recordType(component, name, has[name])
			}
			if present && strings.HasPrefix(name, computed) {
				errs = append(errs, fmt.Errorf("%s has a new flag named by %s: add it to foreignConstants", component, name[1:]))
			} else if changed && !strings.HasPrefix(name, computed) {
				log.Printf("%s: %s %s --%s", now.tag, component, map[bool]string{true: "gains", false: "loses"}[present], name)
			}
			errs = append(errs, t.flags.observe(t.observation(now), present, string(component), name))
			markEvidence(t.flags.get(string(component), name))
		}
	}
	return errors.Join(errs...)
}

// recordType gives a flag the type of the method that defines it, unless it has one: that may have been measured.
func (t tables) recordType(component k8s.Component, flag, method string) {
	name := flagTypes[strings.TrimSuffix(strings.TrimSuffix(method, "P"), "Var")]
	if name != "" && !strings.HasPrefix(flag, computed) && t.flagTypes.get(string(component), flag) == nil {
		t.flagTypes.ensure(string(component), flag)["type"] = name
	}
}

// recordEtcd reads the flags of the newest patch release of an etcd minor version.
func (t tables) recordEtcd(fetch upstream.Fetcher, minor int) error {
	module, err := fetch("go.etcd.io/etcd/server/v3", fmt.Sprintf("v3.%d", minor))
	if err != nil {
		return err
	}
	command, commandErr := parseFiles(module, "etcdmain/config.go")
	library, libraryErr := parseFiles(module, "embed/config.go")
	if err := errors.Join(commandErr, libraryErr); err != nil {
		return err
	}
	files := slices.Concat(command, library)
	names := flagNames(files, files)
	maps.DeleteFunc(names, func(name, _ string) bool { return name == computed+"f" }) // the loop over ignored
	for _, element := range elements(files.value("ignored")) {
		if name, ok := files.text(element); ok {
			names[name] = ""
		}
	}
	for name, method := range names {
		if strings.HasPrefix(name, computed) {
			return fmt.Errorf("etcd 3.%d has a flag named by %s: add it to foreignConstants", minor, name[1:])
		}
		t.recordType(k8s.Etcd, name, method)
	}
	return observeAll(t.etcdFlags, observation{3, minor, t.newest("etcd")}, names)
}
