package doctor

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

func storageVersion(crd *apiextensionsv1.CustomResourceDefinition) string {
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			return version.Name
		}
	}
	return ""
}

// beyond returns the served versions, fields and enum values that one CRD has and the other lacks.
// Releases only ever add those, so this tells the newer from the older without a version number.
func beyond(crd, other *apiextensionsv1.CustomResourceDefinition) (extra []string) {
	known := map[string]*apiextensionsv1.JSONSchemaProps{}
	for _, version := range other.Spec.Versions {
		if version.Served && version.Schema != nil {
			known[version.Name] = version.Schema.OpenAPIV3Schema
		}
	}
	for _, version := range crd.Spec.Versions {
		switch {
		case !version.Served || version.Schema == nil:
		case known[version.Name] == nil:
			extra = append(extra, "the version "+version.Name)
		default:
			extra = append(extra, schemaBeyond("", version.Schema.OpenAPIV3Schema, known[version.Name])...)
		}
	}
	return extra
}

func schemaBeyond(path string, schema, other *apiextensionsv1.JSONSchemaProps) (extra []string) {
	if schema == nil || other == nil {
		return nil
	}
	if len(other.Enum) > 0 {
		for _, value := range sets.List(enumOf(schema).Difference(enumOf(other))) {
			extra = append(extra, path+"="+value)
		}
	}
	for _, name := range sets.List(sets.KeySet(schema.Properties)) {
		field := schema.Properties[name]
		if counterpart, present := other.Properties[name]; present {
			extra = append(extra, schemaBeyond(path+"."+name, &field, &counterpart)...)
		} else {
			extra = append(extra, path+"."+name)
		}
	}
	if schema.Items != nil && other.Items != nil {
		extra = append(extra, schemaBeyond(path+"[]", schema.Items.Schema, other.Items.Schema)...)
	}
	if schema.AdditionalProperties != nil && other.AdditionalProperties != nil {
		extra = append(extra, schemaBeyond(path+".*", schema.AdditionalProperties.Schema, other.AdditionalProperties.Schema)...)
	}
	return extra
}

func enumOf(schema *apiextensionsv1.JSONSchemaProps) sets.Set[string] {
	values := sets.New[string]()
	for _, value := range schema.Enum {
		values.Insert(string(value.Raw))
	}
	return values
}
