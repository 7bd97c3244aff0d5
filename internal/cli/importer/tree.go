package importer

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/values"
)

// place is where a scalar stands in a tree of values.
type place struct {
	// path has keys and list indexes.
	path []string
	// names are what the scalar and its parents are called: their keys, an env entry's name, or the flag before an argument.
	names []string
}

func (p place) String() string { return strings.Join(p.path, ".") }

func (p place) below(step string, names ...string) place {
	return place{path: append(slices.Clip(p.path), step), names: append(slices.Clip(p.names), names...)}
}

// rewrite returns a copy of a tree with each scalar replaced, in a fixed order.
func rewrite(tree any, at place, replace func(at place, scalar any) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		out := make(map[string]any, len(tree))
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			name := key
			for _, sibling := range []string{"path", "key", "name"} {
				if entry, named := tree[sibling].(string); named && key == "value" {
					name = entry
				}
			}
			out[key] = rewrite(tree[key], at.below(key, name), replace)
		}
		return out
	case []any:
		out := make([]any, len(tree))
		var flag []string
		for i, item := range tree {
			out[i] = rewrite(item, at.below(strconv.Itoa(i), flag...), replace)
			if text, _ := item.(string); strings.HasPrefix(text, "--") && !strings.Contains(text, "=") {
				flag = []string{text}
			} else {
				flag = nil
			}
		}
		return out
	}
	return replace(at, tree)
}

// written returns a tree as a deployment must say it: text literal, and secrets as the vault's placeholders.
func written(tree any, at place, v *vault) any {
	switch tree := tree.(type) {
	case map[string]any:
		out := make(map[string]any, len(tree))
		for key, value := range tree {
			out[values.Escape(key)] = written(value, at.below(key), v)
		}
		return out
	case []any:
		out := make([]any, len(tree))
		for i, item := range tree {
			out[i] = written(item, at.below(strconv.Itoa(i)), v)
		}
		return out
	case string:
		return values.Escape(tree)
	case secret:
		return v.placeholder(at, tree)
	}
	return tree
}

// encode is for what has come from JSON, or is an API type, and so always encodes.
func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

var errNotYAML = errors.New("it holds a key or a character that does not survive YAML")

// toYAML fails rather than write what reads back as something else, as the key "<<" does.
func toYAML[T any](value T) ([]byte, error) {
	var before, after any
	text, err := yaml.Marshal(value)
	if err != nil || json.Unmarshal(encode(value), &before) != nil || yaml.Unmarshal(text, &after) != nil || !reflect.DeepEqual(before, after) {
		return nil, errNotYAML
	}
	return text, nil
}
