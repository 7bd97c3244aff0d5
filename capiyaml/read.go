package capiyaml

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// reading is one call of Read.
type reading struct {
	*Parser
	lookup   *ObjectLookup
	problems Problems
	missing  map[string]bool
}

// read reports whether the source was YAML.
func (r *reading) read(source Source) bool {
	unreadable := func(line int, message string) bool {
		r.problems = append(r.problems, Problem{Position: Position{File: source.Name, Line: line}, Reason: ReasonUnreadable, Message: message})
		return false
	}
	if len(source.Data) > MaxSourceBytes {
		return unreadable(0, fmt.Sprintf("it is over %d MiB", MaxSourceBytes>>20))
	}
	text, err := yamlfile.Text(source.Data)
	if err != nil {
		return unreadable(0, err.Error())
	}
	expanded := &expansion{}
	if r.Variables != nil {
		expanded = expand(source.Name, string(text), r.Variables, r.missing)
		// Without all its values a template may not be YAML, and its faults would mislead.
		if r.problems = append(r.problems, expanded.problems...); len(expanded.problems) > 0 || len(r.missing) > 0 {
			return false
		}
		text = []byte(expanded.text.String())
	}
	documents, err := yamlfile.Locate(text)
	if fault, located := errors.AsType[*yamlfile.LineError](err); located {
		return unreadable(expanded.origin(fault.Line), fault.Problem)
	} else if err != nil {
		return unreadable(0, err.Error())
	}
	for _, document := range documents {
		line := func(path []string) int { return expanded.origin(document.Line(path...)) }
		var content any
		if err := utiljson.Unmarshal(document.JSON, &content); err != nil || isDeeperThan(content, MaxDepth) {
			return unreadable(line(nil), fmt.Sprintf("the document nests more than %d deep, or has a number that is too large", MaxDepth))
		}
		r.add(source.Name, content, line)
	}
	return true
}

func (r *reading) add(file string, content any, line func([]string) int) {
	d := &Document{Position: Position{File: file, Line: line(nil)}, line: line}
	d.written, _ = content.(map[string]any)
	if d.text("apiVersion") == "v1" && d.text("kind") == "List" {
		for _, path := range d.items("items") {
			r.add(file, d.at(path...), func(inner []string) int { return line(join(path, inner...)) })
		}
		return
	}
	kind, identified := r.identify(d)
	if !identified {
		return
	}
	if first := r.lookup.byKey[d.Key]; first != nil {
		if !reflect.DeepEqual(first.written, d.written) {
			r.report(d, ReasonConflictingDuplicate, fmt.Sprintf("it differs here from the object of that name at %s", first.Position), firstDifference(d.written, first.written)...)
		}
		return
	}
	if err := r.decode(d, kind); err != nil {
		r.report(d, ReasonWrongType, fmt.Sprintf("it cannot be read as a %T", d.Object))
		return
	}
	r.lookup.add(d)
}

func (r *reading) report(d *Document, reason Reason, message string, path ...string) {
	r.problems = append(r.problems, d.Problem(reason, message, path...))
}

// identify sets a document's key. An object with a name that is not valid is kept, so that references to it do not dangle too.
func (r *reading) identify(d *Document) (kind schema.GroupVersionKind, identified bool) {
	version, err := schema.ParseGroupVersion(d.text("apiVersion"))
	kind = version.WithKind(d.text("kind"))
	d.Key = Key{Group: kind.Group, Kind: kind.Kind, Namespace: d.text("metadata", "namespace"), Name: d.text("metadata", "name")}
	switch {
	case d.written == nil:
		r.report(d, ReasonWrongType, "a document must be a map, with apiVersion, kind and metadata")
	case err != nil || kind.Version == "":
		r.report(d, ReasonInvalid, "it must be GROUP/VERSION", "apiVersion")
	case kind.Kind == "":
		r.report(d, ReasonInvalid, "it must name a kind", "kind")
	case d.Key.Name == "":
		r.report(d, ReasonInvalid, "it must be a name, in quotes if it looks like a number", "metadata", "name")
	default:
		identified = true
	}
	// Some of Kubernetes' own kinds, such as roles, allow more.
	custom := strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io")
	if identified && custom && len(validation.IsDNS1123Subdomain(d.Key.Name)) > 0 {
		r.report(d, ReasonInvalid, "an API server takes only lower-case letters, digits, dashes and dots, at most 253", "metadata", "name")
	}
	if identified && d.Key.Namespace != "" && len(validation.IsDNS1123Label(d.Key.Namespace)) > 0 {
		r.report(d, ReasonInvalid, "an API server takes only lower-case letters, digits and dashes, at most 63", "metadata", "namespace")
	}
	return kind, identified
}

func (r *reading) decode(d *Document, kind schema.GroupVersionKind) (err error) {
	empty := r.mappings[kind]
	if empty == nil {
		empty = r.mappings[kind.GroupKind().WithVersion("")]
	}
	if empty == nil {
		d.Object, d.parsed = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(d.written)}, d.written
		if _, known := r.mappings[kind.GroupKind().WithVersion("v1beta2")]; known && (kind.Group == coreGroup || kind.Group == controlPlaneGroup || kind.Group == bootstrapGroup) {
			r.report(d, ReasonInvalid, "Cluster API serves this kind as v1beta1 and v1beta2", "apiVersion")
		}
		if meant := r.misspelt(kind.GroupKind()); meant != "" {
			r.report(d, ReasonInvalid, "the kind is spelt "+meant, "kind")
		}
		return nil
	}
	d.Object = empty()
	r.problems = append(r.problems, d.decodeInto(d.Object)...)
	d.parsed, err = runtime.DefaultUnstructuredConverter.ToUnstructured(d.Object.DeepCopyObject())
	return err
}

// firstDifference returns the path of a field in which two values differ.
func firstDifference(a, b any) []string {
	switch a := a.(type) {
	case map[string]any:
		other, _ := b.(map[string]any)
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(other))) {
			if !reflect.DeepEqual(a[key], other[key]) {
				return join([]string{key}, firstDifference(a[key], other[key])...)
			}
		}
	case []any:
		other, _ := b.([]any)
		for i := range min(len(a), len(other)) {
			if !reflect.DeepEqual(a[i], other[i]) {
				return join([]string{item(i)}, firstDifference(a[i], other[i])...)
			}
		}
	}
	return nil
}

func isDeeperThan(value any, limit int) bool {
	deeper := func(child any) bool { return isDeeperThan(child, limit-1) }
	switch value := value.(type) {
	case map[string]any:
		return limit == 0 || slices.ContainsFunc(slices.Collect(maps.Values(value)), deeper)
	case []any:
		return limit == 0 || slices.ContainsFunc(value, deeper)
	}
	return false
}
