// Package values reads, merges and expands Helm values. No function changes
// its arguments or returns anything that shares memory with them.
package values

import (
	"bytes"
	"errors"
	"fmt"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// MaxBytes is the largest size of a set of values, as JSON.
const MaxBytes = 256 << 10

// Parse decodes a JSON object; nothing, or null, is an empty one. A number
// becomes a float64, as in a file given to helm -f, so that templates print and
// compare it as they do under Helm. The exception is an integer that a template
// would then print as 1e+06: it stays an integer, as under helm --set.
func Parse(data []byte) (map[string]any, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return map[string]any{}, nil
	}
	var top any
	if err := utiljson.Unmarshal(data, &top); err != nil {
		return nil, fmt.Errorf("values are not valid JSON: %w", err)
	}
	return topLevel(floatSmallIntegers(top))
}

func floatSmallIntegers(value any) any {
	const firstWithExponent = 1_000_000
	switch typed := value.(type) {
	case int64:
		if typed > -firstWithExponent && typed < firstWithExponent {
			return float64(typed)
		}
	case map[string]any:
		for key, item := range typed {
			typed[key] = floatSmallIntegers(item)
		}
	case []any:
		for i, item := range typed {
			typed[i] = floatSmallIntegers(item)
		}
	}
	return value
}

// Merge returns base with over laid on top: maps merge, and all else replaces.
// A null is kept, so that it can still delete a default of the chart.
func Merge(base, over map[string]any) map[string]any {
	out := cloneMap(base)
	mergeInto(out, over)
	return out
}

func mergeInto(out, over map[string]any) {
	for key, value := range over {
		below, belowIsMap := out[key].(map[string]any)
		above, aboveIsMap := value.(map[string]any)
		if belowIsMap && aboveIsMap {
			mergeInto(below, above)
		} else {
			out[key] = clone(value)
		}
	}
}

// clone copies a tree, and gives its maps and lists the types that Helm expects.
func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return cloneMap(value)
	case map[string]string:
		return cloneMap(value)
	case []any:
		return cloneList(value)
	case []string:
		return cloneList(value)
	default:
		return value
	}
}

func cloneMap[T any](in map[string]T) map[string]any {
	out := make(map[string]any, len(in))
	for key, value := range in {
		out[key] = clone(value)
	}
	return out
}

func cloneList[T any](in []T) []any {
	out := make([]any, len(in))
	for i, value := range in {
		out[i] = clone(value)
	}
	return out
}

func topLevel(top any) (map[string]any, error) {
	switch top := top.(type) {
	case nil:
		return map[string]any{}, nil
	case map[string]any:
		return top, nil
	default:
		return nil, errors.New("the top level of values must be a map, not " + kind(top))
	}
}

// kind describes a value without giving it away.
func kind(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any, map[string]string:
		return "a map"
	case []any, []string:
		return "a list"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	default:
		return "a number"
	}
}

func checkSize(asJSON []byte) error {
	if len(asJSON) > MaxBytes {
		return fmt.Errorf("values take %d bytes as JSON, more than the limit of %d KiB", len(asJSON), MaxBytes>>10)
	}
	return nil
}
