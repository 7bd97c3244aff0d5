package compat

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// printedBy names the command that prints each Go type under -o json. API objects are covered by their CRDs.
var printedBy = map[string]string{
	"[]holders.Holder":  "access --list",
	"blueprint.Report":  "blueprint inspect",
	"cli.invitation":    "join-token",
	"cli.versionInfo":   "version",
	"doctor.Report":     "doctor",
	"overview.Overview": "status",
	"planner.document":  "plan",
	"steer.History":     "rollout history",
	"steer.Report":      "rollout status",
	"why.Explanation":   "why",
	"json.RawMessage":   "", // a kubeconfig, whose format is Kubernetes'
}

func TestSnapshotOutputsKeepTheirFields(t *testing.T) {
	p, now := load(t, "./internal/cli/..."), listing{}
	for _, printed := range p.calls(t, "(*"+module+"internal/display.Format).Value") {
		name := strings.TrimPrefix(types.TypeString(printed, (*types.Package).Name), "*")
		if command, known := printedBy[name]; !known {
			t.Errorf("a command prints the type %s: add that to printedBy", name)
		} else if command != "" {
			listOutput(now, "trellis "+command+" -o json", printed)
		}
	}
	listOutput(now, "the audit stream", p.exported(t, module+"internal/audit").Scope().Lookup("Record").Type())
	if !t.Failed() {
		keep(t, "outputs.txt", now)
	}
}

type outputLister struct {
	listing
	heading string
	// within are the structs around the present value, so that a recursive one ends.
	within []*types.Struct
}

// listOutput lists what encoding/json makes of a type, by paths as jq has them.
func listOutput(into listing, heading string, printed types.Type) {
	outputLister{listing: into, heading: heading}.value("", pointee(printed), false)
}

func pointee(t types.Type) types.Type {
	if pointer, is := t.Underlying().(*types.Pointer); is {
		return pointer.Elem()
	}
	return t
}

func (l outputLister) value(path string, t types.Type, optional bool) {
	optional, t = optional || pointee(t) != t, pointee(t)
	note := func(kind string) {
		has := l.add
		if !optional {
			l.add(l.heading, "has .%s %s", strings.TrimPrefix(path, "."), kind)
			has = l.imply
		}
		has(l.heading, "has .%s %s, if set", strings.TrimPrefix(path, "."), kind)
	}
	methods := types.NewMethodSet(types.NewPointer(t))
	if methods.Lookup(nil, "MarshalJSON") != nil || methods.Lookup(nil, "MarshalText") != nil {
		note(types.TypeString(t, (*types.Package).Name))
		return
	}
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		note("object")
		l.fields(path, underlying, false)
	case *types.Slice:
		note("list")
		l.value(path+"[]", underlying.Elem(), false)
	case *types.Map:
		note("map")
		l.value(path+"[]", underlying.Elem(), false)
	case *types.Basic:
		if underlying.Info()&types.IsNumeric != 0 {
			note("number")
		} else {
			note(underlying.Name())
		}
		l.words(path, t)
	default:
		note("of any type")
	}
}

func (l outputLister) fields(path string, fields *types.Struct, optional bool) {
	if slices.Contains(l.within, fields) {
		return
	}
	l.within = append(slices.Clone(l.within), fields)
	for i := range fields.NumFields() {
		field := fields.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		inner, isStruct := pointee(field.Type()).Underlying().(*types.Struct)
		switch {
		case field.Embedded() && name == "" && isStruct:
			l.fields(path, inner, optional || pointee(field.Type()) != field.Type())
		case field.Exported() && name != "-":
			if name == "" {
				name = field.Name()
			}
			l.value(path+"."+name, field.Type(), optional || strings.Contains(options, "omit"))
		}
	}
}

// words lists the constants of a type, such as the states that scripts compare with.
func (l outputLister) words(path string, t types.Type) {
	named, is := types.Unalias(t).(*types.Named)
	if !is || !isOwn(named.Obj()) {
		return
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if constant, is := scope.Lookup(name).(*types.Const); is && constant.Exported() && types.Identical(constant.Type(), t) {
			l.add(l.heading, "has %s for %s", constant.Val().ExactString(), path)
		}
	}
}

func TestTheOutputCheckTellsABreakFromAnAddition(t *testing.T) {
	source := strings.ReplaceAll(`
type State string
const Ready State = "Ready"
type head struct { Name string 'json:"name"' }
type Row struct { head; State State 'json:"state"'; Count int 'json:"count,omitempty"'; Below []Row 'json:"below"'; Cache int 'json:"-"' }
type Report struct { Rows []Row 'json:"rows"' }
`, "'", "`")
	list := func(source string) listing {
		l := listing{}
		listOutput(l, "status", compile(t, source).Scope().Lookup("Report").Type())
		return l
	}
	earlier := list(source).text()
	for _, row := range []struct{ why, old, new, lost string }{
		{"a new field", "head; ", "head; More bool; ", ""},
		{"another name in Go", "Count int", "Total int64", ""},
		{"a field that is no longer left out", ",omitempty", "", ""},
		{"a field that was never printed", "Cache int", "Cache bool", ""},
		{"another name in JSON", `"name"`, `"id"`, "has .rows[].name string"},
		{"another type", "Count int", "Count string", "has .rows[].count number, if set"},
		{"a field that may now be missing", `"state"`, `"state,omitzero"`, "has .rows[].state string"},
		{"a field that may now be null", "Name string", "Name *string", "has .rows[].name string"},
		{"another word for a state", `"Ready"`, `"Healthy"`, `has "Ready" for .rows[].state`},
	} {
		var want []string
		if row.lost != "" {
			want = append(want, "status: no longer "+row.lost)
		}
		wantBreaches(t, row.why, list(edit(t, source, row.old, row.new)).breachesOf(earlier), want...)
	}
}
