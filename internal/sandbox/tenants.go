package sandbox

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// enabledParts are the hub's optional ones. Crossplane costs the sandbox nothing until it is used.
func (o Options) enabledParts() []string {
	if o.ClusterAPI {
		return []string{"crossplane", "cluster-api"}
	}
	return []string{"crossplane"}
}

// openForTenants makes the tenants' role and Crossplane's catalogue, and returns once tenants' kinds are served.
func openForTenants(ctx context.Context, set *clusters.Set, opts Options) error {
	enabled := opts.enabledParts()
	platform, err := client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	tenants, err := client.New(set.Onboarding.Config(), client.Options{Scheme: platform.Scheme()})
	if err != nil {
		return err
	}
	objects, err := onboarding.Objects(enabled)
	if err == nil {
		err = onboarding.Write(ctx, tenants, objects)
	}
	if err == nil {
		err = crds.Onboarding.Apply(ctx, tenants, enabled)
	}
	if err != nil {
		return fmt.Errorf("preparing the onboarding cluster: %w", err)
	}
	if err := demo.EnsureCatalogue(ctx, platform); err != nil || !opts.ClusterAPI {
		return err
	}
	if err := demo.EnsureTenant(ctx, set, tenants); err != nil {
		return err
	}
	return offerMetal(ctx, opts, set, platform, tenants)
}
