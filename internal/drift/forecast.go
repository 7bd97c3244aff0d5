package drift

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Overlay guesses what the server would make of the plan's apply, but for what that removes. It knows no defaults and no webhooks.
func (p Plan) Overlay(live *unstructured.Unstructured) *unstructured.Unstructured {
	// A set that Compare has read can be read again.
	owners, _ := readOwners(live.GetManagedFields())
	fields, _ := overlay(rootOf(owners), runtime.DeepCopyJSON(live.Object), p.Apply.Object).(map[string]any)
	return &unstructured.Unstructured{Object: fields}
}

func overlay(at place, live, desired any) any {
	switch wanted := desired.(type) {
	case nil:
		return live
	case map[string]any:
		found, isMap := live.(map[string]any)
		if !isMap {
			found = map[string]any{}
		}
		if len(at.path) > 0 && at.atomic() && isTextMap(found) && at.name() != "fieldRef" {
			// A selector, which is replaced whole.
			return wanted
		}
		for name, value := range wanted {
			if merged := overlay(at.field(name), found[name], value); merged != nil && !isServers(at.field(name)) {
				found[name] = merged
			}
		}
		if !isMap && len(found) == 0 {
			return live
		}
		return found
	case []any:
		found, _ := live.([]any)
		return overlayList(at, found, wanted)
	}
	if live == nil && reflect.ValueOf(desired).IsZero() && !at.within("data") || sameQuantity(live, desired) {
		return live
	}
	return desired
}

func overlayList(at place, live, desired []any) any {
	list, keyed := at.keyedList()
	for i, entry := range desired {
		position := i
		if keyed {
			position = slices.IndexFunc(live, func(candidate any) bool { return list.same(entry, candidate) })
		} else if len(live) != len(desired) {
			return desired
		}
		if position < 0 {
			live = append(live, entry)
		} else {
			live[position] = overlay(list.entry(position, live[position]), live[position], entry)
		}
	}
	if len(live) == 0 || !keyed && len(desired) == 0 {
		return nil
	}
	return live
}

func (p place) within(name string) bool { return slices.Contains(p.path, name) }

func isTextMap(fields map[string]any) bool {
	return len(fields) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(value any) bool {
		_, isText := value.(string)
		return !isText
	})
}

// sameQuantity is for the server's 500m, where a chart has 0.5.
func sameQuantity(live, desired any) bool {
	stored, isText := live.(string)
	var written string
	switch value := desired.(type) {
	case string:
		written = value
	case int64:
		written = strconv.FormatInt(value, 10)
	case float64:
		written = strconv.FormatFloat(value, 'f', -1, 64)
	}
	quantity, err := resource.ParseQuantity(written)
	return isText && err == nil && quantity.String() == stored
}

// Prune takes out of an applied object what the hub alone owns under the plan, and no longer applies.
// A dry run cannot show that, since it forgets the write that hands those fields over.
func (p Plan) Prune(applied *unstructured.Unstructured) *unstructured.Unstructured {
	pruned := applied.DeepCopy()
	prune(rootOf(p.owners), pruned.Object, p.Apply.Object, p.previous)
	return pruned
}

func prune(at place, applied, desired, previous any) any {
	switch found := applied.(type) {
	case map[string]any:
		wanted, _ := desired.(map[string]any)
		earlier, _ := previous.(map[string]any)
		for name, value := range found {
			switch child := at.field(name); {
			case !child.ours():
			case hasNull(wanted, name) && (hasNull(earlier, name) || isBlank(value)):
				// This is what the server makes of the null: a default, or a blank.
			case wanted[name] == nil && !child.foreign():
				delete(found, name)
			default:
				found[name] = prune(child, value, wanted[name], earlier[name])
			}
		}
	case []any:
		list, keyed := at.keyedList()
		if !keyed {
			return applied
		}
		wanted, _ := desired.([]any)
		earlier, _ := previous.([]any)
		kept := []any{}
		for i, value := range found {
			entry := list.entry(i, value)
			among := func(entries []any) any {
				if j := slices.IndexFunc(entries, func(candidate any) bool { return list.same(candidate, value) }); j >= 0 {
					return entries[j]
				}
				return nil
			}
			if counterpart := among(wanted); counterpart != nil {
				kept = append(kept, prune(entry, value, counterpart, among(earlier)))
			} else if !entry.ours() || entry.foreign() {
				kept = append(kept, value)
			}
		}
		return kept
	}
	return applied
}

func hasNull(fields map[string]any, name string) bool {
	value, named := fields[name]
	return named && value == nil
}

func isBlank(value any) bool {
	fields, isMap := value.(map[string]any)
	return value == nil || value == "" || isMap && len(fields) == 0
}
