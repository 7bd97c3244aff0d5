package index

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

// SetupCrossplane adds the index of CrossplaneInstances by shoot. It is apart, since their CRD is optional.
func SetupCrossplane(ctx context.Context, indexer client.FieldIndexer) error {
	return add(ctx, indexer, &services.CrossplaneInstance{}, shootField, func(instance *services.CrossplaneInstance) []string {
		return []string{instance.Spec.ShootRef.Key().String()}
	})
}
