package compat

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/trellis-hub/trellis/internal/crds"
)

const (
	crdsFile = "crds.txt"
	// fieldSeparator divides a field's path from its schema. A line without one is a plain promise.
	fieldSeparator = " = "
)

type (
	definition = apiextensionsv1.CustomResourceDefinition
	schema     = apiextensionsv1.JSONSchemaProps
)

func TestSnapshotCRDsAreOnlyAddedTo(t *testing.T) {
	now := definitions(t)
	Each(t, testdata,
		func(t *testing.T, s Snapshot) { s.Write(t, crdsFile, listCRDs(t, now).text()) },
		func(t *testing.T, s Snapshot) { report(t, crdBreaches(t, s.Read(t, crdsFile), now)) })
}

func definitions(t *testing.T) (all []*definition) {
	t.Helper()
	found, err := crds.Definitions()
	must(t, err)
	for i := range found {
		all = append(all, &found[i].CustomResourceDefinition)
	}
	return all
}

// fieldsOf returns each field's own schema, without its children's and without prose, by paths such as v1.spec.items[].labels{}.
func fieldsOf(crd *definition) map[string]schema {
	fields := map[string]schema{}
	var walk func(path string, field schema)
	walk = func(path string, field schema) {
		for name, child := range field.Properties {
			walk(path+"."+name, child)
		}
		if field.Items != nil {
			walk(path+"[]", *field.Items.Schema)
		}
		if field.AdditionalProperties != nil {
			walk(path+"{}", ptr.Deref(field.AdditionalProperties.Schema, schema{}))
		}
		field.Properties, field.Items, field.AdditionalProperties, field.Description = nil, nil, nil, ""
		field.XValidations = slices.Clone(field.XValidations)
		for i, rule := range field.XValidations {
			field.XValidations[i] = apiextensionsv1.ValidationRule{Rule: rule.Rule, OptionalOldSelf: rule.OptionalOldSelf}
		}
		fields[path] = field
	}
	for _, version := range crd.Spec.Versions {
		walk(version.Name, *version.Schema.OpenAPIV3Schema)
	}
	return fields
}

func listCRDs(t *testing.T, all []*definition) listing {
	l := listing{}
	for _, crd := range all {
		names := crd.Spec.Names
		l.add(crd.Name, "has the scope %s", crd.Spec.Scope)
		l.add(crd.Name, "has the names %s, %s and %s", names.Kind, names.ListKind, names.Singular)
		for _, name := range names.ShortNames {
			l.add(crd.Name, "has the short name %s", name)
		}
		for _, category := range names.Categories {
			l.add(crd.Name, "is in the category %s", category)
		}
		for _, version := range crd.Spec.Versions {
			if version.Served {
				l.add(crd.Name, "serves %s", version.Name)
			}
			if version.Subresources != nil && version.Subresources.Status != nil {
				l.add(crd.Name, "serves %s/status", version.Name)
			}
			for _, field := range version.SelectableFields {
				l.add(crd.Name, "selects %s by %s", version.Name, field.JSONPath)
			}
		}
		for path, field := range fieldsOf(crd) {
			l.add(crd.Name, "%s%s%s", path, fieldSeparator, encode(t, field))
		}
	}
	return l
}

func encode[T any](t *testing.T, value T) string {
	t.Helper()
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	must(t, encoder.Encode(value))
	return strings.TrimSpace(text.String())
}

func crdBreaches(t *testing.T, earlier []byte, now []*definition) (breaches []breach) {
	plain := parseListing(earlier)
	for _, crd := range now {
		were, are := map[string]schema{}, fieldsOf(crd)
		for line := range plain[crd.Name] {
			if path, text, isField := strings.Cut(line, fieldSeparator); isField {
				var was schema
				must(t, json.Unmarshal([]byte(text), &was))
				were[path] = was
				delete(plain[crd.Name], line)
			}
		}
		note := func(path string, b breach) {
			breaches = append(breaches, breach{crd.Name + ": " + path + " " + b.text, b.doubtful})
		}
		for path, was := range were {
			if is, remains := are[path]; remains {
				for _, b := range narrowings(t, was, is) {
					note(path, b)
				}
			} else if _, parentRemains := are[parentOf(path)]; parentRemains || parentOf(path) == "" {
				note(path, breach{text: "is gone"})
			}
		}
		for path := range are {
			if _, known := were[path]; !known && ptr.Deref(were[parentOf(path)].XPreserveUnknownFields, false) {
				note(path, breach{text: "has a schema, and could hold anything before"})
			}
		}
	}
	return append(breaches, listCRDs(t, now).breachesOf(plain.text())...)
}

