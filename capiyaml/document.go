package capiyaml

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Key tells objects apart. It has no version, since an API server has one object in all of them.
type Key struct {
	Group, Kind, Namespace, Name string
}

// GroupKind returns the key's.
func (k Key) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

func (k Key) String() string {
	if k.Namespace == "" || k.Name == "" {
		return strings.TrimSpace(k.Kind + " " + k.Name)
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Document is one object of a source.
type Document struct {
	Key      Key
	Position Position
	// Object has the Go type of its mapping, or without one is *unstructured.Unstructured. It can be edited.
	Object client.Object

	// written is the source's content, and parsed is as much of that as Object began with.
	written, parsed map[string]any
	line            func(path []string) int
}

// Unstructured returns the object for an API server: what the source says, with the edits that Object has had.
// It has the fields that the Go type lacks, and none of the zero values that the type would add.
func (d *Document) Unstructured() (*unstructured.Unstructured, error) {
	edited, err := runtime.DefaultUnstructuredConverter.ToUnstructured(d.Object.DeepCopyObject())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Key, err)
	}
	return &unstructured.Unstructured{Object: runtime.DeepCopyJSON(mergeMaps(d.written, d.parsed, edited))}, nil
}

// Problem returns one about a field of the document, such as "spec", "files", "[0]".
func (d *Document) Problem(reason Reason, message string, path ...string) Problem {
	return Problem{
		Position: Position{File: d.Position.File, Line: d.line(path)},
		Object:   d.Key.String(), Field: fieldName(path), Reason: reason, Message: message,
	}
}

func fieldName(path []string) string { return strings.ReplaceAll(strings.Join(path, "."), ".[", "[") }

func item(i int) string { return fmt.Sprintf("[%d]", i) }

func join(path []string, more ...string) []string { return slices.Concat(path, more) }

// at returns what the source has at a path, or nil.
func (d *Document) at(path ...string) any {
	var value any = d.written
	for _, step := range path {
		switch container := value.(type) {
		case map[string]any:
			value = container[step]
		case []any:
			var i int
			if _, err := fmt.Sscanf(step, "[%d]", &i); err != nil || i < 0 || i >= len(container) {
				return nil
			}
			value = container[i]
		default:
			return nil
		}
	}
	return value
}

func (d *Document) text(path ...string) string {
	text, _ := d.at(path...).(string)
	return text
}

// items returns the path of each item of a list.
func (d *Document) items(path ...string) (paths [][]string) {
	list, _ := d.at(path...).([]any)
	for i := range list {
		paths = append(paths, join(path, item(i)))
	}
	return paths
}

// firstOf returns the first of some paths that the source has, since versions differ in where a field is. Without any, it is the first.
func (d *Document) firstOf(paths ...[]string) []string {
	return paths[max(slices.IndexFunc(paths, func(path []string) bool { return d.at(path...) != nil }), 0)]
}

// Typed is a document of a known Go type.
type Typed[T client.Object] struct {
	*Document
	// Value is the document's Object.
	Value T
}

// Versioned is a document that is one of Cluster API's kinds in either version. If it
// is another kind, such as a control plane other than kubeadm's, both fields are nil.
type Versioned[V1Beta1, V1Beta2 client.Object] struct {
	*Document
	V1Beta1 V1Beta1
	V1Beta2 V1Beta2
}

func versioned[V1Beta1, V1Beta2 client.Object](d *Document) *Versioned[V1Beta1, V1Beta2] {
	if d == nil {
		return nil
	}
	v := &Versioned[V1Beta1, V1Beta2]{Document: d}
	v.V1Beta1, _ = d.Object.(V1Beta1)
	v.V1Beta2, _ = d.Object.(V1Beta2)
	return v
}
