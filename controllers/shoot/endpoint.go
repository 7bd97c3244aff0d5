package shoot

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Source is a connection type that a hub may be without.
type Source interface {
	// Endpoint says how to reach a shoot, if the outcome is Proceed. Stalled ends a connection that is open.
	Endpoint(ctx context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome)
	// OnChange registers a function to call when Endpoint may answer otherwise for a shoot.
	OnChange(wake func(shoot types.NamespacedName))
}

func (h *handler) endpoint(ctx context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome) {
	from := func(source Source, flags string) (registry.Endpoint, reconciler.Outcome) {
		if source == nil {
			return registry.Endpoint{}, reconciler.Stalled("ConnectionTypeOff", "spec.connection: this type is off; start the hub with %s", flags)
		}
		return source.Endpoint(ctx, shoot)
	}
	switch connection := shoot.Spec.Connection; {
	case connection.Kubeconfig != nil:
		return h.direct(ctx, shoot)
	case connection.Spoke != nil:
		return from(h.Spokes, "--gateway-addr and --gateway-url")
	case connection.ClusterAPI != nil:
		return from(h.ClusterAPI, "--enable cluster-api")
	case connection.ClusterProfile != nil:
		return from(h.ClusterProfiles, "--enable cluster-profiles")
	}
	return registry.Endpoint{}, reconciler.Stalled("UnknownConnection", "spec.connection has no type that this hub knows")
}

func (h *handler) direct(ctx context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome) {
	ref := shoot.Spec.Connection.Kubeconfig.SecretRef
	name := index.ShootOf(shoot, ref.Reference)
	secret, err := h.Referenced.Get(ctx, install.KindSecret, name)
	if errors.Is(err, referenced.ErrMissing) {
		return registry.Endpoint{}, reconciler.Stalled("KubeconfigNotFound", "spec.connection.kubeconfig.secretRef: %v; create it, or run `trellis register %s`", err, shoot.Name)
	}
	if err != nil {
		return registry.Endpoint{}, reconciler.Failed("KubeconfigUnreadable", err)
	}
	data, present := secret.Data[ref.Key]
	if !present {
		return registry.Endpoint{}, reconciler.Stalled("KubeconfigNotFound", "spec.connection.kubeconfig.secretRef.key: Secret %s has no key %q", name, ref.Key)
	}
	if common.HasFlag(secret, fleet.AnnotationReadOnly) && !shoot.IsReadOnly() {
		return registry.Endpoint{}, reconciler.Stalled("ReadOnlyCredential", "the account in Secret %s can only read; set spec.mode to ReadOnly, or run `trellis register %s` without --read-only", name, shoot.Name)
	}
	config, err := kubeconfig.Parse(data, h.AllowedExecCommands)
	if err != nil {
		return registry.Endpoint{}, reconciler.Stalled("InvalidKubeconfig", "Secret %s, key %q: %v", name, ref.Key, err)
	}
	command := "trellis register " + shoot.Name
	if shoot.IsReadOnly() {
		command += " --read-only"
	}
	return registry.Endpoint{Config: config, Version: names.Digest(string(data)), IfRefused: "run `" + command + "` again, or mend the kubeconfig Secret"}, reconciler.Proceed()
}
