// Package lookup reads an API object that need not exist.
package lookup

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Find returns the named object, or nil if there is none.
func Find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, key client.ObjectKey, options ...client.GetOption) (P, error) {
	object := P(new(T))
	if err := reader.Get(ctx, key, object, options...); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}
