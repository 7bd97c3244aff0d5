package sandbox

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/onboarding"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// EnabledParts are the hub's optional ones. Crossplane costs the sandbox nothing until it is used.
func (o Options) EnabledParts() []string {
	parts := []string{"crossplane"}
	if o.ClusterAPI {
		parts = append(parts, "cluster-api")
	}
	if o.BOSH {
		parts = append(parts, "bosh")
	}
	return parts
}

// openForTenants makes the tenants' role and Crossplane's catalogue, and returns once tenants' kinds are served.
func openForTenants(ctx context.Context, set *clusters.Set, opts Options, director *standin.Server) error {
	enabled := opts.EnabledParts()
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
	if err := demo.EnsureCatalogue(ctx, platform); err != nil || !opts.ClusterAPI && !opts.BOSH {
		return err
	}
	if err := demo.EnsureTenant(ctx, set, tenants); err != nil {
		return err
	}
	if opts.ClusterAPI {
		err = offerMetal(ctx, opts, set, platform, tenants)
	}
	if err == nil && opts.BOSH {
		err = registerDirector(ctx, opts, platform, director)
	}
	return err
}
