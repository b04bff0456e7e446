package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/tools/upstream"
)

// release is the source of one Kubernetes release.
type release struct {
	tag   string
	fetch upstream.Fetcher
}

func (r release) minor() int { return k8s.ParseVersion(r.tag).Minor }

// module returns k8s.io/kubernetes, or one of its staging modules.
func (r release) module(name string) (fs.FS, error) {
	return r.fetch.Kubernetes("k8s.io/"+name, r.tag)
}

// parse reads the files that match the patterns. Each pattern starts with the name of a module under k8s.io.
func (r release) parse(patterns ...string) (goFiles, error) {
	var all goFiles
	for _, pattern := range patterns {
		name, pattern, _ := strings.Cut(pattern, "/")
		module, err := r.module(name)
		if err != nil {
			return nil, err
		}
		files, err := parseFiles(module, pattern)
		if err != nil {
			return nil, fmt.Errorf("k8s.io/%s at %s: %w", name, r.tag, err)
		}
		all = append(all, files...)
	}
	return all, nil
}

// goFiles is parsed Go source, without type information.
type goFiles []*ast.File

// parseFiles leaves out tests and Windows files. A pattern that matches nothing is an error: the code has moved.
func parseFiles(module fs.FS, pattern string) (goFiles, error) {
	names, err := fs.Glob(module, pattern)
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("no file matches %s: find where that code is now, and update the generator", pattern)
	}
	var files goFiles
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_windows.go") {
			continue
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Base(name), text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// each calls visit for every node of type N.
func each[N, Root ast.Node](roots []Root, visit func(N)) {
	for _, root := range roots {
		for node := range ast.Preorder(root) {
			if n, ok := node.(N); ok {
				visit(n)
			}
		}
	}
}

// value returns the expression that a constant or variable is declared with, or nil.
func (files goFiles) value(name string) (value ast.Expr) {
	each(files, func(spec *ast.ValueSpec) {
		if len(spec.Values) == 1 && spec.Names[0].Name == name {
			value = spec.Values[0]
		}
	})
	each(files, func(assign *ast.AssignStmt) {
		if assign.Tok == token.DEFINE && lastName(assign.Lhs[0]) == name {
			value = assign.Rhs[0]
		}
	})
	return value
}

// text returns the value of a string literal, or of a name that is declared as one.
func (files goFiles) text(expr ast.Expr) (string, bool) {
	if name := lastName(expr); name != "" {
		expr = files.value(name)
	}
	literal, ok := expr.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

// lastName returns b for the expressions b and a.b, and "" for any other.
func lastName(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// elements returns the elements of a composite literal, and none for any other expression.
func elements(expr ast.Expr) []ast.Expr {
	if literal, ok := expr.(*ast.CompositeLit); ok {
		return literal.Elts
	}
	return nil
}

// entries returns the entries of a map or struct literal. A key that is no string is known by its name.
func (files goFiles) entries(expr ast.Expr) map[string]ast.Expr {
	found := map[string]ast.Expr{}
	for _, element := range elements(expr) {
		if entry, ok := element.(*ast.KeyValueExpr); ok {
			key, ok := files.text(entry.Key)
			if !ok {
				key = lastName(entry.Key)
			}
			found[key] = entry.Value
		}
	}
	return found
}
