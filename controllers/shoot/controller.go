// Package shoot turns Shoot objects into connections of the registry, and reports on them.
package shoot

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Options are the controller's dependencies and settings.
type Options struct {
	Registry   *registry.Registry
	Referenced *referenced.Reader
	// Spokes, ClusterAPI and ClusterProfiles are nil if they are off.
	Spokes, ClusterAPI, ClusterProfiles Source
	// AllowedExecCommands are the credential plugins that a stored kubeconfig may run.
	AllowedExecCommands []string
	Workers             int
}

type handler struct {
	Options
	*reconciler.Controller
	// cache has the metadata of Secrets, which Client would read live.
	cache client.Reader
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "registry")
	h := &handler{Options: options, Controller: c, cache: manager.GetLocalManager().GetCache()}
	reconciler.For(c, &fleet.Shoot{}, h, pershoot.Gate(c, options.Registry, func(shoot *fleet.Shoot) types.NamespacedName {
		return client.ObjectKeyFromObject(shoot)
	}))
	options.Registry.OnObservation(func(shoot types.NamespacedName) { c.Wake(shoot) })
	for _, source := range []Source{options.Spokes, options.ClusterAPI, options.ClusterProfiles} {
		if source != nil {
			source.OnChange(func(shoot types.NamespacedName) { c.Wake(shoot) })
		}
	}
	c.Watch(referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &fleet.ShootList{}, index.ByResource(install.KindSecret, secret))
	})
	c.Watch(&fleet.Shoot{}, h.duplicates, clusterReleased)
	c.Watch(&install.ControllerInstallation{}, h.terminatingShoot, reconciler.IntentOrReadyChanged)
	c.Watch(&fleet.AccessRequest{}, h.terminatingShoot)
	return c.Register(options.Workers)
}

// HandlesPause keeps a paused Shoot connected, so that access to it can still be revoked.
func (*handler) HandlesPause() {}

func (h *handler) Forget(shoot types.NamespacedName) { h.Registry.Disconnect(shoot) }

func (h *handler) Reconcile(ctx context.Context, shoot *fleet.Shoot) reconciler.Outcome {
	key := client.ObjectKeyFromObject(shoot)
	if accepted := shoot.AcceptedClusterID(); accepted != "" {
		h.Registry.Retain(key, accepted)
	}
	if err := h.keepSpokeKey(ctx, shoot); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	endpoint, outcome := h.endpoint(ctx, shoot)
	endpoint.ReadOnly = shoot.IsReadOnly()
	if !outcome.IsDone() {
		leaving, err := pershoot.Leaving(ctx, h.Live, shoot)
		if err != nil {
			return reconciler.Failed("PlatformError", err)
		}
		// A namespace's deletion may take the Secret first. The connection is still needed to clean up.
		if (outcome.IsStalled() || awaitsSpoke(shoot)) && !leaving || h.outlivesMode(shoot) {
			h.Registry.Disconnect(key)
		}
		return outcome
	}

	seen, place := h.Registry.Connect(ctx, key, endpoint), cmp.Or(endpoint.Place, endpoint.Config.Host)
	switch {
	case errors.Is(seen.Err, registry.ErrRefused):
		return reconciler.Stalled("Unauthorized", "%v; %s", seen.Err, endpoint.IfRefused)
	case seen.Err != nil:
		return reconciler.Waiting(registry.ReasonUnreachable, "cannot reach %s: %v; the hub keeps trying", place, seen.Err)
	case seen.ClusterID == "":
		return connecting(shoot)
	}

	if outcome := h.acceptIdentity(ctx, shoot, seen.ClusterID); !outcome.IsDone() {
		if outcome.IsStalled() {
			h.Registry.Admit(key, "")
		}
		return outcome
	}
	h.Registry.Admit(key, seen.ClusterID)
	if !seen.Engaged {
		return connecting(shoot)
	}
	if err := h.retireCredential(ctx, shoot); err != nil {
		return reconciler.Failed("RetiringCredential", err)
	}
	shoot.Status.ClusterID, shoot.Status.KubernetesVersion = seen.ClusterID, seen.KubernetesVersion
	if shoot.IsReadOnly() {
		place += ", read-only"
	}
	return reconciler.Done("Connected", "connected to %s", place)
}

// outlivesMode reports whether a read-only shoot still has a connection that can write.
func (h *handler) outlivesMode(shoot *fleet.Shoot) bool {
	connection, err := h.Registry.Connection(client.ObjectKeyFromObject(shoot))
	return err == nil && shoot.IsReadOnly() && !connection.Endpoint.ReadOnly
}

// awaitsSpoke is also true after a rejoin, which ends the earlier connection of whatever type.
func awaitsSpoke(shoot *fleet.Shoot) bool {
	return shoot.Spec.Connection.Spoke != nil && shoot.AcceptedSpokeKey() == ""
}

// connecting keeps the last report, if there is one, so that a restart of the hub changes no status.
func connecting(shoot *fleet.Shoot) reconciler.Outcome {
	if shoot.Status.ObservedGeneration > 0 {
		return reconciler.Silent()
	}
	return reconciler.Waiting("Connecting", "connecting to the cluster")
}
