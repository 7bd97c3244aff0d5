// Package crossplaneinstance makes a shoot run what its CrossplaneInstance is assigned: the secrets, the core and the packages.
package crossplaneinstance

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	account       = "crossplane"
	censusAccount = account + "-census"

	reasonShootError = "ShootError"
)

// Options are the controller's dependencies and settings.
type Options struct {
	Registry   *registry.Registry
	Inputs     *inputs.Resolver
	Referenced *referenced.Reader
	Workers    int
}

type handler struct {
	Options
	*reconciler.Controller
	access, censusAccess *clusteraccess.Manager
	sessions             *pershoot.Sessions[*session]
	censuses             *pershoot.Sessions[*rest.Config]
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) (err error) {
	c := reconciler.New(manager, "crossplane-instance")
	h := &handler{Options: options, Controller: c}
	h.sessions = pershoot.NewSessions(h.connect)
	h.censuses = pershoot.NewSessions(func(_ context.Context, _ types.NamespacedName, config *rest.Config) (*rest.Config, error) {
		return config, nil
	})
	if h.access, err = clusteraccess.New(c.Client, clusteraccess.Options{Controller: account, Registry: options.Registry}); err != nil {
		return err
	}
	if h.censusAccess, err = clusteraccess.New(c.Client, clusteraccess.Options{Controller: censusAccount, Registry: options.Registry}); err != nil {
		return err
	}
	reconciler.For(c, &services.CrossplaneInstance{}, h, pershoot.Gate(c, options.Registry, func(instance *services.CrossplaneInstance) types.NamespacedName {
		return instance.Spec.ShootRef.Key()
	}))
	pershoot.FollowShoots(c, options.Registry, func() client.ObjectList { return &services.CrossplaneInstanceList{} })
	pershoot.FollowAccess(c, func(name string) bool { return name == account || name == censusAccount }, h.onShoot)
	// A binding has its instance's name.
	c.Watch(&fleet.ShootBinding{}, reconciler.Itself, reconciler.Changed(func(before, after *fleet.ShootBinding) bool {
		return tenancy.Usable(before) != tenancy.Usable(after) || xp.IsRevoking(before) != xp.IsRevoking(after)
	}))
	c.Watch(&install.ControllerInstallation{}, func(ctx context.Context, object client.Object) []types.NamespacedName {
		if installation, _ := object.(*install.ControllerInstallation); installation.Spec.Release == coreRelease {
			return h.onShoot(ctx, index.ShootOf(installation, installation.Spec.ShootRef))
		}
		return nil
	})
	c.Watch(&services.ProviderConfig{}, func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &services.CrossplaneInstanceList{})
	}, reconciler.Changed(func(before, after *services.ProviderConfig) bool {
		return !slices.Equal(before.Spec.Trust, after.Spec.Trust)
	}))
	for _, kind := range referenced.Kinds {
		c.Watch(referenced.Metadata(kind), h.usersOf(kind))
	}
	return c.Register(options.Workers)
}

func (h *handler) onShoot(ctx context.Context, shoot types.NamespacedName) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &services.CrossplaneInstanceList{}, index.ByShoot(shoot))
}

func (h *handler) usersOf(kind string) reconciler.Mapper {
	return func(ctx context.Context, changed client.Object) []types.NamespacedName {
		if changed.GetNamespace() != common.HubNamespace {
			return nil
		}
		return index.Where(ctx, h.Client, &services.CrossplaneInstanceList{}, func(instance *services.CrossplaneInstance) bool {
			return slices.ContainsFunc(xp.Needs(instance.Spec.Assigned...), func(need xp.Need) bool { return need.Kind == kind && need.Name == changed.GetName() })
		})
	}
}