func parentOf(path string) string { return path[:max(0, strings.LastIndexAny(path, ".[{"))] }

// narrowings says how a field refuses or changes a value that it used to keep.
func narrowings(t *testing.T, was, is schema) (breaches []breach) {
	note := func(broken bool, format string, args ...any) {
		if broken {
			breaches = append(breaches, breach{text: fmt.Sprintf(format, args...)})
		}
	}
	doubt := func(changed bool, format string, args ...any) {
		if changed {
			breaches = append(breaches, breach{text: fmt.Sprintf(format, args...), doubtful: true})
		}
	}
	note(was.Type != is.Type || was.Format != is.Format || was.XIntOrString != is.XIntOrString || was.XEmbeddedResource != is.XEmbeddedResource, "has another type")
	note(encode(t, was.Default) != encode(t, is.Default), "has another default")
	note(was.Nullable && !is.Nullable, "refuses null")
	note(ptr.Deref(was.XPreserveUnknownFields, false) && !ptr.Deref(is.XPreserveUnknownFields, false), "drops unknown fields")
	note(ptr.Deref(was.XListType, "atomic") != ptr.Deref(is.XListType, "atomic") || !slices.Equal(was.XListMapKeys, is.XListMapKeys) ||
		ptr.Deref(was.XMapType, "granular") != ptr.Deref(is.XMapType, "granular"), "is merged in another way")
	for _, name := range is.Required {
		note(!slices.Contains(was.Required, name), "requires %s", name)
	}
	note(len(was.Enum) == 0 && len(is.Enum) > 0, "has become an enum")
	for _, value := range was.Enum {
		same := func(other apiextensionsv1.JSON) bool { return slices.Equal(value.Raw, other.Raw) }
		note(len(is.Enum) > 0 && !slices.ContainsFunc(is.Enum, same), "refuses %s", value.Raw)
	}
	for bound, tighter := range map[string]bool{
		"maximum":       fell(was.Maximum, is.Maximum) || is.ExclusiveMaximum && !was.ExclusiveMaximum,
		"minimum":       rose(was.Minimum, is.Minimum) || is.ExclusiveMinimum && !was.ExclusiveMinimum,
		"multipleOf":    is.MultipleOf != nil && !ptr.Equal(was.MultipleOf, is.MultipleOf),
		"maxLength":     fell(was.MaxLength, is.MaxLength),
		"minLength":     rose(was.MinLength, is.MinLength),
		"maxItems":      fell(was.MaxItems, is.MaxItems),
		"minItems":      rose(was.MinItems, is.MinItems),
		"maxProperties": fell(was.MaxProperties, is.MaxProperties),
		"minProperties": rose(was.MinProperties, is.MinProperties),
	} {
		note(tighter, "has a tighter %s", bound)
	}
	doubt(is.Pattern != "" && is.Pattern != was.Pattern, "has the new pattern %s", is.Pattern)
	for _, rule := range is.XValidations {
		same := func(other apiextensionsv1.ValidationRule) bool { return reflect.DeepEqual(rule, other) }
		doubt(!slices.ContainsFunc(was.XValidations, same), "has the new rule %s", strings.Join(strings.Fields(rule.Rule), " "))
	}
	logic := func(s schema) string {
		return encode(t, schema{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Not: s.Not})
	}
	doubt(logic(is) != logic(schema{}) && logic(is) != logic(was), "has the new condition %s", logic(is))
	return breaches
}

func fell[T int64 | float64](was, is *T) bool { return is != nil && (was == nil || *is < *was) }
func rose[T int64 | float64](was, is *T) bool { return is != nil && (was == nil || *is > *was) }
