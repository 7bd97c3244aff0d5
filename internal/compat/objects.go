package compat

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/scheme"
)

// ObjectsFile holds objects of every kind, with every field filled.
const ObjectsFile = "objects.yaml"

var kinds = scheme.New()

// WriteObjects stores objects as a backup has them.
func (s Snapshot) WriteObjects(t testing.TB, name string, objects ...client.Object) {
	t.Helper()
	var documents [][]byte
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, kinds)
		must(t, err)
		object, _ = object.DeepCopyObject().(client.Object)
		object.GetObjectKind().SetGroupVersionKind(kind)
		object.SetManagedFields(nil)
		object.SetResourceVersion("")
		document, err := yaml.Marshal(object)
		must(t, err)
		documents = append(documents, document)
	}
	s.Write(t, name, bytes.Join(documents, []byte("---\n")))
}

// Objects returns stored objects without types, since today's types might drop a part of them.
func (s Snapshot) Objects(t testing.TB, name string) []*unstructured.Unstructured {
	t.Helper()
	return parseObjects(t, s.Read(t, name))
}

func parseObjects(t testing.TB, text []byte) (objects []*unstructured.Unstructured) {
	t.Helper()
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		object := &unstructured.Unstructured{}
		must(t, yaml.UnmarshalStrict(document, object))
		objects = append(objects, object)
	}
}

// Decode returns an object in its Go type. A field that the type lacks is an error.
func Decode(object *unstructured.Unstructured) (client.Object, error) {
	typed, err := kinds.New(object.GroupVersionKind())
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true)
	}
	if err != nil {
		return nil, fmt.Errorf("decoding %s: %w", describe(object), err)
	}
	decoded, _ := typed.(client.Object)
	return decoded, nil
}

// Restore creates objects, status and all, until the test ends. It returns what the server has made of them.
func Restore(t testing.TB, c client.Client, objects ...*unstructured.Unstructured) (restored []*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		live, err := restore(t, c, object)
		must(t, err)
		restored = append(restored, live)
	}
	return restored
}

func restore(t testing.TB, c client.Client, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if name := object.GetNamespace(); name != "" {
		if err := c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); client.IgnoreAlreadyExists(err) != nil {
			return nil, err
		}
	}
	c = client.WithFieldValidation(c, metav1.FieldValidationStrict)
	live := object.DeepCopy()
	if err := c.Create(t.Context(), live); err != nil {
		return nil, fmt.Errorf("restoring %s: %w", describe(object), err)
	}
	t.Cleanup(func() { must(t, client.IgnoreNotFound(c.Delete(context.WithoutCancel(t.Context()), live))) })
	if status, has := object.DeepCopy().Object["status"]; has {
		live.Object["status"] = status
		if err := c.Status().Update(t.Context(), live); err != nil {
			return nil, fmt.Errorf("restoring the status of %s: %w", describe(object), err)
		}
	}
	return live, c.Get(t.Context(), client.ObjectKeyFromObject(live), live)
}

func describe(object *unstructured.Unstructured) string {
	return object.GroupVersionKind().GroupKind().String() + " " + object.GetName()
}
