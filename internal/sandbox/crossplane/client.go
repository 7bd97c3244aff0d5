package crossplane

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These functions give cluster-scoped kinds a typed client. A write refreshes its object.

func list[T any](ctx context.Context, s *simulator, k kind, selector string) ([]*T, error) {
	found, err := s.dynamic.Resource(k.resource()).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("list %ss: %w", k.name, err)
	}
	items := make([]*T, len(found.Items))
	for i := range items {
		items[i] = new(T)
		if err := decode(&found.Items[i], items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func get[T any](ctx context.Context, s *simulator, k kind, name string) (*T, error) {
	found, err := s.dynamic.Resource(k.resource()).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	obj := new(T)
	return obj, decode(found, obj)
}

func create[T any](ctx context.Context, s *simulator, k kind, obj *T) error {
	return send(k, obj, func(u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return s.dynamic.Resource(k.resource()).Create(ctx, u, metav1.CreateOptions{FieldManager: fieldManager})
	})
}

func update[T any](ctx context.Context, s *simulator, k kind, obj *T, subresource ...string) error {
	return send(k, obj, func(u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return s.dynamic.Resource(k.resource()).Update(ctx, u, metav1.UpdateOptions{FieldManager: fieldManager}, subresource...)
	})
}

func send[T any](k kind, obj *T, request func(*unstructured.Unstructured) (*unstructured.Unstructured, error)) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return err
	}
	sent := &unstructured.Unstructured{Object: content}
	sent.SetGroupVersionKind(k.resource().GroupVersion().WithKind(k.name))
	stored, err := request(sent)
	if err != nil {
		return fmt.Errorf("write %s %s: %w", k.name, sent.GetName(), err)
	}
	return decode(stored, obj)
}

// patch writes an object's owners and finalizers, and its spec if one is given.
func patch(ctx context.Context, s *simulator, k kind, obj *metav1.ObjectMeta, spec *revisionSpec) error {
	var body struct {
		Metadata struct {
			ResourceVersion string                  `json:"resourceVersion"`
			OwnerReferences []metav1.OwnerReference `json:"ownerReferences"`
			Finalizers      []string                `json:"finalizers"`
		} `json:"metadata"`
		Spec *revisionSpec `json:"spec,omitempty"`
	}
	body.Metadata.ResourceVersion, body.Metadata.OwnerReferences, body.Metadata.Finalizers = obj.ResourceVersion, obj.OwnerReferences, obj.Finalizers
	body.Spec = spec
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	stored, err := s.metadata.Resource(k.resource()).Patch(ctx, obj.Name, types.MergePatchType, data, metav1.PatchOptions{FieldManager: fieldManager})
	if err != nil {
		return fmt.Errorf("patch %s %s: %w", k.name, obj.Name, err)
	}
	*obj = stored.ObjectMeta
	return nil
}

func remove(ctx context.Context, s *simulator, k kind, obj metav1.Object) error {
	if terminating(obj) {
		return nil
	}
	return client.IgnoreNotFound(s.metadata.Resource(k.resource()).Delete(ctx, obj.GetName(), *metav1.NewPreconditionDeleteOptions(string(obj.GetUID()))))
}

func decode[T any](from *unstructured.Unstructured, into *T) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, into)
}
