package compat

import (
	"testing"

	"sigs.k8s.io/yaml"
)

const widgets = `
metadata: {name: widgets}
spec:
  scope: Namespaced
  names: {kind: Widget, listKind: WidgetList, singular: widget, shortNames: [wd], categories: [trellis]}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [size]
        x-kubernetes-validations: [{rule: self.size != 3, message: not three}]
        properties:
          size: {type: integer, minimum: 1, maximum: 9, default: 2}
          mode: {type: string, enum: [Fast, Slow], description: how}
          name: {type: string, maxLength: 63, pattern: '^[a-z]+$'}
          tags: {type: array, maxItems: 8, items: {type: string, nullable: true}}
          free: {type: object, x-kubernetes-preserve-unknown-fields: true}
          part: {type: object, properties: {id: {type: boolean}}}
          dict: {type: object, additionalProperties: {type: number}}
`

func TestTheCRDCheckTellsABreakFromAnAddition(t *testing.T) {
	parse := func(text string) []*definition {
		crd := &definition{}
		must(t, yaml.UnmarshalStrict([]byte(text), crd))
		return []*definition{crd}
	}
	earlier := listCRDs(t, parse(widgets)).text()
	for _, row := range []struct {
		why, old, new string
		want          []string
	}{
		{"a new optional field, whatever is in it", "  mode:", "  more: {type: object, required: [a], x-kubernetes-validations: [{rule: 'true'}]}\n          mode:", nil},
		{"a new enum value", "Slow]", "Slow, Auto]", nil},
		{"an enum that opens up", "enum: [Fast, Slow], ", "", nil},
		{"looser bounds", "minimum: 1, maximum: 9", "maximum: 10", nil},
		{"a field that becomes optional", "required: [size]", "", nil},
		{"a new short name", "[wd]", "[wd, wg]", nil},
		{"another description", "description: how", "description: why", nil},
		{"another message", "not three", "no three", nil},
		{"a list type that is spelled out", "type: array", "type: array, x-kubernetes-list-type: atomic", nil},

		{"a removed CRD", "name: widgets", "name: gadgets", []string{"widgets is gone"}},
		{"a removed version", "name: v1", "name: v2", []string{"widgets: v1 is gone", "widgets: no longer serves v1", "widgets: no longer serves v1/status"}},
		{"a version that is not served", "served: true", "served: false", []string{"widgets: no longer serves v1"}},
		{"another scope", "Namespaced", "Cluster", []string{"widgets: no longer has the scope Namespaced"}},
		{"a removed short name", "[wd]", "[wg]", []string{"widgets: no longer has the short name wd"}},
		{"a removed category", "[trellis]", "[]", []string{"widgets: no longer is in the category trellis"}},
		{"a renamed field, reported without its children", "part:", "piece:", []string{"widgets: v1.part is gone"}},
		{"a removed inner field", "id: {type: boolean}", "", []string{"widgets: v1.part.id is gone"}},
		{"another type of a map's values", "type: number", "type: string", []string{"widgets: v1.dict{} has another type"}},
		{"a removed enum value", "Fast, ", "", []string{`widgets: v1.mode refuses "Fast"`}},
		{"a new enum", "maxLength: 63", "maxLength: 63, enum: [a]", []string{"widgets: v1.name has become an enum"}},
		{"a new required field", "[size]", "[size, mode]", []string{"widgets: v1 requires mode"}},
		{"a changed default", "default: 2", "default: 4", []string{"widgets: v1.size has another default"}},
		{"a default for an old field", "type: boolean", "type: boolean, default: true", []string{"widgets: v1.part.id has another default"}},
		{"a narrower range", "minimum: 1, maximum: 9", "minimum: 2, maximum: 8", []string{"widgets: v1.size has a tighter minimum", "widgets: v1.size has a tighter maximum"}},
		{"a bound that becomes exclusive", "maximum: 9", "maximum: 9, exclusiveMaximum: true", []string{"widgets: v1.size has a tighter maximum"}},
		{"a narrower length", "maxLength: 63", "maxLength: 53, minLength: 1", []string{"widgets: v1.name has a tighter maxLength", "widgets: v1.name has a tighter minLength"}},
		{"a shorter list", "maxItems: 8", "maxItems: 4", []string{"widgets: v1.tags has a tighter maxItems"}},
		{"a first bound", "dict: {", "dict: {maxProperties: 9, ", []string{"widgets: v1.dict has a tighter maxProperties"}},
		{"a list that becomes a set", "type: array", "type: array, x-kubernetes-list-type: set", []string{"widgets: v1.tags is merged in another way"}},
		{"items that may not be null", ", nullable: true", "", []string{"widgets: v1.tags[] refuses null"}},
		{"free JSON that is pruned", ", x-kubernetes-preserve-unknown-fields: true", "", []string{"widgets: v1.free drops unknown fields"}},
		{"free JSON that gets a schema", "free: {", "free: {properties: {a: {type: string}}, ", []string{"widgets: v1.free.a has a schema, and could hold anything before"}},

		{"a new rule on an old field", "!= 3", "!= 4", []string{"? widgets: v1 has the new rule self.size != 4"}},
		{"another pattern", "a-z", "a-z0-9", []string{"? widgets: v1.name has the new pattern ^[a-z0-9]+$"}},
		{"a new logical condition", "part: {", "part: {not: {required: [id]}, ", []string{`? widgets: v1.part has the new condition {"not":{"required":["id"]}}`}},
	} {
		wantBreaches(t, row.why, crdBreaches(t, earlier, parse(edit(t, widgets, row.old, row.new))), row.want...)
	}
}
