package shell

import "mvdan.cc/sh/v3/syntax"

// ending reports whether the statements end by leaving their script, function or loop, and whether they end in failure.
func ending(nodes []*syntax.Stmt) (leaves, fails bool) {
	for len(nodes) > 0 {
		last := nodes[len(nodes)-1]
		if block, ok := last.Cmd.(*syntax.Block); ok {
			nodes = block.Stmts
			continue
		}
		switch literalProgram(last) {
		case "exit", "return":
			args := last.Cmd.(*syntax.CallExpr).Args
			return true, len(args) == 1 && len(nodes) == 1 || len(args) > 1 && args[1].Lit() != "0"
		case "continue", "break":
			return true, false
		case "false":
			return false, true
		}
		break
	}
	return false, false
}

func literalProgram(node *syntax.Stmt) string {
	if call, ok := node.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// passesStatusOn reports whether a statement exits with the status of the one before it.
func passesStatusOn(node *syntax.Stmt) bool {
	if literalProgram(node) != "exit" {
		return false
	}
	args := node.Cmd.(*syntax.CallExpr).Args
	if len(args) == 1 {
		return true
	}
	status, ok := args[1].Parts[0].(*syntax.ParamExp)
	return ok && status.Param != nil && status.Param.Value == "?"
}
