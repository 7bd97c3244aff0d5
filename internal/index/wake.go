package index

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Keys lists from the cache, for waking. The periodic requeue makes up for a failure.
func Keys(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) []types.NamespacedName {
	return Map(ctx, cache, list, func(_ context.Context, object client.Object) []types.NamespacedName {
		return []types.NamespacedName{client.ObjectKeyFromObject(object)}
	}, options...)
}

// Where is Keys for the listed objects that match. They must not be changed.
func Where[T client.Object](ctx context.Context, cache client.Reader, list client.ObjectList, matches func(T) bool, options ...client.ListOption) []types.NamespacedName {
	return Map(ctx, cache, list, func(_ context.Context, object client.Object) []types.NamespacedName {
		if typed, ok := object.(T); ok && matches(typed) {
			return []types.NamespacedName{client.ObjectKeyFromObject(object)}
		}
		return nil
	}, options...)
}

// Map is Keys for what the listed objects lead to.
func Map(ctx context.Context, cache client.Reader, list client.ObjectList, mapper func(context.Context, client.Object) []types.NamespacedName, options ...client.ListOption) []types.NamespacedName {
	var keys []types.NamespacedName
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			object, _ := item.(client.Object)
			keys = append(keys, mapper(ctx, object)...)
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not list the objects to wake")
	}
	return keys
}
