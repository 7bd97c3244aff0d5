package importer

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// listKind fills a list at the version that the cluster prefers. It stays empty if the kind is unknown there.
func listKind(ctx context.Context, c client.Client, kind schema.GroupKind, list client.ObjectList, options ...client.ListOption) error {
	mapping, err := c.RESTMapper().RESTMapping(kind)
	if meta.IsNoMatchError(err) {
		return nil
	}
	if err == nil {
		list.GetObjectKind().SetGroupVersionKind(mapping.GroupVersionKind.GroupVersion().WithKind(kind.Kind + "List"))
		err = c.List(ctx, list, options...)
	}
	if err != nil {
		return fmt.Errorf("listing %ss: %w", kind.Kind, err)
	}
	return nil
}
