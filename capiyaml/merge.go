package capiyaml

import (
	"maps"
	"reflect"
	"slices"
)

// merge carries the change from parsed to edited over to written.
func merge(written, parsed, edited any) any {
	if reflect.DeepEqual(parsed, edited) {
		return written
	}
	switch edited := edited.(type) {
	case map[string]any:
		writtenMap, _ := written.(map[string]any)
		parsedMap, _ := parsed.(map[string]any)
		return mergeMaps(writtenMap, parsedMap, edited)
	case []any:
		writtenList, _ := written.([]any)
		if parsedList, _ := parsed.([]any); len(parsedList) == len(writtenList) {
			return mergeLists(writtenList, parsedList, edited)
		}
	}
	return edited
}

func mergeMaps(written, parsed, edited map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, written)
	for key := range parsed {
		if _, kept := edited[key]; !kept {
			delete(merged, key)
		}
	}
	for key, value := range edited {
		if before, had := parsed[key]; !had || !reflect.DeepEqual(before, value) {
			merged[key] = merge(written[key], before, value)
		}
	}
	return merged
}

// mergeLists finds each item's earlier self: an equal one, else one of its name, else in a list of the same length the one in its place.
func mergeLists(written, parsed, edited []any) []any {
	merged, done, taken := slices.Clone(edited), make([]bool, len(edited)), make([]bool, len(parsed))
	nameOf := func(item any) string {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		return name
	}
	for _, same := range []func(i, j int) bool{
		func(i, j int) bool { return reflect.DeepEqual(edited[i], parsed[j]) },
		func(i, j int) bool { return nameOf(edited[i]) != "" && nameOf(edited[i]) == nameOf(parsed[j]) },
		func(i, j int) bool { return i == j && len(edited) == len(parsed) },
	} {
		for i := range edited {
			for j := 0; j < len(parsed) && !done[i]; j++ {
				if !taken[j] && same(i, j) {
					merged[i], done[i], taken[j] = merge(written[j], parsed[j], edited[i]), true, true
				}
			}
		}
	}
	return merged
}
