package release

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const (
		a     = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
		aJSON = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`
	)
	for _, row := range []struct{ why, manifest, want string }{
		{"templates often render nothing", "---\n# Source: x\n\n---\n{}\n---\nnull\n---\n" + a + "\n---\n", aJSON},
		{"a chart written on Windows", "---\r\napiVersion: v1\r\nkind: Pod\r\nmetadata:\r\n  name: a\r\n---\r\n" + a, aJSON + aJSON},
		{"lists are flattened", "{apiVersion: v1, kind: List, items: [" + a + "," + a + "]}", aJSON + aJSON},
		{"also typed ones", "{apiVersion: v1, kind: PodList, items: [" + a + "]}", aJSON},
		{"a list whose range was empty", "apiVersion: v1\nkind: List\nitems:\n---\napiVersion: v1\nkind: PodList\nitems:\n", ""},
		{"a kind may end in List", "{apiVersion: a/v1, kind: AllowList, metadata: {name: a}}", `{"apiVersion":"a/v1","kind":"AllowList","metadata":{"name":"a"}}`},
		{"anchors", "{apiVersion: v1, kind: Pod, metadata: {name: &n a, labels: {app: *n}}}", `{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"app":"a"},"name":"a"}}`},
		{"labels whose range was empty", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels:\n", `{"apiVersion":"v1","kind":"Pod","metadata":{"labels":null,"name":"a"}}`},
		{"a large integer keeps its digits", "{apiVersion: v1, kind: Pod, metadata: {name: a}, x: 9007199254740993}", `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"x":9007199254740993}`},
		{"an indented separator is text", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nx: |\n  ---\n", `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"},"x":"---\n"}`},
		{"stringData wins over data, as on the server", "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: eA==, b: eA==}, stringData: {a: a, c: null}}", `{"apiVersion":"v1","data":{"a":"YQ==","b":"eA==","c":""},"kind":"Secret","metadata":{"name":"a"}}`},
		{"stringData whose range was empty", "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n", `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}`},
	} {
		t.Run(row.why, func(t *testing.T) {
			objects, err := parse(row.manifest)
			must(t, err)
			var got strings.Builder
			for _, object := range objects {
				text, err := json.Marshal(object.Object)
				must(t, err)
				got.Write(text)
			}
			if got.String() != row.want {
				t.Errorf("got  %s\nwant %s", got.String(), row.want)
			}
		})
	}
}

func TestParseNamesTheTemplateAndTheCause(t *testing.T) {
	for _, row := range []struct{ why, document, want string }{
		{"bad YAML", "a: [", "line"},
		{"stray text", "hello", "not an object"},
		{"no kind", "{apiVersion: v1, metadata: {name: a}}", "kind"},
		{"an apply needs a name", "{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}", "metadata.name"},
		{"one number would drop all labels", "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {version: 1}}}", "metadata.labels"},
		{"a number in stringData", "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 1234}}", "stringData"},
		{"a bad item of a list", "{apiVersion: v1, kind: List, items: [{kind: Pod}]}", "apiVersion"},
	} {
		t.Run(row.why, func(t *testing.T) {
			_, err := parse("---\n# Source: app/templates/good.yaml\n" + config + "\n---\n# Source: app/templates/bad.yaml\n" + row.document)
			if CauseOf(err) != RenderFailed || !strings.HasPrefix(err.Error(), "app/templates/bad.yaml: ") || !strings.Contains(err.Error(), row.want) {
				t.Errorf("got %v, want the template and %q", err, row.want)
			}
		})
	}
}
