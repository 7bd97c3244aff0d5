// Package claim serves tenants on the onboarding cluster. It admits their claims, records them on
// the platform, and mirrors what they may know. Only a deletion that it has seen gives up a shoot.
package claim

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	Platform tenancy.Platform
	// Referenced reads the platform's Secrets.
	Referenced *referenced.Reader
	Services   []tenancy.Service
	Workers    int
}

// Setup adds the controllers to the onboarding manager.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) error {
	return errors.Join(
		index.SetupOnboarding(ctx, manager.GetLocalManager().GetCache()),
		setupShootClaims(manager, options), setupAccessClaims(manager, options), setupStrays(manager, options), setupCatalogs(manager, options),
	)
}

// class returns nil if there is none. It must not be changed.
func (o Options) class(ctx context.Context, name string) (*fleet.ShootClass, error) {
	return lookup.Find[fleet.ShootClass](ctx, o.Platform.Client, client.ObjectKey{Name: name}, client.UnsafeDisableDeepCopy)
}

// recordCreation keeps a restore from starting a ttl again.
func recordCreation(ctx context.Context, c client.Client, claim client.Object) error {
	return reconciler.Annotate(ctx, c, claim, fleet.AnnotationCreatedAt, reconciler.Stamp(reconciler.CreatedAt(claim)))
}
