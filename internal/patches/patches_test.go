package patches

import (
	"bytes"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

var objects = [][]byte{
	[]byte(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front}}, spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}`),
	[]byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: one}, data: {key: "on"}}`),
	[]byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: two}}`),
	[]byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: two}}`),
}

func TestApply(t *testing.T) {
	for _, row := range []struct {
		why, patch string
		target     *install.PatchTarget
		want       string
		times      int
	}{
		{"containers merge by name", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: any}, spec: {template: {spec: {containers: [{name: b, image: new}]}}}}`, nil,
			`{"image":"new","name":"b"}`, 1},
		{"and the others stay", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: b, image: new}]}}}}`, nil, `{"image":"a","name":"a"}`, 1},
		{"a namespace narrows a patch", `{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: two}, data: {new: "1"}}`, nil, `"new":"1"`, 2},
		{"a target overrules the name, and text stays text", `{apiVersion: v1, kind: ConfigMap, metadata: {name: any}, data: {more: "no"}}`, &install.PatchTarget{Kind: "Config.*"}, `"data":{"key":"on","more":"no"},"kind":"ConfigMap","metadata":{"name":"twice","namespace":"one"}`, 1},
		{"a JSON patch by label", `[{op: add, path: /spec/replicas, value: 3}]`, &install.PatchTarget{LabelSelector: "tier=front"}, `"replicas":3`, 1},
		{"a deletion", `{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: twice}}`, nil, "twice", 0},
		{"a target that matches nothing is no fault", `[{op: remove, path: /spec}]`, &install.PatchTarget{Name: "we"}, `"spec":{"template"`, 1},
		{"a name that does is", `{apiVersion: v1, kind: Service, metadata: {name: web}}`, nil, "patches[0] is for Service web, and there is none", 1},
		{"a path that is missing", `[{op: remove, path: /spec/none}]`, &install.PatchTarget{Name: "web"}, "patches[0]: Deployment web", 1},
		{"a JSON patch without a target", `[{op: remove, path: /spec}]`, nil, "needs a target", 1},
		{"no patch", `replicas: 3`, nil, "neither a JSON patch", 1},
		{"no selector", `[{op: remove, path: /spec}]`, &install.PatchTarget{LabelSelector: "a b"}, "patches[0]: target", 1},
	} {
		var have bytes.Buffer
		patched, err := Apply(objects, []install.Patch{{Patch: row.patch, Target: row.target}})
		if err != nil {
			have.WriteString(err.Error())
		}
		for _, document := range patched {
			text, _ := yaml.YAMLToJSON(document)
			have.Write(text)
		}
		if strings.Count(have.String(), row.want) != row.times || strings.Contains(have.String(), "config.kubernetes.io") {
			t.Errorf("%s: want %d of %s in %s", row.why, row.times, row.want, &have)
		}
	}
}
