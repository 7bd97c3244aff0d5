package doctor

import (
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

func TestBeyond(t *testing.T) {
	crd := func(version, spec string) *apiextensionsv1.CustomResourceDefinition {
		parsed := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal([]byte("spec: {versions: [{name: "+version+", served: true, schema: {openAPIV3Schema: {properties: {spec: "+spec+"}}}}]}"), parsed); err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for why, c := range map[string]struct {
		newer, older *apiextensionsv1.CustomResourceDefinition
		want         []string
	}{
		"a description is no field":     {crd("v1", "{description: a}"), crd("v1", "{description: b}"), nil},
		"a field of a list's items":     {crd("v1", "{items: {properties: {a: {}, b: {}}}}"), crd("v1", "{items: {properties: {a: {}}}}"), []string{".spec[].b"}},
		"a field of a map's values":     {crd("v1", "{additionalProperties: {properties: {a: {}}}}"), crd("v1", "{additionalProperties: {type: object}}"), []string{".spec.*.a"}},
		"the older would refuse it":     {crd("v1", "{enum: [A, B]}"), crd("v1", "{enum: [A]}"), []string{`.spec="B"`}},
		"no enum allows every value":    {crd("v1", "{enum: [A]}"), crd("v1", "{}"), nil},
		"a version, and not its fields": {crd("v2", "{properties: {a: {}}}"), crd("v1", "{}"), []string{"the version v2"}},
	} {
		if got := beyond(c.newer, c.older); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", why, got, c.want)
		}
	}
}
