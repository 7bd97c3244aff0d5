package boshtenant

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// configHandler serves a kind that becomes one cloud config of the team.
type configHandler[T reconciler.Object] struct {
	*controller
	kind   string
	build  func(T, *bosh.CloudPropertyPolicy) (manifest.Config, error)
	status func(T) *bosh.ConfigStatus
}

func setupConfigs(manager mcmanager.Manager, options Options) error {
	azs := configHandler[*bosh.AZ]{
		newController(manager, options, "az", &bosh.AZList{}), manifest.KindAZ, manifest.AZConfig, func(o *bosh.AZ) *bosh.ConfigStatus { return &o.Status },
	}
	extensions := configHandler[*bosh.Extension]{
		newController(manager, options, "extension", &bosh.ExtensionList{}), manifest.KindExtension, manifest.ExtensionConfig, func(o *bosh.Extension) *bosh.ConfigStatus { return &o.Status },
	}
	networks := configHandler[*bosh.Network]{
		newController(manager, options, "network", &bosh.NetworkList{}), manifest.KindNetwork, manifest.NetworkConfig, func(o *bosh.Network) *bosh.ConfigStatus { return &o.Status },
	}
	networks.Watch(&bosh.AZ{}, networks.inNamespace(always), reconciler.ReadyChanged)
	return errors.Join(azs.register(&bosh.AZ{}), extensions.register(&bosh.Extension{}), networks.register(&bosh.Network{}))
}

func (h configHandler[T]) register(empty T) error {
	reconciler.For(h.Controller, empty, h, nil)
	h.watchHolders()
	return h.Register(h.Workers)
}

func (h configHandler[T]) Reconcile(ctx context.Context, object T) reconciler.Outcome {
	return stillReady(object, h.keep(ctx, object))
}

func (h configHandler[T]) keep(ctx context.Context, object T) reconciler.Outcome {
	if _, err := h.build(object, nil); err != nil {
		return invalid(err)
	}
	member, d, outcome := h.joined(ctx, object.GetNamespace())
	if !outcome.IsDone() {
		return outcome
	}
	config, err := h.build(object, d.Spec.CloudProperties)
	if err != nil {
		return reconciler.Stalled("Denied", "%s", err)
	}
	if outcome := h.admitted(ctx, member); !outcome.IsDone() {
		return outcome
	}
	if outcome := h.awaitAZs(ctx, object); !outcome.IsDone() {
		return outcome
	}
	return h.asTeam(ctx, member, d, func(s session) reconciler.Outcome {
		switch err := s.team.KeepCloudConfig(ctx, config.Name, config.Content); {
		case errors.Is(err, director.ErrConflict), errors.Is(err, director.ErrScope):
			return reconciler.Stalled("ConfigTaken", "the team may not write the cloud config %s: an operator who has rewritten it must delete it (%s)", config.Name, err)
		case err != nil:
			return failure(ctx, err)
		}
		h.status(object).ConfigName = config.Name
		return reconciler.Done("Configured", "the Director has the cloud config %s", config.Name)
	})
}

func invalid(err error) reconciler.Outcome {
	return reconciler.Stalled(reasonInvalid, "%s; delete this object, and make it again with the right values", err)
}

func (h configHandler[T]) awaitAZs(ctx context.Context, object client.Object) reconciler.Outcome {
	network, isNetwork := object.(*bosh.Network)
	if !isNetwork {
		return reconciler.Proceed()
	}
	azs, err := listed[*bosh.AZ](ctx, h.Client, &bosh.AZList{}, network.Namespace)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	for _, name := range manifest.AZsOf(network) {
		if azs[name] == nil {
			return reconciler.Waiting(reasonNotFound, "%s", manifest.MissingError{manifest.Ref(manifest.KindAZ, name)})
		}
		if !wasReady(azs[name]) {
			return notReady(manifest.Ref(manifest.KindAZ, name))
		}
	}
	return reconciler.Proceed()
}

func (h configHandler[T]) Finalize(ctx context.Context, object T) reconciler.Outcome {
	return h.finalizeUnlessHeld(ctx, h.kind, object, func() reconciler.Outcome { return h.keep(ctx, object) }, func() reconciler.Outcome {
		member, d, outcome := h.joined(ctx, object.GetNamespace())
		if !outcome.IsDone() {
			return outcome
		}
		return h.asTeam(ctx, member, d, func(s session) reconciler.Outcome {
			if err := s.team.DeleteCloudConfig(ctx, manifest.Name(h.kind, object.GetNamespace(), object.GetName())); err != nil {
				return failure(ctx, err)
			}
			return reconciler.Proceed()
		})
	})
}
