package release

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// ObjectID identifies an object of a release.
type ObjectID struct {
	Resource              schema.GroupVersionResource
	Kind, Namespace, Name string
}

func (id ObjectID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// versionless is the same for an object whichever API version names it.
func (id ObjectID) versionless() ObjectID {
	id.Resource.Version = ""
	return id
}

// Object is an object of a manifest, placed in a shoot. A chart can hold any kind, so it is unstructured.
type Object struct {
	*unstructured.Unstructured
	mapping *meta.RESTMapping
}

// ID returns the object's identity.
func (o Object) ID() ObjectID {
	return ObjectID{Resource: o.mapping.Resource, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o Object) IsCRD() bool { return isCRD(o.Unstructured) }

// parse returns the objects of a manifest, with lists flattened.
func parse(manifest string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifest)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil {
			objects, err = appendDocument(objects, document)
		}
		if err != nil {
			if source, found := strings.CutPrefix(strings.TrimLeft(string(document), "-\n"), "# Source: "); found {
				source, _, _ = strings.Cut(source, "\n")
				err = fmt.Errorf("%s: %w", source, err)
			}
			return nil, &Error{Cause: RenderFailed, Err: err}
		}
	}
}

func appendDocument(objects []*unstructured.Unstructured, document []byte) ([]*unstructured.Unstructured, error) {
	data, err := yaml.YAMLToJSON(document)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(data, &object.Object); err != nil {
		return nil, errors.New("a document is not an object")
	}
	if len(object.Object) == 0 {
		return objects, nil
	}
	add := func(item runtime.Object) error {
		object, _ := item.(*unstructured.Unstructured)
		objects = append(objects, object)
		return normalize(object)
	}
	_, hasItems := object.Object["items"]
	switch isList := object.GetKind() == "List" || hasItems && strings.HasSuffix(object.GetKind(), "List"); {
	case !isList:
		err = add(object)
	case object.Object["items"] != nil:
		err = object.EachListItem(add)
	}
	return objects, err
}

// normalize checks an object, and writes it as the server will store it.
func normalize(object *unstructured.Unstructured) error {
	if object.GetAPIVersion() == "" || object.GetKind() == "" {
		return errors.New("an object lacks apiVersion or kind")
	}
	if object.GetName() == "" {
		return fmt.Errorf("a %s has no metadata.name that is text", object.GetKind())
	}
	for _, field := range []string{"labels", "annotations"} {
		// The accessors read a map with one bad value as empty, which would drop all of it without a word.
		if _, _, err := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", field); err != nil {
			return fmt.Errorf("%s %s: metadata.%s must hold only text; quote numbers and booleans", object.GetKind(), object.GetName(), field)
		}
	}
	if object.GetAPIVersion() == "v1" && object.GetKind() == "Secret" {
		return foldStringData(object)
	}
	return nil
}

// foldStringData moves stringData into data. The server stores only data, so only that can be owned, compared and removed.
func foldStringData(secret *unstructured.Unstructured) error {
	plain, _, err := unstructured.NestedNullCoercingStringMap(secret.Object, "stringData")
	if err != nil {
		return fmt.Errorf("stringData of Secret %s must hold only text", secret.GetName())
	}
	delete(secret.Object, "stringData")
	if len(plain) == 0 {
		return nil
	}
	data, _ := secret.Object["data"].(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	for key, text := range plain {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	secret.Object["data"] = data
	return nil
}

// place gives an object its namespace, if its kind has one.
func place(object *unstructured.Unstructured, mapping *meta.RESTMapping, namespace string) Object {
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(namespace)
	}
	return Object{Unstructured: object, mapping: mapping}
}

// placeAll fails if the shoot lacks a kind. Of two objects with one name it keeps the last, which is what Helm leaves.
func (c *catalog) placeAll(parsed []*unstructured.Unstructured, namespace string) ([]Object, error) {
	objects := make([]Object, 0, len(parsed))
	positions := make(map[ObjectID]int, len(parsed))
	for _, object := range parsed {
		mapping, err := c.mapping(object.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		placed := place(object, mapping, namespace)
		id := placed.ID().versionless()
		if i, seen := positions[id]; seen {
			objects[i] = placed
			continue
		}
		positions[id] = len(objects)
		objects = append(objects, placed)
	}
	return objects, nil
}

// placeExisting is for what is only compared or deleted. A kind that is gone has no objects left.
func (c *catalog) placeExisting(manifest, namespace string) ([]Object, error) {
	parsed, err := parse(manifest)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, object := range parsed {
		mapping, err := c.anyVersion(object.GroupVersionKind())
		if CauseOf(err) == MissingKind {
			continue
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, place(object, mapping, namespace))
	}
	return objects, nil
}

// Namesake finds an object in another rendering, or returns nil.
func Namesake(object *unstructured.Unstructured, among []*unstructured.Unstructured) *unstructured.Unstructured {
	i := slices.IndexFunc(among, func(other *unstructured.Unstructured) bool {
		return other.GroupVersionKind() == object.GroupVersionKind() && other.GetNamespace() == object.GetNamespace() && other.GetName() == object.GetName()
	})
	if i < 0 {
		return nil
	}
	return among[i]
}
