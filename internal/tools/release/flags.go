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
)

// foreignConstants has the flag names that Kubernetes takes from modules that the generator does not read.
var foreignConstants = map[string]string{"cadvisorflags.HousekeepingInterval": "housekeeping-interval"}

var (
	definesVariable = regexp.MustCompile(`^\w*Var(P|PF)?$`)
	definesValue    = regexp.MustCompile(`^(Bool|String|Int|Uint|Float|Duration)(32|64|Slice|Array)?P?$`)
)

// computed starts the stand-in for a flag name that is not a constant.
const computed = "?"

// flagNames finds the calls that define a flag, by the names of the methods of flag.FlagSet and pflag.FlagSet.
func flagNames[N ast.Node](code []N, files goFiles) map[string]bool {
	names := map[string]bool{}
	each(code, func(call *ast.CallExpr) {
		var argument ast.Expr
		switch function := lastName(call.Fun); {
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
			names[k8s.Canonical(name)] = true
		} else {
			names[computed+types.ExprString(argument)] = true
		}
	})
	return names
}

func (r release) flags(component k8s.Component) (map[string]bool, error) {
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
				names[r["flag"]] = true
			}
		}
		for name := range names {
			r := t.flags.get(string(component), name)
			present := r != nil && r.span().Has(before.minor())
			if had[name] != has[name] {
				present = has[name]
			}
			if present && strings.HasPrefix(name, computed) {
				errs = append(errs, fmt.Errorf("%s has a new flag named by %s: add it to foreignConstants", component, name[1:]))
			} else if had[name] != has[name] && !strings.HasPrefix(name, computed) {
				log.Printf("%s: %s %s --%s", now.tag, component, map[bool]string{true: "gains", false: "loses"}[present], name)
			}
			errs = append(errs, t.flags.observe(t.observation(now), present, string(component), name))
			markEvidence(t.flags.get(string(component), name))
		}
	}
	return errors.Join(errs...)
}

// recordEtcd reads the flags of the newest patch release of an etcd minor version.
func (t tables) recordEtcd(fetch fetcher, minor int) error {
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
	maps.DeleteFunc(names, func(name string, _ bool) bool { return name == computed+"f" }) // the loop over ignored
	for _, element := range elements(files.value("ignored")) {
		if name, ok := files.text(element); ok {
			names[name] = true
		}
	}
	for name := range names {
		if strings.HasPrefix(name, computed) {
			return fmt.Errorf("etcd 3.%d has a flag named by %s: add it to foreignConstants", minor, name[1:])
		}
	}
	return observeAll(t.etcdFlags, observation{3, minor, t.newest("etcd")}, names)
}
