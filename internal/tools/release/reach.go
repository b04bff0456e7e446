package main

import (
	"go/ast"
	"path"
	"regexp"
	"strings"
)

// flagPackages matches the packages in which the components define flags.
var flagPackages = regexp.MustCompile(`^k8s\.io/(kubernetes/cmd/[\w-]+/app|kubernetes/pkg/kubelet/(config|kubeletconfig)|apiserver/pkg/util/(compatibility|feature)|` +
	`(kubernetes|apiserver|controller-manager|cloud-provider|component-base)/(.*/)?options|` +
	`component-base/(logs|logs/api/v1|metrics|compatibility|featuregate|version/verflag|cli/globalflag))$`)

// symbol is a top-level name of a package. The methods of a type count as part of the type.
type symbol struct{ pkg, name string }

type declaration struct {
	node    ast.Node
	imports map[string]string // the import paths of its file, by the names that the file gives them
}

// reach finds the code that a command refers to, directly or not. The components share packages of options but register
// only some of them, and a flag goes away when its component stops referring to it.
type reach struct {
	release
	files    goFiles
	loaded   map[string]bool
	declared map[symbol][]declaration
	nodes    []ast.Node
}

// reachable returns the declarations that the package at an import path leads to, and the files that contain them.
func (r release) reachable(root string) ([]ast.Node, goFiles, error) {
	w := reach{release: r, loaded: map[string]bool{}, declared: map[symbol][]declaration{}}
	if err := w.load(root); err != nil {
		return nil, nil, err
	}
	var queue []symbol
	for s := range w.declared {
		queue = append(queue, s)
	}
	for len(queue) > 0 {
		s := queue[0]
		if err := w.load(s.pkg); err != nil {
			return nil, nil, err
		}
		queue = append(queue[1:], w.visit(s)...)
	}
	return w.nodes, w.files, nil
}

func (w *reach) load(pkg string) error {
	if w.loaded[pkg] {
		return nil
	}
	w.loaded[pkg] = true
	files, err := w.parse(strings.TrimPrefix(pkg, "k8s.io/") + "/*.go")
	w.files = append(w.files, files...)
	for _, file := range files {
		imports := map[string]string{}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if spec.Name == nil {
				imports[path.Base(imported)] = imported
			} else {
				imports[spec.Name.Name] = imported
			}
		}
		for node := range ast.Preorder(file) {
			if name := declaredName(node); name != "" {
				w.declared[symbol{pkg, name}] = append(w.declared[symbol{pkg, name}], declaration{node, imports})
			}
		}
	}
	return err
}

func declaredName(node ast.Node) string {
	switch n := node.(type) {
	case *ast.TypeSpec:
		return n.Name.Name
	case *ast.ValueSpec:
		return n.Names[0].Name
	case *ast.FuncDecl:
		if n.Recv == nil {
			return n.Name.Name
		}
		if pointer, ok := n.Recv.List[0].Type.(*ast.StarExpr); ok {
			return lastName(pointer.X)
		}
		return lastName(n.Recv.List[0].Type)
	}
	return ""
}

// visit takes the declarations of a symbol, once, and returns the symbols that they refer to.
func (w *reach) visit(s symbol) (next []symbol) {
	for _, d := range w.declared[s] {
		w.nodes = append(w.nodes, d.node)
		for node := range ast.Preorder(d.node) {
			switch n := node.(type) {
			case *ast.Ident:
				next = append(next, symbol{s.pkg, n.Name})
			case *ast.SelectorExpr:
				if pkg := d.imports[lastName(n.X)]; flagPackages.MatchString(pkg) {
					next = append(next, symbol{pkg, n.Sel.Name})
				}
			}
		}
	}
	delete(w.declared, s)
	return next
}
