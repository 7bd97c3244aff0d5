package blueprint

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trellis-hub/trellis/capiyaml"
	"github.com/trellis-hub/trellis/internal/names"
)

// referenceFields are those through which Cluster API clones a template. A provider's own kinds of reference are left alone.
var referenceFields = []string{"infrastructureRef", "configRef", "infrastructureTemplate", "templateRef", "ref"}

// IsTemplate reports whether an object does nothing until another refers to it. A ClusterClass is one too: Cluster API
// reports on a Cluster's generations, so an edit of its class must give it a new one.
func IsTemplate(object *unstructured.Unstructured) bool {
	return strings.HasSuffix(object.GetKind(), "Template") || object.GroupVersionKind().GroupKind() == ClassKind
}

// nameTemplatesByContent gives each template that is referred to a name that changes with its spec. Such templates
// are immutable, and it is a new reference that rolls machines: so a group rolls exactly when its own templates change.
func nameTemplatesByContent(objects []*unstructured.Unstructured) {
	n := naming{templates: map[capiyaml.Key]*unstructured.Unstructured{}, named: map[capiyaml.Key]bool{}}
	for _, object := range objects {
		if IsTemplate(object) {
			n.templates[capiyaml.Key{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Name: object.GetName()}] = object
		}
	}
	for _, object := range objects {
		if !IsTemplate(object) {
			n.walk(object.Object["spec"], object.GetNamespace())
		}
		if object.GroupVersionKind().GroupKind() == ClusterKind {
			n.repointClass(object)
		}
	}
}

type naming struct {
	// templates has them by their names as written.
	templates map[capiyaml.Key]*unstructured.Unstructured
	named     map[capiyaml.Key]bool
}

func (n naming) walk(value any, namespace string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			n.walk(item, namespace)
		}
	case map[string]any:
		for _, field := range slices.Sorted(maps.Keys(value)) {
			if reference, isMap := value[field].(map[string]any); isMap && slices.Contains(referenceFields, field) {
				n.repoint(reference, namespace)
			}
			n.walk(value[field], namespace)
		}
	}
}

func (n naming) repoint(reference map[string]any, namespace string) {
	text := func(field string) string {
		value, _ := reference[field].(string)
		return value
	}
	key := capiyaml.Key{Group: cmp.Or(text("apiGroup"), schema.FromAPIVersionAndKind(text("apiVersion"), "").Group), Kind: text("kind"), Name: text("name")}
	if n.templates[key] != nil && cmp.Or(text("namespace"), namespace) == namespace {
		reference["name"] = n.nameOf(key)
	}
}

// repointClass knows the fields of both v1beta2 and v1beta1.
func (n naming) repointClass(cluster *unstructured.Unstructured) {
	spec, _ := cluster.Object["spec"].(map[string]any)
	reference, _ := spec["topology"].(map[string]any)
	nameField, namespaceField := "class", "classNamespace"
	if classRef, has := reference["classRef"].(map[string]any); has {
		reference, nameField, namespaceField = classRef, "name", "namespace"
	}
	name, _ := reference[nameField].(string)
	namespace, _ := reference[namespaceField].(string)
	key := capiyaml.Key{Group: ClassKind.Group, Kind: ClassKind.Kind, Name: name}
	if n.templates[key] != nil && (namespace == "" || namespace == cluster.GetNamespace()) {
		reference[nameField] = n.nameOf(key)
	}
}

func (n naming) nameOf(key capiyaml.Key) string {
	template := n.templates[key]
	if !n.named[key] {
		n.named[key] = true
		n.walk(template.Object["spec"], template.GetNamespace())
		template.SetName(names.Suffixed(key.Name, key.Name, Digest(template.Object["spec"])))
	}
	return template.GetName()
}

// Digest is that of a part of an object.
func Digest(content any) string {
	encoded, _ := json.Marshal(content) // What was read from YAML as JSON marshals.
	return names.Digest(string(encoded))
}
