package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var (
	plainKey = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	// A name without a slash is looked up under the deployment's own prefix.
	ownVariable = regexp.MustCompile(`\(\([-\w]+(\.[-\w]+)*\)\)`)
	keywords    = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// encode quotes all text, since the Director's YAML 1.1 would read words such as :a, 1:30 and 1,000 as something else.
func encode[T any](document T) (string, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return "", err
	}
	tree, err := parse(data)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(toNode(tree)); err != nil {
		return "", err
	}
	err = encoder.Close()
	return text.String(), err
}

func parse(data []byte) (tree any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

func toNode(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := toNode(key)
			if plainKey.MatchString(key) && !slices.Contains(keywords, key) {
				name.Style = 0
			}
			node.Content = append(node.Content, name, toNode(value[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, toNode(item))
		}
		return node
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
	case json.Number:
		number := strings.ToLower(value.String())
		if mantissa, exponent, found := strings.Cut(number, "e"); found && !strings.Contains(mantissa, ".") {
			number = mantissa + ".0e" + exponent // YAML 1.1 has no float without a point.
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: number}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	}
}

// Same reports whether two manifests differ at most in their layout.
func Same(a, b string) bool {
	var first, second any
	return a == b || yaml.Unmarshal([]byte(a), &first) == nil && yaml.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}

// checkText refuses text in which the Director would look up a variable, unless that is allowed and the deployment's own.
// The error has the path and not the text, which may be a secret.
func checkText(path, text string, allowOwn bool) error {
	if !allowOwn && strings.Contains(text, "((") {
		return fmt.Errorf(`%s has "((", and variables are not allowed there`, path)
	}
	if strings.Contains(ownVariable.ReplaceAllString(text, "(-"), "((") {
		return fmt.Errorf(`%s has "((" that is not one of the deployment's own variables, which are written ((name)) or ((name.key))`, path)
	}
	return nil
}

// checkJSON is checkText for all keys and values.
func checkJSON(path string, properties *apiextensionsv1.JSON, allowOwn bool) error {
	if properties == nil {
		return nil
	}
	tree, err := parse(properties.Raw)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return checkTree(path, tree, allowOwn)
}

func checkTree(path string, value any, allowOwn bool) error {
	switch value := value.(type) {
	case string:
		return checkText(path, value, allowOwn)
	case []any:
		for i, item := range value {
			if err := checkTree(fmt.Sprintf("%s[%d]", path, i), item, allowOwn); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := checkText("a key of "+path, key, allowOwn); err != nil {
				return err
			}
			if err := checkTree(path+"."+key, value[key], allowOwn); err != nil {
				return err
			}
		}
	}
	return nil
}
