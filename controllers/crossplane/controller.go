// Package crossplane carries a tenant's Crossplane to its record on the platform, and brings back what the tenant may know.
package crossplane

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Options are the controller's dependencies and settings.
type Options struct {
	Platform tenancy.Platform
	Workers  int
}

type handler struct {
	Options
	*reconciler.Controller
}

// Setup adds the controller to the onboarding manager.
func Setup(onboarding mcmanager.Manager, options Options) error {
	c := reconciler.New(onboarding, "crossplane")
	reconciler.For(c, &services.Crossplane{}, &handler{Options: options, Controller: c}, nil)
	platform := options.Platform.Cache
	c.WatchIn(platform, &fleet.ShootBinding{}, tenancy.ClaimOf)
	c.WatchIn(platform, &services.CrossplaneInstance{}, func(_ context.Context, object client.Object) []types.NamespacedName {
		instance, _ := object.(*services.CrossplaneInstance)
		return []types.NamespacedName{instance.Spec.ClaimRef.Key()}
	})
	c.WatchIn(platform, &services.ProviderConfig{}, func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &services.CrossplaneList{})
	}, reconciler.IntentChanged)
	return c.Register(options.Workers)
}

// Offers returns the service's items for tenants' Catalogs.
func Offers(ctx context.Context, platform client.Reader) ([]fleet.CatalogItem, error) {
	config, err := xp.Config(ctx, platform)
	if err != nil || config == nil || !config.DeletionTimestamp.IsZero() {
		return nil, err
	}
	return xp.NewCatalogue(&config.Spec).Offers(), nil
}

// pass is one reconcile of one Crossplane. What the platform lacks is nil.
type pass struct {
	*handler
	object   *services.Crossplane
	binding  *fleet.ShootBinding
	instance *services.CrossplaneInstance
	config   *services.ProviderConfig
}

func (h *handler) begin(ctx context.Context, object *services.Crossplane, platform client.Reader) (p *pass, err error) {
	p = &pass{handler: h, object: object}
	key := client.ObjectKeyFromObject(object)
	if p.binding, err = tenancy.Binding(ctx, platform, key); err != nil {
		return nil, err
	}
	if p.instance, err = lookup.Find[services.CrossplaneInstance](ctx, platform, tenancy.BindingKey(key)); err != nil {
		return nil, err
	}
	if p.instance != nil && p.instance.Spec.ClaimRef.Key() != key {
		return nil, fmt.Errorf("CrossplaneInstance %s is another claim's", p.instance.Name)
	}
	p.config, err = xp.Config(ctx, h.Platform.Client)
	return p, err
}

func (h *handler) Reconcile(ctx context.Context, object *services.Crossplane) reconciler.Outcome {
	p, err := h.begin(ctx, object, h.Platform.Client)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	switch {
	case p.instance == nil:
		p.mirror()
		return p.open(ctx)
	case !p.instance.DeletionTimestamp.IsZero():
		p.mirror()
		return xp.RemovalVerdict(p.instance)
	case xp.IsRevoking(p.binding):
		return xp.AwaitRevocation()
	}
	if err := p.reorder(ctx); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return p.report()
}
