package charts_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/trellis-hub/trellis/internal/charts"
)

func TestSchemaStaysInsideTheChart(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, req *http.Request) { t.Errorf("%s was fetched", req.URL) })
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("URL", url, "FILE", filepath.ToSlash(file)).Replace

	// An empty want means that the schema is accepted.
	for _, tc := range []struct{ why, schema, want string }{
		{"draft 7", `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}`, ""},
		{"the unversioned metaschema", `{"$schema": "http://json-schema.org/schema#"}`, ""},
		{"pointers and anchors", `{"allOf": [{"$ref": "#/$defs/a"}, {"$ref": "#b"}], "$defs": {"a": {}, "b": {"$anchor": "b"}}}`, ""},
		{"an $id is only a name", `{"$id": "URL/root", "$ref": "URL/root#/$defs/a", "$defs": {"a": {}}}`, ""},
		{"a bundled schema", `{"$ref": "URL/a", "$defs": {"a": {"$id": "URL/a"}}}`, ""},
		{"generators put an $id everywhere", `{"$schema": "http://json-schema.org/draft-07/schema", "properties": {"a": {"$id": "URL/a"}}}`, ""},
		{"data that looks like a reference", `{"default": {"$ref": "URL/a"}, "properties": {"$ref": {"type": "string"}}}`, ""},
		{"Helm ignores URNs", `{"$ref": "urn:example:a"}`, ""},

		{"a URL", `{"properties": {"a": {"$ref": "URL/a#/x"}}}`, `refers to "URL/a"`},
		{"a file URL", `{"$ref": "file://FILE"}`, `refers to "file://FILE"`},
		{"a path, since Helm's base is a file", `{"$ref": "FILE"}`, `refers to "file://FILE"`},
		{"a dynamic reference", `{"$dynamicRef": "URL/a#x"}`, `refers to "URL/a"`},
		{"a recursive reference", `{"$schema": "https://json-schema.org/draft/2019-09/schema", "$recursiveRef": "URL/a"}`, `refers to "URL/a"`},
		{"a metaschema of its own", `{"$schema": "URL/meta"}`, `refers to "URL/meta"`},
		{"a nested one", `{"$defs": {"a": {"$id": "a", "$schema": "URL/meta"}}}`, `refers to "URL/meta"`},
		{"$id moves the base", `{"$id": "URL/root", "$ref": "a"}`, `refers to "URL/a"`},
		{"an escaped keyword", `{"\u0024ref": "URL/a"}`, `refers to "URL/a"`},
		{"data reached by a pointer", `{"$ref": "#/default", "default": {"$ref": "URL/a"}}`, `refers to "URL/a"`},
		{
			"an $id that the compiler meets in time only on some runs",
			`{"properties": {"a": {"$ref": "#/x"}, "b": {"allOf": [{"$ref": "URL/a"}]}}, "x": {"$id": "URL/a"}}`,
			`refers to "URL/a"`,
		},
		{"broken JSON", "{\n\"a\": 1,\n}", "line 3: not valid JSON"},
		{"not a schema", `{"type": 7}`, "not a usable schema"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			schema := files{"values.schema.json": fill(tc.schema)}
			top, sub := pack(t, schema), pack(t, files{"charts/s.tgz": string(pack(t, schema))})
			// The compiler's order is random.
			for range 20 {
				_, topErr := charts.Open("app.tgz", top)
				_, subErr := charts.Open("app.tgz", sub)
				if tc.want != "" {
					wantError(t, topErr, true, "app.tgz: values.schema.json: "+fill(tc.want))
					wantError(t, subErr, true, "charts/app/values.schema.json: "+fill(tc.want))
				} else if err := util.ValidateAgainstSingleSchema(nil, []byte(fill(tc.schema))); err != nil || topErr != nil || subErr != nil {
					t.Fatalf("Helm: %v; as a chart: %v; as a subchart: %v", err, topErr, subErr)
				}
			}
		})
	}
}
