package index

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// ByClass selects the ShootBindings of a class, or on the onboarding cluster its ShootClaims.
func ByClass(name string) client.ListOption { return client.MatchingFields{classField: name} }

// Waiting selects the ShootBindings that have no shoot yet.
func Waiting() client.ListOption { return client.MatchingFields{waitingField: "true"} }

// ByAccessClaim selects the AccessRequests that serve a claim.
func ByAccessClaim(claim types.NamespacedName) client.ListOption {
	return client.MatchingFields{accessClaimField: claim.String()}
}

// ByShootClaim selects the AccessClaims of a ShootClaim, on the onboarding cluster.
func ByShootClaim(claim types.NamespacedName) client.ListOption {
	return client.MatchingFields{shootClaimField: claim.String()}
}

func setupTenancy(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		add(ctx, indexer, &fleet.ShootBinding{}, classField, func(binding *fleet.ShootBinding) []string { return []string{binding.Spec.ClassName} }),
		add(ctx, indexer, &fleet.ShootBinding{}, waitingField, func(binding *fleet.ShootBinding) []string {
			if binding.Taken() != nil {
				return nil
			}
			return []string{"true"}
		}),
		add(ctx, indexer, &fleet.ShootBinding{}, shootField, func(binding *fleet.ShootBinding) []string {
			if binding.Spec.Seat == nil {
				return nil
			}
			return []string{binding.Spec.Seat.ShootRef.Key().String()}
		}),
		add(ctx, indexer, &fleet.AccessRequest{}, accessClaimField, func(request *fleet.AccessRequest) []string {
			return []string{request.Annotations[fleet.AnnotationAccessClaim]}
		}),
	)
}

// SetupOnboarding adds the indexes of the onboarding cluster's cache.
func SetupOnboarding(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		add(ctx, indexer, &fleet.ShootClaim{}, classField, func(claim *fleet.ShootClaim) []string { return []string{claim.Spec.ClassName} }),
		add(ctx, indexer, &fleet.AccessClaim{}, shootClaimField, func(claim *fleet.AccessClaim) []string {
			return []string{types.NamespacedName{Namespace: claim.Namespace, Name: claim.Spec.ShootClaimRef.Name}.String()}
		}),
	)
}
