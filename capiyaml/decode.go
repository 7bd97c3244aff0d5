package capiyaml

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// decodeInto fills a typed object from a document, without the fields whose type is wrong. It reports each of those.
func (d *Document) decodeInto(object any) Problems {
	if convert(d.written, object) == nil {
		return nil
	}
	// The decoder names only the first such field, and no place in a list.
	var problems Problems
	pruned := prune(d.written, reflect.TypeOf(object), nil, func(path []string, message string) {
		problems = append(problems, d.Problem(ReasonWrongType, message, path...))
	})
	reflect.ValueOf(object).Elem().SetZero()
	if convert(pruned, object) != nil || len(problems) == 0 {
		problems = append(problems, d.Problem(ReasonWrongType, fmt.Sprintf("it cannot be read as a %T", object)))
	}
	return problems
}

func convert(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, into)
}

// prune returns a value with nil in place of each part that a Go type cannot hold.
func prune(value any, kind reflect.Type, path []string, report func(path []string, message string)) any {
	for kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	if convert(value, reflect.New(kind).Interface()) == nil {
		return value
	}
	custom := reflect.PointerTo(kind).Implements(reflect.TypeFor[json.Unmarshaler]())
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case isMap && !custom && (kind.Kind() == reflect.Struct || kind.Kind() == reflect.Map):
		fields = maps.Clone(fields)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if field := fieldType(kind, key); field != nil {
				fields[key] = prune(fields[key], field, join(path, key), report)
			}
		}
		return fields
	case isList && !custom && kind.Kind() == reflect.Slice:
		items = slices.Clone(items)
		for i := range items {
			items[i] = prune(items[i], kind.Elem(), join(path, item(i)), report)
		}
		return items
	}
	want, have := describeType(kind), describeType(reflect.TypeOf(value))
	if custom || want == have {
		report(path, "it is not a valid "+kind.Name())
	} else {
		report(path, fmt.Sprintf("it must be %s, and is %s", want, have))
	}
	return nil
}

// fieldType returns nil for a key that a struct lacks.
func fieldType(kind reflect.Type, key string) reflect.Type {
	for kind.Kind() == reflect.Pointer {
		kind = kind.Elem()
	}
	switch kind.Kind() {
	case reflect.Map:
		return kind.Elem()
	case reflect.Struct:
		for field := range kind.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				if found := fieldType(field.Type, key); found != nil {
					return found
				}
			case name == key, name == "" && field.Name == key:
				return field.Type
			}
		}
	}
	return nil
}

func describeType(kind reflect.Type) string {
	switch kind.Kind() {
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	}
	return "a number"
}
