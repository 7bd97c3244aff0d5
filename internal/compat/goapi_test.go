package compat

import (
	"fmt"
	"go/types"
	"strings"
	"testing"
)

const isComparable = " is comparable"

// The snapshot is text, as that of Go's own library is. apidiff would need export data, which a later Go may not read.
func TestSnapshotGoAPIStaysCompatible(t *testing.T) {
	p, now := load(t, "./api/...", "./capiyaml/...", "./clusteraccess/...", "./hub/...", "./spoke/..."), listing{}
	for _, listed := range p.packages {
		if !strings.Contains(listed.ImportPath, "/internal/") {
			listPackage(now, p.exported(t, listed.ImportPath))
		}
	}
	for line := range strings.Lines(string(now.text())) {
		if strings.Contains(line, "internal/") {
			t.Errorf("the public API names an internal type: %s", line)
		}
	}
	keep(t, "goapi.txt", now)
}

type packageLister struct {
	listing
	pkg     *types.Package
	heading string
}

func listPackage(into listing, pkg *types.Package) {
	l := packageLister{into, pkg, "package " + strings.TrimPrefix(pkg.Path(), module)}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			l.add(l.heading, "const %s %s = %s", name, l.spell(object.Type()), object.Val().ExactString())
		case *types.Var:
			l.add(l.heading, "var %s %s", name, l.spell(object.Type()))
		case *types.Func:
			l.add(l.heading, "func %s%s", name, l.signature(object.Signature()))
		case *types.TypeName:
			l.listType(name, object.Type())
		}
	}
}

func (l packageLister) listType(name string, declared types.Type) {
	generic := ""
	if named, is := types.Unalias(declared).(*types.Named); is {
		generic = l.typeParameters(named.TypeParams())
	}
	switch underlying := declared.Underlying().(type) {
	case *types.Struct:
		l.add(l.heading, "%s%s is a struct", name, generic)
		l.listFields(name, underlying)
		if types.Comparable(declared) {
			l.add(l.heading, "%s%s", name, isComparable)
		}
	case *types.Interface:
		l.listInterface(name+generic, underlying)
		return
	default:
		l.add(l.heading, "%s%s is a %s", name, generic, l.spell(underlying))
	}
	onValue := types.NewMethodSet(declared)
	for selection := range types.NewMethodSet(types.NewPointer(declared)).Methods() {
		// What a library's type brings is covered by the line that says it is embedded.
		method, _ := selection.Obj().(*types.Func)
		if !method.Exported() || !isOwn(method) {
			continue
		}
		text := name + "." + method.Name() + l.signature(method.Signature())
		if onValue.Lookup(method.Pkg(), method.Name()) == nil {
			l.add(l.heading, "%s, on a pointer", text)
		} else {
			l.add(l.heading, "%s", text)
			l.imply(l.heading, "%s, on a pointer", text)
		}
	}
}

func (l packageLister) listFields(name string, fields *types.Struct) {
	for field := range fields.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && field.Embedded():
			l.add(l.heading, "%s embeds %s", name, l.spell(field.Type()))
		case field.Exported():
			l.add(l.heading, "%s.%s %s", name, field.Name(), l.spell(field.Type()))
		case field.Embedded() && isStruct:
			l.listFields(name, inner)
		}
	}
}

// listInterface also promises that no method is added, if others can implement it.
func (l packageLister) listInterface(name string, declared *types.Interface) {
	var methods []string
	sealed := false
	for method := range declared.Methods() {
		if sealed = sealed || !method.Exported(); method.Exported() && isOwn(method) {
			methods = append(methods, method.Name())
			l.add(l.heading, "%s.%s%s", name, method.Name(), l.signature(method.Signature()))
		}
	}
	for embedded := range declared.EmbeddedTypes() {
		methods = append(methods, l.spell(embedded))
	}
	l.add(l.heading, "%s is an interface", name)
	if !sealed {
		l.add(l.heading, "%s needs just %s", name, strings.Join(methods, ", "))
	}
}

// spell writes a type without the names of parameters, which are no promise.
func (l packageLister) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		return "func" + l.signature(t)
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	}
	return strings.ReplaceAll(types.TypeString(t, func(other *types.Package) string {
		if other == l.pkg {
			return ""
		}
		return strings.TrimPrefix(other.Path(), module)
	}), "interface{}", "any")
}

func (l packageLister) signature(s *types.Signature) string {
	spellAll := func(tuple *types.Tuple) (spelled []string) {
		for variable := range tuple.Variables() {
			spelled = append(spelled, l.spell(variable.Type()))
		}
		return spelled
	}
	parameters, results := spellAll(s.Params()), strings.Join(spellAll(s.Results()), ", ")
	if last := len(parameters) - 1; s.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(l.typeParameters(s.TypeParams()) + "(" + strings.Join(parameters, ", ") + ") " + results)
}

func (l packageLister) typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var constraints []string
	for parameter := range list.TypeParams() {
		constraints = append(constraints, l.spell(parameter.Constraint()))
	}
	return "[" + strings.Join(constraints, ", ") + "]"
}
