package values_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/trellis-hub/trellis/internal/values"
)

func tree(t *testing.T, yaml string) map[string]any {
	t.Helper()
	out, err := loader.LoadValues(strings.NewReader(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want %q", err, want)
	}
}

// scribble changes every map and list of a tree, to expose shared memory.
func scribble(node any) {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range node {
			scribble(child)
		}
		node["scribbled"] = true
	case []any:
		for i, child := range node {
			scribble(child)
			node[i] = "scribbled"
		}
	}
}

func TestParseTypesLikeHelm(t *testing.T) {
	const text = `{"small": 3, "almost": 999999, "negative": -999999, "half": 0.5, "list": [1, "1", null, true]}`
	got, err := values.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(tree(t, text), got); diff != "" {
		t.Error(diff)
	}
}

func TestParseKeepsTheDigitsOfLargeIntegers(t *testing.T) {
	got, err := values.Parse([]byte(`{"million": 1000000, "list": [{"big": -9007199254740993}]}`))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"million": int64(1000000), "list": []any{map[string]any{"big": int64(-9007199254740993)}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseNothing(t *testing.T) {
	for _, text := range []string{"", " \n", "null", "{}"} {
		if got, err := values.Parse([]byte(text)); err != nil || got == nil || len(got) != 0 {
			t.Errorf("%q gave %#v, %v", text, got, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		`[1]`:   "must be a map, not a list",
		`{} {}`: "not valid JSON",
		`{"a":"` + strings.Repeat("x", values.MaxBytes) + `"}`: "limit of 256 KiB",
	} {
		_, err := values.Parse([]byte(text))
		wantError(t, err, want)
	}
}

func TestMerge(t *testing.T) {
	for _, tc := range []struct{ why, base, over, want string }{
		{"maps merge deeply", "{a: {b: 1, c: {d: 1}}}", "{a: {c: {e: 2}}}", "{a: {b: 1, c: {d: 1, e: 2}}}"},
		{"lists replace", "{a: [1, 2], b: [{c: 1}]}", "{a: [{c: 3}]}", "{a: [{c: 3}], b: [{c: 1}]}"},
		{"null stays, to delete a chart default", "{a: {b: 1}, c: null}", "{a: null}", "{a: null, c: null}"},
		{"a map replaces a scalar", "{a: 1}", "{a: {b: 1}}", "{a: {b: 1}}"},
		{"an empty map changes nothing", "{a: {b: 1}}", "{a: {}}", "{a: {b: 1}}"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			base, over := tree(t, tc.base), tree(t, tc.over)
			got := values.Merge(base, over)
			if diff := cmp.Diff(tree(t, tc.want), got); diff != "" {
				t.Error(diff)
			}
			scribble(got)
			if !cmp.Equal(base, tree(t, tc.base)) || !cmp.Equal(over, tree(t, tc.over)) {
				t.Errorf("the result shares memory with the inputs: %v, %v", base, over)
			}
		})
	}
	if values.Merge(nil, nil) == nil {
		t.Error("merging nothing gave a nil map")
	}
}

type flags struct {
	// files are written as a.yaml, b.yaml and so on.
	files, set, setString []string
	stdin                 string
}

func (f flags) run(t *testing.T) (map[string]any, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	var paths []string
	for i, content := range f.files {
		paths = append(paths, string(rune('a'+i))+".yaml")
		if err := os.WriteFile(paths[i], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if f.stdin != "" {
		paths = append(paths, "-")
	}
	return values.FromFlags(paths, f.set, f.setString, strings.NewReader(f.stdin))
}

func TestFromFlags(t *testing.T) {
	for _, tc := range []struct {
		why  string
		in   flags
		want string
	}{
		{"nothing", flags{files: []string{"# empty"}}, `{}`},
		{
			"later sources win",
			flags{files: []string{"{a: 1, b: 1, c: 1, d: 1, e: 1}", "{b: 2, c: 2}"}, stdin: "{c: 3, d: 3}", set: []string{"d=4,e=4"}, setString: []string{"e=5"}},
			`{"a":1,"b":2,"c":3,"d":4,"e":"5"}`,
		},
		{"documents merge in order", flags{files: []string{"\ufeffa: {b: 1, c: 1}\r\n---\r\n---\r\na: {c: 2}\r\n"}}, `{"a":{"b":1,"c":2}}`},
		{"null is kept", flags{files: []string{"a: null\nb: 1"}, set: []string{"b=null"}}, `{"a":null,"b":null}`},
		{"digits are kept", flags{files: []string{"a: 9007199254740993"}, set: []string{"b=9007199254740993"}}, `{"a":9007199254740993,"b":9007199254740993}`},
		{"--set reaches into a file's list", flags{files: []string{"a: [{b: 1}]"}, set: []string{"a[0].c=true"}}, `{"a":[{"b":1,"c":true}]}`},
		{"--set changes one use of an anchor", flags{files: []string{"a: &x {k: 1}\nb: *x"}, set: []string{"b.k=2"}}, `{"a":{"k":1},"b":{"k":2}}`},
		{"a placeholder", flags{set: []string{"a=${shoot.name},b=$${shoot.name},c=${HOME}"}}, `{"a":"${shoot.name}","b":"$${shoot.name}","c":"${HOME}"}`},
		{"placeholders in a list", flags{set: []string{"a={${shoot.name},x}"}}, `{"a":["${shoot.name}","x"]}`},
		{"a placeholder as a key", flags{set: []string{"a.${shoot.labels.env}.b=1"}}, `{"a":{"${shoot.labels.env}":{"b":1}}}`},
		{"dots escaped by hand", flags{set: []string{`a.${shoot\.name}=${shoot.labels.x\.y}`}}, `{"a":{"${shoot.name}":"${shoot.labels.x.y}"}}`},
	} {
		t.Run(tc.why, func(t *testing.T) {
			out, err := tc.in.run(t)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := json.Marshal(out); err != nil || string(got) != tc.want {
				t.Errorf("got %s, %v; want %s", got, err, tc.want)
			}
		})
	}
}

func TestFromFlagsErrors(t *testing.T) {
	half := strings.Repeat("x", values.MaxBytes/2)
	for _, tc := range []struct {
		why  string
		in   flags
		want string
	}{
		{"the broken file is named", flags{files: []string{"a: 1", "a: 1\n b: 2"}}, "b.yaml: line 2: "},
		{"so is stdin", flags{stdin: "a: ["}, "standard input: line 1: "},
		{"a list", flags{files: []string{"- a"}}, "a.yaml: the top level of values must be a map, not a list"},
		{"a later document", flags{files: []string{"a: 1\n---\nb=2"}}, "a.yaml: document 2: the top level of values must be a map, not a string"},
		{"no value", flags{set: []string{"a"}}, `--set a: key "a" has no value`},
		{"an open list", flags{setString: []string{"a={x"}}, "--set-string a: list must terminate"},
		{"a scalar in the way", flags{files: []string{"a: 1"}, set: []string{"a.b=2"}}, "--set a.b: an earlier value"},
		{"sizes add up", flags{files: []string{"a: " + half}, set: []string{"b=" + half}}, "--set b: values take"},
		{"a huge file", flags{files: []string{strings.Repeat("#", 3<<20)}}, "a.yaml: larger than the limit"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			_, err := tc.in.run(t)
			wantError(t, err, tc.want)
		})
	}
}
