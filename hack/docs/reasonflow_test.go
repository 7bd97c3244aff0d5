package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// flow records which text constants and variables are copied into which variables, anywhere in the module.
// A field counts as one variable for all values of its struct, and a slice or map as one with its elements.
type flow struct {
	info      *types.Info
	variables map[*types.Var][]*types.Var
	constants map[*types.Var][]literal
}

type literal struct {
	text string
	at   token.Pos
}

// reaching returns the constants that can end up in a variable.
func (f *flow) reaching(sink *types.Var) (found []literal) {
	seen := map[*types.Var]bool{sink: true}
	for queue := []*types.Var{sink}; len(queue) > 0; queue = queue[1:] {
		found = append(found, f.constants[queue[0]]...)
		for _, source := range f.variables[queue[0]] {
			if !seen[source] {
				seen[source] = true
				queue = append(queue, source)
			}
		}
	}
	return found
}

// record walks a node, whose return statements fill results.
func (f *flow) record(root ast.Node, results []*types.Var) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Body != nil {
				f.record(node.Body, resultsOf(f.info.Defs[node.Name].Type()))
			}
			return false
		case *ast.FuncLit:
			f.record(node.Body, resultsOf(f.info.TypeOf(node)))
			return false
		case *ast.ReturnStmt:
			f.copyAll(results, node.Results)
		case *ast.AssignStmt:
			f.copyAll(variablesOf(f, node.Lhs), node.Rhs)
		case *ast.ValueSpec:
			f.copyAll(variablesOf(f, node.Names), node.Values)
		case *ast.RangeStmt:
			f.copy(f.variable(node.Value), node.X)
		case *ast.CallExpr:
			f.recordCall(node)
		case *ast.CompositeLit:
			f.recordFields(node)
		}
		return true
	})
}

func (f *flow) recordCall(call *ast.CallExpr) {
	signature := f.signature(call)
	if signature == nil || signature.Params().Len() == 0 {
		return
	}
	parameters := listOf(signature.Params())
	for len(parameters) < len(call.Args) {
		parameters = append(parameters, parameters[len(parameters)-1])
	}
	f.copyAll(parameters, call.Args)
}

func (f *flow) recordFields(composite *ast.CompositeLit) {
	structure, isStruct := f.info.TypeOf(composite).Underlying().(*types.Struct)
	if !isStruct {
		return
	}
	for i, element := range composite.Elts {
		if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
			f.copy(f.variable(pair.Key), pair.Value)
		} else {
			f.copy(structure.Field(i), element)
		}
	}
}

func (f *flow) copyAll(targets []*types.Var, values []ast.Expr) {
	if len(values) == 1 && len(targets) > 1 {
		if call, isCall := values[0].(*ast.CallExpr); isCall && f.signature(call) != nil {
			for i, result := range listOf(f.signature(call).Results()) {
				f.link(targets[i], result)
			}
			return
		}
	}
	for i, value := range values {
		f.copy(targets[i], value)
	}
}

func (f *flow) copy(target *types.Var, value ast.Expr) {
	if target == nil {
		return
	}
	if known := f.info.Types[value].Value; known != nil {
		if known.Kind() == constant.String {
			f.constants[target.Origin()] = append(f.constants[target.Origin()], literal{constant.StringVal(known), value.Pos()})
		}
		return
	}
	f.linkFunctions(target.Type(), f.info.TypeOf(value))
	switch value := ast.Unparen(value).(type) {
	case *ast.CompositeLit:
		if _, isStruct := f.info.TypeOf(value).Underlying().(*types.Struct); !isStruct {
			for _, element := range value.Elts {
				f.copy(target, element)
			}
		}
	case *ast.KeyValueExpr:
		f.copy(target, value.Value)
	case *ast.IndexExpr:
		f.copy(target, value.X)
	case *ast.CallExpr:
		if callee := f.callee(value); callee == nil || callee.Pkg().Path() == "cmp" {
			for _, argument := range value.Args {
				if f.signature(value) == nil || callee != nil {
					f.copy(target, argument) // a conversion, append or cmp.Or
				}
			}
		}
		if signature := f.signature(value); signature != nil && signature.Results().Len() == 1 {
			f.link(target, signature.Results().At(0))
		}
	default:
		f.link(target, f.variable(value))
	}
}

// linkFunctions joins a function with the variable that it is later called through.
func (f *flow) linkFunctions(target, value types.Type) {
	outer, isFunction := target.Underlying().(*types.Signature)
	if !isFunction || value == nil {
		return
	}
	if inner, isFunction := value.Underlying().(*types.Signature); isFunction {
		for i, parameter := range listOf(inner.Params()) {
			f.link(parameter, outer.Params().At(i))
		}
		for i, result := range listOf(inner.Results()) {
			f.link(outer.Results().At(i), result)
		}
	}
}

func (f *flow) link(target, source *types.Var) {
	if target != nil && source != nil {
		f.variables[target.Origin()] = append(f.variables[target.Origin()], source.Origin())
	}
}

func (f *flow) object(expression ast.Expr) types.Object {
	switch expression := expression.(type) {
	case *ast.Ident:
		return f.info.ObjectOf(expression)
	case *ast.SelectorExpr:
		return f.info.ObjectOf(expression.Sel)
	case *ast.IndexExpr:
		return f.object(expression.X)
	case *ast.StarExpr:
		return f.object(expression.X)
	}
	return nil
}

func (f *flow) variable(expression ast.Expr) *types.Var {
	variable, _ := f.object(expression).(*types.Var)
	return variable
}

func (f *flow) callee(call *ast.CallExpr) *types.Func {
	if function, isFunction := f.object(call.Fun).(*types.Func); isFunction && function.Pkg() != nil {
		return function
	}
	return nil
}

// signature is nil for a conversion and for a built-in function.
func (f *flow) signature(call *ast.CallExpr) *types.Signature {
	if function := f.callee(call); function != nil {
		return function.Origin().Signature()
	}
	if called := f.info.Types[call.Fun]; called.IsValue() {
		signature, _ := called.Type.Underlying().(*types.Signature)
		return signature
	}
	return nil
}

func variablesOf[E ast.Expr](f *flow, expressions []E) (variables []*types.Var) {
	for _, expression := range expressions {
		variables = append(variables, f.variable(expression))
	}
	return variables
}

func resultsOf(function types.Type) []*types.Var {
	return listOf(function.(*types.Signature).Results())
}

func listOf(tuple *types.Tuple) []*types.Var { return slices.Collect(tuple.Variables()) }
