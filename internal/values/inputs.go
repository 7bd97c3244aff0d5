package values

import (
	"fmt"
	"strconv"
	"strings"
)

// Inputs holds what placeholders can name. Each field is a tree of what JSON
// decodes to; map[string]string, []string and Go's integers may stand in it too.
type Inputs struct {
	Shoot, Resources, Extension map[string]any
}

func (in Inputs) lookup(ref Reference) (any, error) {
	var tree map[string]any
	switch ref.Root {
	case RootShoot:
		tree = in.Shoot
	case RootResources:
		tree = in.Resources
	case RootExtension:
		tree = in.Extension
	}
	return find(tree, string(ref.Root), ref.Path)
}

// find follows path down from node, which messages call at. Keys may hold dots,
// so it tries each way to cut the path, the longest key first.
func find(node any, at, path string) (any, error) {
	if value, ok := child(node, path); ok {
		return value, nil
	}
	var missing error
	for dot := strings.LastIndexByte(path, '.'); dot >= 0; dot = strings.LastIndexByte(path[:dot], '.') {
		next, ok := child(node, path[:dot])
		if !ok || !isContainer(next) {
			continue
		}
		value, err := find(next, at+"."+path[:dot], path[dot+1:])
		if err == nil {
			return value, nil
		}
		if missing == nil {
			missing = err
		}
	}
	if missing != nil {
		return nil, missing
	}
	switch node.(type) {
	case []any, []string:
		return nil, fmt.Errorf("the list %s has no item %q", at, path)
	default:
		return nil, fmt.Errorf("%s has no key %q", at, path)
	}
}

func child(node any, key string) (any, bool) {
	switch node := node.(type) {
	case map[string]any:
		value, ok := node[key]
		return value, ok
	case map[string]string:
		value, ok := node[key]
		return value, ok
	case []any:
		return item(node, key)
	case []string:
		return item(node, key)
	default:
		return nil, false
	}
}

func item[T any](list []T, index string) (any, bool) {
	i, err := strconv.ParseUint(index, 10, 31)
	if err != nil || int(i) >= len(list) {
		return nil, false
	}
	return list[i], true
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, map[string]string, []any, []string:
		return true
	default:
		return false
	}
}
