package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// field is one property of a kind, at any depth.
type field struct {
	path     string
	schema   *schema
	required bool
}

// wellKnown names Kubernetes' own types by their properties. Their fields are not listed.
var wellKnown = map[string]string{
	"matchExpressions matchLabels":                                     "label selector",
	"lastTransitionTime message observedGeneration reason status type": "condition",
}

func propertiesOf(s *schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }

func wellKnownName(s *schema) string { return wellKnown[strings.Join(propertiesOf(s), " ")] }

// elementOf returns the schema of a list's items or a map's values, and how a path names them.
func elementOf(s *schema) (*schema, string) {
	switch {
	case s.Items != nil:
		return s.Items.Schema, "[]"
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return s.AdditionalProperties.Schema, ".*"
	}
	return nil, ""
}

// fieldsOf lists all that is below a schema, each parent before its children.
func fieldsOf(path string, s *schema) (fields []field) {
	if element, step := elementOf(s); element != nil {
		return fieldsOf(path+step, element)
	}
	if wellKnownName(s) != "" {
		return nil
	}
	for _, name := range propertiesOf(s) {
		child := field{strings.TrimPrefix(path+"."+name, "."), new(s.Properties[name]), slices.Contains(s.Required, name)}
		fields = append(append(fields, child), fieldsOf(child.path, child.schema)...)
	}
	return fields
}

func (f field) row() []string {
	limits := limitsOf(f.schema)
	if f.required {
		limits = append([]string{"required"}, limits...)
	}
	byDefault := ""
	if f.schema.Default != nil {
		byDefault = code(valueOf(*f.schema.Default))
	}
	meaning := append([]string{prose(f.schema.Description)}, rulesOf(f.schema)...)
	return []string{code(f.path), typeOf(f.schema), byDefault, strings.Join(limits, "; "), strings.TrimSpace(strings.Join(meaning, " "))}
}

func typeOf(s *schema) string {
	switch element, step := elementOf(s); {
	case step == "[]":
		return "list of " + typeOf(element)
	case element != nil:
		return "map of " + typeOf(element)
	case s.XIntOrString:
		return "integer or string"
	case s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields:
		return "any JSON " + cmp.Or(s.Type, "value")
	case s.Type == "string" && s.Format != "":
		return "string (" + s.Format + ")"
	}
	return cmp.Or(wellKnownName(s), s.Type)
}

func limitsOf(s *schema) []string {
	limits := []string{
		span(s.Minimum, s.Maximum, ""), span(s.MinLength, s.MaxLength, "character"),
		span(s.MinItems, s.MaxItems, "item"), span(s.MinProperties, s.MaxProperties, "key"),
	}
	if len(s.Enum) > 0 {
		var values []string
		for _, value := range s.Enum {
			values = append(values, valueOf(value))
		}
		limits = append(limits, "one of "+codeList(values))
	}
	if s.Pattern != "" {
		limits = append(limits, "matches "+code(s.Pattern))
	}
	if len(s.XListMapKeys) > 0 {
		limits = append(limits, "unique by "+codeList(s.XListMapKeys))
	} else if s.XListType != nil && *s.XListType == "set" {
		limits = append(limits, "unique")
	}
	if element, _ := elementOf(s); element != nil && len(limitsOf(element)) > 0 {
		limits = append(limits, "each: "+strings.Join(limitsOf(element), "; "))
	}
	return slices.DeleteFunc(limits, func(limit string) bool { return limit == "" })
}

func span[N int64 | float64](least, most *N, unit string) string {
	number := func(n *N) string { return strconv.FormatFloat(float64(*n), 'f', -1, 64) }
	var text string
	switch {
	case least == nil && most == nil:
		return ""
	case least == nil:
		text = "at most " + number(most)
	case most == nil:
		text = "at least " + number(least)
	default:
		text = number(least) + " to " + number(most)
	}
	if unit != "" && *cmp.Or(most, least) != 1 {
		unit += "s"
	}
	return strings.TrimSpace(text + " " + unit)
}

func rulesOf(s *schema) (rules []string) {
	for _, rule := range s.XValidations {
		rules = append(rules, fmt.Sprintf("*Rule:* %s.", cmp.Or(prose(rule.Message), code(rule.Rule))))
	}
	if element, _ := elementOf(s); element != nil {
		rules = append(rules, rulesOf(element)...)
	}
	return rules
}

func valueOf(value apiextensionsv1.JSON) string {
	if text, err := strconv.Unquote(string(value.Raw)); err == nil && text != "" {
		return text
	}
	return string(value.Raw)
}
