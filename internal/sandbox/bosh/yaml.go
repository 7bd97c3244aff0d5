package bosh

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// requiredTypes has the keys whose null the Director does not take for absence.
var requiredTypes = map[string]string{
	"azs": "Array", "dns": "Array", "instance_groups": "Array", "jobs": "Array", "networks": "Array",
	"releases": "Array", "stemcells": "Array", "subnets": "Array", "variables": "Array", "vm_extensions": "Array",
	"cloud_properties": "Hash", "compilation": "Hash", "consumes": "Hash", "env": "Hash",
	"properties": "Hash", "provides": "Hash", "update": "Hash", "vm_resources": "Hash",
	"persistent_disk": "Integer",
}

// freeForm has the keys below which anything goes.
var freeForm = []string{"cloud_properties", "consumes", "env", "properties", "provides", "tags", "variables"}

func parseYAML(source string) (root *yaml.Node, isMap bool, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil || len(document.Content) == 0 {
		return nil, false, err
	}
	return document.Content[0], document.Content[0].Kind == yaml.MappingNode, nil
}

// decode reads a manifest or cloud config. Like the Director, it ignores keys that it does not know.
func decode[T any](source string) (value T, err error) {
	root, _, err := parseYAML(source)
	if err != nil || root == nil {
		return value, err
	}
	if err := refuseNulls(root); err != nil {
		return value, err
	}
	if err := root.Decode(&value); err != nil {
		return value, fail(codeInvalidType, "Property did not match the required type: %v", err)
	}
	return value, nil
}

func refuseNulls(node *yaml.Node) error {
	for i, child := range node.Content {
		var key string
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if kind, typed := requiredTypes[key]; typed && child.Tag == "!!null" {
			return fail(codeInvalidType, "Property '%s' value (nil) did not match the required type '%s'", key, kind)
		}
		if !slices.Contains(freeForm, key) {
			if err := refuseNulls(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// text is a string that may be written as a number. As in Ruby, an unquoted 1.10 is 1.1.
type text string

func (t *text) UnmarshalYAML(node *yaml.Node) error {
	number, err := strconv.ParseFloat(node.Value, 64)
	if node.Tag != "!!float" || err != nil || !strings.Contains(node.Value, ".") {
		return node.Decode((*string)(t))
	}
	if *t = text(strconv.FormatFloat(number, 'f', -1, 64)); !strings.Contains(string(*t), ".") {
		*t += ".0"
	}
	return nil
}

// oneOrMany is a list of strings that may be written as a single one.
type oneOrMany []string

func (o *oneOrMany) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*o = []string{node.Value}
		return nil
	}
	return node.Decode((*[]string)(o))
}

// duplicate returns the first name that two items share.
func duplicate[T any](items []T, name func(T) string) (string, bool) {
	seen := map[string]bool{}
	for _, item := range items {
		if seen[name(item)] {
			return name(item), true
		}
		seen[name(item)] = true
	}
	return "", false
}
