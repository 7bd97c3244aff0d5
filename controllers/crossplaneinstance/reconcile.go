package crossplaneinstance

import (
	"context"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// pass is one reconcile of one instance.
type pass struct {
	*handler
	instance *services.CrossplaneInstance
	target   pershoot.Target
	// binding and installation are nil if there is none. The installation may be another source's.
	binding      *fleet.ShootBinding
	installation *install.ControllerInstallation
	// trusted means that the catalogue lets its secrets into this shoot.
	trusted bool

	shoot *session
	// findings hold what this pass has learnt of each component.
	findings map[services.Component]finding
}

func (h *handler) begin(ctx context.Context, instance *services.CrossplaneInstance) (p *pass, err error) {
	p = &pass{handler: h, instance: instance, findings: map[services.Component]finding{}}
	if p.target, err = pershoot.Find(ctx, h.Client, h.Registry, instance.Spec.ShootRef.Key()); err != nil {
		return nil, err
	}
	if p.binding, err = tenancy.Binding(ctx, h.Client, instance.Spec.ClaimRef.Key()); err != nil {
		return nil, err
	}
	config, err := xp.Config(ctx, h.Client)
	if err != nil {
		return nil, err
	}
	p.trusted = p.target.Shoot != nil && xp.Trusts(config, p.target.Shoot.Spec.Trust)
	return p, p.readInstallation(ctx, h.Client)
}

func (h *handler) Reconcile(ctx context.Context, instance *services.CrossplaneInstance) reconciler.Outcome {
	p, err := h.begin(ctx, instance)
	if err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	outcome := p.admit(ctx)
	if outcome.IsDone() {
		outcome = p.converge(ctx)
	}
	return p.report(outcome)
}

// admit opens the shoot, or says why it is not worked on.
func (p *pass) admit(ctx context.Context) reconciler.Outcome {
	gone := reconciler.Stalled(xp.ReasonClusterGone, "the cluster has left the hub, which no longer looks after Crossplane there")
	switch {
	case p.target.Shoot == nil:
		return p.target.Unavailable()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(p.instance)
	case p.target.Terminating(), p.isAnotherCluster():
		if outcome := p.leave(ctx); !outcome.IsDone() {
			return outcome
		}
		return gone
	case p.target.Connection == nil:
		return p.target.Unavailable()
	case !tenancy.Usable(p.binding):
		return reconciler.Waiting(xp.ReasonNotBound, "the claim has no cluster to use just now; what runs is left as it is")
	case !p.trusted:
		return xp.NotTrusted()
	case p.assignedCore() == nil:
		return p.wanted(services.Core(), finding{}).outcome
	}
	return p.open(ctx)
}

// isAnotherCluster reports whether the Shoot is a later one of the same name.
func (p *pass) isAnotherCluster() bool {
	return p.binding != nil && p.target.Shoot != nil && !tenancy.Holds(p.binding, p.target.Shoot)
}

func (p *pass) assignedCore() *services.Assignment {
	return xp.Find(p.instance.Spec.Assigned, services.Core())
}

// converge fails only for what concerns all components. The rest is in the findings.
func (p *pass) converge(ctx context.Context) reconciler.Outcome {
	if err := p.copySecrets(ctx); err != nil {
		return reconciler.Failed(reasonShootError, err)
	}
	core, err := p.ensureCore(ctx)
	if err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	live, served, err := p.shoot.packages.List(ctx)
	if err == nil && served {
		err = p.shoot.watchPackages()
	}
	if err != nil {
		return reconciler.Failed(reasonShootError, err)
	}
	if core.health == services.Healthy && !served {
		// The chart has no CRDs: Crossplane applies them itself when it starts.
		core.health, core.outcome = services.Progressing, reconciler.Waiting(xp.ReasonInstalling, "waiting for Crossplane's own CRDs").Within(crdPoll)
	}
	p.findings[services.Core()] = core
	up := core.health == services.Healthy
	if err := p.settlePackages(ctx, live, up); err != nil {
		return reconciler.Failed(reasonShootError, err)
	}
	if up {
		if err := p.pruneCopies(ctx, p.instance.Spec.Assigned, live); err != nil {
			return reconciler.Failed(reasonShootError, err)
		}
	}
	return reconciler.Proceed()
}
