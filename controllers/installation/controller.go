// Package installation is the installer: it makes each ControllerInstallation a Helm release, and keeps it so.
package installation

import (
	"context"
	"runtime"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/installrights"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/release"
)

const name = installrights.SharedAccount

// Most of an action's time is spent waiting for the shoot.
const actionsPerCore = 8

// Options are the controller's dependencies and settings.
type Options struct {
	Registry *registry.Registry
	Inputs   *inputs.Resolver
	Charts   *chartstore.Store
	Courier  *delivery.Courier
	Workers  int
}

type handler struct {
	Options
	*reconciler.Controller
	installer, observer *clusteraccess.Manager
	writers             *pershoot.Sessions[*writer]
	views               *pershoot.Sessions[*view]
	engine              *release.Engine

	mu    sync.Mutex
	slots map[types.NamespacedName]*slot
	// accounts has one manager for each account name, which serves all shoots.
	accounts map[string]*clusteraccess.Manager
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) (err error) {
	c := reconciler.New(manager, name)
	h := &handler{Options: options, Controller: c, engine: release.NewEngine(actionsPerCore * runtime.GOMAXPROCS(0)), slots: map[types.NamespacedName]*slot{}}
	h.accounts = map[string]*clusteraccess.Manager{}
	h.writers, h.views = pershoot.NewSessions(h.newWriter), pershoot.NewSessions(h.newView)
	if h.installer, err = h.account(name); err != nil {
		return err
	}
	if h.observer, err = h.account(observerAccount); err != nil {
		return err
	}
	reconciler.For(c, &install.ControllerInstallation{}, h, pershoot.Gate(c, options.Registry, shootOf))
	pershoot.FollowShoots(c, options.Registry, func() client.ObjectList { return &install.ControllerInstallationList{} })
	pershoot.FollowAccess(c, isInstallersAccount, h.onShoot)
	c.Watch(&install.ControllerInstallation{}, h.dependenciesOf, reconciler.Deleted)
	options.Courier.OnChange(h.objectsChanged)
	c.Watch(&install.DeploymentRevision{}, func(ctx context.Context, revision client.Object) []types.NamespacedName {
		return h.usersOfRevision(ctx, revision.GetName())
	})
	for _, kind := range referenced.Kinds {
		c.Watch(referenced.Metadata(kind), func(ctx context.Context, resource client.Object) (keys []types.NamespacedName) {
			for _, revision := range index.Keys(ctx, c.Client, &install.DeploymentRevisionList{}, index.ByResource(kind, resource)) {
				keys = append(keys, h.usersOfRevision(ctx, revision.Name)...)
			}
			return keys
		})
	}
	return c.Register(options.Workers)
}

func shootOf(installation *install.ControllerInstallation) types.NamespacedName {
	return index.ShootOf(installation, installation.Spec.ShootRef)
}

func (h *handler) usersOfRevision(ctx context.Context, revision string) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &install.ControllerInstallationList{}, index.ByRevision(revision))
}

func (h *handler) onShoot(ctx context.Context, shoot types.NamespacedName) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &install.ControllerInstallationList{}, index.ByShoot(shoot))
}

// dependenciesOf returns the installations whose uninstall may have been waiting for one that is gone.
func (h *handler) dependenciesOf(ctx context.Context, object client.Object) []types.NamespacedName {
	gone, _ := object.(*install.ControllerInstallation)
	if len(gone.Spec.DependsOn) == 0 {
		return nil
	}
	return index.Where(ctx, h.Client, &install.ControllerInstallationList{}, func(other *install.ControllerInstallation) bool {
		return !other.DeletionTimestamp.IsZero()
	}, index.ByShoot(shootOf(gone)))
}

// objectsChanged keeps Required up to date.
func (h *handler) objectsChanged(change delivery.Change) {
	if !change.CameOrWent {
		return
	}
	h.Wake(index.Where(context.Background(), h.Client, &install.ControllerInstallationList{}, demand.ServesObjects, index.ByShoot(change.Shoot))...)
}
