package values_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-hub/trellis/internal/values"
)

const secret = "hunter2"

func inputs(t *testing.T) values.Inputs {
	t.Helper()
	shoot := tree(t, `
name: eu-1
vars:
  net: {podCIDR: 10.8.0.0/14}
  net.mtu: 1500
  zones: [a, b]
  pools: [{size: 3}]
  million: 1000000
  tiny: 0.0000001
  spot: true
  unset: null
  empty: ""
  trap: ${shoot.name}
  a.b: {c: long}
  a: {b: {c: short, d: only}}
`)
	shoot["labels"] = map[string]string{"app": "x", "topology.kubernetes.io/region": "eu"}
	return values.Inputs{
		Shoot:     shoot,
		Resources: tree(t, "api: {tls.crt: PEM, .dockerconfigjson: cfg, token: "+secret+", copy: "+secret+"}"),
		Extension: map[string]any{"id": int64(9007199254740993), "servers": []string{"ns1"}},
	}
}

func TestExpand(t *testing.T) {
	for _, tc := range []struct {
		why, text string
		want      any
	}{
		{"a string", "${shoot.name}", "eu-1"},
		{"a whole list", "${shoot.vars.zones}", []any{"a", "b"}},
		{"a whole map", "${shoot.vars.net}", map[string]any{"podCIDR": "10.8.0.0/14"}},
		{"a whole number", "${shoot.vars.million}", 1e6},
		{"a whole boolean", "${shoot.vars.spot}", true},
		{"a whole null", "${shoot.vars.unset}", nil},
		{"empty is not missing", "${shoot.vars.empty}", ""},
		{"Helm merges only untyped maps", "${shoot.labels}", map[string]any{"app": "x", "topology.kubernetes.io/region": "eu"}},
		{"a typed list", "${extension.servers}", []any{"ns1"}},
		{"scalars print plainly", "${shoot.vars.million} ${shoot.vars.tiny} ${shoot.vars.spot} ${extension.id}", "1000000 0.0000001 true 9007199254740993"},
		{"two placeholders make a text", "${shoot.vars.million}${shoot.vars.empty}", "1000000"},
		{"a label with dots and a slash", "${shoot.labels.topology.kubernetes.io/region}", "eu"},
		{"a key with a dot", "${resources.api.tls.crt}", "PEM"},
		{"a key that starts with a dot", "${resources.api..dockerconfigjson}", "cfg"},
		{"nested vars", "${shoot.vars.net.podCIDR}", "10.8.0.0/14"},
		{"a dotted key beside a map", "${shoot.vars.net.mtu}", 1500.0},
		{"the longest key wins", "${shoot.vars.a.b.c}", "long"},
		{"a shorter key is tried next", "${shoot.vars.a.b.d}", "only"},
		{"list indexes", "${shoot.vars.zones.1}${shoot.vars.pools.0.size}${extension.servers.0}", "b3ns1"},
		{"other text stays", "{{ $labels.x }} ${HOME} $${HOME} $1 $$ ${shootout} ${shoot} ${", "{{ $labels.x }} ${HOME} $${HOME} $1 $$ ${shootout} ${shoot} ${"},
		{"inside a shell default", "${NAME:-${shoot.name}}", "${NAME:-eu-1}"},
		{"the escape", "$${shoot.x} ${shoot.name} $${resources.", "${shoot.x} eu-1 ${resources."},
		{"no second scan", "<${shoot.vars.trap}>", "<${shoot.name}>"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			got, err := values.Expand(map[string]any{"a": []any{map[string]any{"b": tc.text}}}, inputs(t))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(map[string]any{"a": []any{map[string]any{"b": tc.want}}}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestExpandKeysAndSharesNothing(t *testing.T) {
	const text = `{"${shoot.name}": {"${shoot.vars.million}": "${shoot.vars.pools}", "$${shoot.name}": [1, null]}}`
	in, original := inputs(t), tree(t, text)
	got, err := values.Expand(original, in)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(tree(t, `{eu-1: {"1000000": [{size: 3}], "${shoot.name}": [1, null]}}`), got); diff != "" {
		t.Error(diff)
	}
	scribble(got)
	if !cmp.Equal(in, inputs(t)) || !cmp.Equal(original, tree(t, text)) {
		t.Error("the result shares memory with the arguments")
	}
}

func TestExpandErrors(t *testing.T) {
	for _, tc := range []struct{ why, yaml, want string }{
		{"a missing label", `a: [{b: "x-${shoot.labels.region}"}]`, `at a[0].b: ${shoot.labels.region}: shoot.labels has no key "region"`},
		{"another label is its prefix", `a: ${shoot.labels.app.kubernetes.io/name}`, `shoot.labels has no key "app.kubernetes.io/name"`},
		{"a missing key", `a: ${resources.api.tls.key}`, `resources.api has no key "tls.key"`},
		{"past a list's end", `a: ${shoot.vars.zones.2}`, `the list shoot.vars.zones has no item "2"`},
		{"a negative index", `a: ${shoot.vars.zones.-1}`, `has no item "-1"`},
		{"all are listed, sorted", "b: ${shoot.x}\na: ${shoot.z}${shoot.z}", `at a: ${shoot.z}: shoot has no key "z"; at b: ${shoot.x}`},
		{"a map in text", `a: x${resources.api}`, "${resources.api} is a map"},
		{"null in text", `a: x${shoot.vars.unset}`, "is null"},
		{"a list as a key", `${shoot.vars.zones}: 1`, "is a list"},
		{"keys that clash", "${resources.api.token}: 1\n${resources.api.copy}: 2", `the keys "${resources.api.copy}" and "${resources.api.token}" expand to the same key`},
		{"a clash with a literal key", "${shoot.name}: 1\neu-1: 2", "expand to the same key"},
		{"under a secret key", `${resources.api.token}: {a: "${shoot.x}"}`, "at ${resources.api.token}.a: "},
		{"unclosed", `a: ${shoot.name ` + secret, "at a: the placeholder that starts with ${shoot. has no closing }"},
		{"empty", `a: ${shoot.}`, "names no field"},
		{"nested", `a: ${shoot.labels.${shoot.name}}`, "has a space, $ or {"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			_, err := values.Expand(tree(t, tc.yaml), inputs(t))
			wantError(t, err, tc.want)
			if strings.Contains(err.Error(), secret) {
				t.Errorf("the error holds a value: %v", err)
			}
		})
	}
}

func TestExpandIsBounded(t *testing.T) {
	many := map[string]any{}
	for i := range 1000 {
		many[fmt.Sprint(i, strings.Repeat("k", 1000))] = "${extension.x}"
	}
	_, err := values.Expand(many, values.Inputs{})
	wantError(t, err, "and 990 more")
	if len(err.Error()) > 5000 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}

	_, err = values.Expand(many, values.Inputs{Extension: map[string]any{"x": strings.Repeat("x", 1<<20)}})
	wantError(t, err, "more than the limit of 8 MiB")
}

func TestReferences(t *testing.T) {
	got, err := values.References(tree(t, `
${shoot.name}: ["${resources.api.tls.crt}", "${shoot.name}-${extension.zone}"]
$${shoot.name}: $${shoot.escaped} ${HOME}`))
	if err != nil {
		t.Fatal(err)
	}
	want := []values.Reference{
		{Root: values.RootExtension, Path: "zone"},
		{Root: values.RootResources, Path: "api.tls.crt"},
		{Root: values.RootShoot, Path: "name"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	_, err = values.References(tree(t, `a: {b: "${shoot.name"}`))
	wantError(t, err, "at a.b: the placeholder")
}

// TestExpandProperties builds texts from fragments that look like syntax.
func TestExpandProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{"$", "$$", "{", "}", "${", ".", "shoot", "${shoot.", "${resources.", "${extension.", "${HOME}", "x", " ", "\n", "ü"}
	noise := func() string {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		return text.String()
	}
	escape := strings.NewReplacer("${shoot.", "$${shoot.", "${resources.", "$${resources.", "${extension.", "$${extension.").Replace

	for range 5000 {
		// The dash keeps a last $ from escaping the placeholder.
		before, value, after := noise()+"-", noise(), noise()
		key := []string{"k", "a.b", "x.io/y", ".hidden", "0"}[random.IntN(5)]
		text := escape(before) + "${shoot.vars." + key + "}" + escape(after)
		written := map[string]any{text: []any{text}}

		got, err := values.Expand(written, values.Inputs{Shoot: map[string]any{"vars": map[string]any{key: value}}})
		want := before + value + after
		if err != nil || !cmp.Equal(got, map[string]any{want: []any{want}}) {
			t.Fatalf("escaped text and inputs must arrive as they are: %q with %q gave %q, %v", text, value, got, err)
		}
		refs, err := values.References(written)
		if err != nil || !slices.Equal(refs, []values.Reference{{Root: values.RootShoot, Path: "vars." + key}}) {
			t.Fatalf("References must see only the one placeholder in %q: %v, %v", text, refs, err)
		}

		raw := map[string]any{"a": noise()}
		refs, refsErr := values.References(raw)
		if _, err := values.Expand(raw, values.Inputs{}); (err == nil) != (refsErr == nil && len(refs) == 0) {
			t.Fatalf("Expand needs inputs exactly when References finds something: %q gave %v, %v, %v", raw, err, refs, refsErr)
		}
	}
}
