package compat

import "testing"

const library = `
const Label = "a"
var Default Config
type Mode string
type Base struct{ ID int }
type hidden struct{ Shown bool }
type Config struct { Base; hidden; Addr string; OnReady *func(name string); private int }
func (c Config) Valid() bool { return true }
func (c *Config) Reset() {}
type Source interface{ Get() string }
type Sealed interface{ Name() string; sealed() }
func Run(config Config, more []int) error { return nil }
func First[T any](list []T) {}
`

func TestTheGoCheckTellsABreakFromAnAddition(t *testing.T) {
	list := func(source string) listing {
		l := listing{}
		listPackage(l, compile(t, source))
		return l
	}
	earlier := list(library).text()
	for _, row := range []struct{ why, old, new, lost string }{
		{"a new function", "var Default", "func New() {}\nvar Default", ""},
		{"a new field", "private int", "private int; Port int", ""},
		{"an unexported field that goes", "; private int", "", ""},
		{"a renamed parameter", "config Config", "c Config", ""},
		{"a renamed parameter inside a type", "func(name string)", "func(string)", ""},
		{"a renamed type parameter", "[T any](list []T)", "[E interface{}](list []E)", ""},
		{"a method that a value gains", "(c *Config)", "(c Config)", ""},
		{"a new method that nobody else must implement", "sealed()", "sealed(); More()", ""},

		{"a removed function", "func Run", "func run", "func Run(Config, []int) error"},
		{"a new parameter", "more []int", "more []int, last bool", "func Run(Config, []int) error"},
		{"a slice that becomes variadic", "more []int", "more ...int", "func Run(Config, []int) error"},
		{"a tighter constraint", "T any", "T comparable", "func First[any]([]$0)"},
		{"another value of a constant", `"a"`, `"b"`, `const Label untyped string = "a"`},
		{"another type of a variable", "Default Config", "Default *Config", "var Default Config"},
		{"another underlying type", "Mode string", "Mode int", "Mode is a string"},
		{"a renamed field", "Addr", "Address", "Config.Addr string"},
		{"a promoted field that goes", "Shown", "shown", "Config.Shown bool"},
		{"a type that is no longer embedded", "{ Base;", "{ Base Base;", "Config embeds Base"},
		{"a method that a value loses", "(c Config)", "(c *Config)", "Config.Valid() bool"},
		{"a new method that others must implement", "Get() string", "Get() string; Close()", "Source needs just Get"},
		{"an interface that loses a method", "Name() string; ", "", "Sealed.Name() string"},
	} {
		var want []string
		if row.lost != "" {
			want = append(want, "package p: no longer "+row.lost)
		}
		wantBreaches(t, row.why, list(edit(t, library, row.old, row.new)).breachesOf(earlier), want...)
	}
	wantBreaches(t, "a list in a struct that may be a map's key", list(edit(t, library, "private int", "private []int")).breachesOf(earlier), "? package p: no longer Config is comparable")
	wantBreaches(t, "a removed package", listing{}.breachesOf(earlier), "package p is gone")
}
