// Package installation is the installer: it makes each ControllerInstallation a Helm release, and keeps it so.
package installation

import (
	"context"
	"runtime"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/release"
)

const name = "installer"

// Most of an action's time is spent waiting for the shoot.
const actionsPerCore = 8

// Options are the controller's dependencies.
type Options struct {
	Registry *registry.Registry
	Inputs   *inputs.Resolver
	Charts   *chartstore.Store
}

type handler struct {
	Options
	*reconciler.Controller
	access *clusteraccess.Manager
	engine *release.Engine

	mu       sync.Mutex
	sessions map[types.NamespacedName]*session
	slots    map[types.NamespacedName]*slot
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, name)
	access, err := clusteraccess.New(c.Client, clusteraccess.Options{Controller: name, Registry: options.Registry})
	if err != nil {
		return err
	}
	h := &handler{
		Options: options, Controller: c, access: access, engine: release.NewEngine(actionsPerCore * runtime.GOMAXPROCS(0)),
		sessions: map[types.NamespacedName]*session{}, slots: map[types.NamespacedName]*slot{},
	}
	reconciler.For(c, &install.ControllerInstallation{}, h, pershoot.Gate(c, options.Registry, shootOf))
	pershoot.FollowShoots(c, options.Registry, func() client.ObjectList { return &install.ControllerInstallationList{} })
	c.Watch(&fleet.AccessRequest{}, h.usersOfAccess, reconciler.ReadyChanged)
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
	return c.Register(pershoot.Workers)
}

func shootOf(installation *install.ControllerInstallation) types.NamespacedName {
	return index.ShootOf(installation, installation.Spec.ShootRef)
}

func (h *handler) usersOfRevision(ctx context.Context, revision string) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &install.ControllerInstallationList{}, index.ByRevision(revision))
}

func (h *handler) usersOfAccess(ctx context.Context, object client.Object) []types.NamespacedName {
	request, _ := object.(*fleet.AccessRequest)
	if request.Labels[fleet.LabelController] != name {
		return nil
	}
	return index.Keys(ctx, h.Client, &install.ControllerInstallationList{}, index.ByShoot(index.ShootOf(request, request.Spec.ShootRef)))
}
