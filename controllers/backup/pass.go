package backup

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// pass is one reconcile of a bucket or an entry.
type pass struct {
	handler
	object    reconciler.Object
	lifecycle install.BackupLifecycle
	result    *common.ProviderResult
	// named has the kind and name of the object in the shoot.
	named extensions.Object
	// order says what that object should be, with the policy Retain.
	order func(context.Context) (delivery.Order, reconciler.Outcome)

	target        pershoot.Target
	installations []install.ControllerInstallation
	shoot         *delivery.Shoot
	// live is nil if the shoot has no such object.
	live extensions.Object
}

func phaseOf(object client.Object) string { return object.GetAnnotations()[install.AnnotationPhase] }

func isProvisioned(object reconciler.Object) bool {
	return meta.IsStatusConditionTrue(object.CommonStatus().Conditions, install.ConditionProvisioned)
}

// noteProvisioned keeps the condition that, once true, stays true. It returns the outcome.
func (p *pass) noteProvisioned(outcome reconciler.Outcome) reconciler.Outcome {
	switch {
	case outcome.IsDone() || isProvisioned(p.object):
		reconciler.Report(p.object, install.ConditionProvisioned, reconciler.Done("Provisioned", "the shoot's controller has reported it ready"))
	case !outcome.IsSilent():
		reconciler.Report(p.object, install.ConditionProvisioned, outcome)
	}
	return outcome
}

func (p *pass) load(ctx context.Context) (err error) {
	if p.target, err = pershoot.Find(ctx, p.Client, p.Registry, index.ShootOf(p.object, p.lifecycle.ShootRef)); err != nil {
		return err
	}
	installations := &install.ControllerInstallationList{}
	err = p.Client.List(ctx, installations, index.ByShoot(p.target.Key))
	p.installations = installations.Items
	return err
}

// reach opens the shoot and reads the object there.
func (p *pass) reach(ctx context.Context) (outcome reconciler.Outcome) {
	if p.shoot, outcome = p.Courier.Open(ctx, p.target); p.shoot == nil {
		return outcome
	}
	var err error
	if p.live, err = p.shoot.Find(ctx, p.named); err != nil {
		return reconciler.Failed("ShootError", err)
	}
	return reconciler.Proceed()
}

// isTearingDown reports whether the Shoot is being deleted, and still has controllers to uninstall.
func (p *pass) isTearingDown() bool {
	return p.target.Terminating() && !p.target.GivenUp() && p.target.Shoot.Spec.DeletionPolicy == fleet.DeletionPolicyUninstall &&
		slices.ContainsFunc(p.installations, func(installation install.ControllerInstallation) bool { return demand.ServesObjects(&installation) })
}

// letGo follows a Shoot that is leaving. Backups outlive it, so a controller that is to be uninstalled is told to keep the data.
func (p *pass) letGo(ctx context.Context) reconciler.Outcome {
	if p.isTearingDown() && phaseOf(p.object) != "" {
		if outcome := p.retain(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	return reconciler.Waiting("ShootDeleted", "Shoot %s is being deleted; the data stays", p.target.Key)
}

func (p *pass) reconcile(ctx context.Context) reconciler.Outcome {
	return p.noteProvisioned(p.maintain(ctx))
}

func (p *pass) maintain(ctx context.Context) reconciler.Outcome {
	switch err := p.load(ctx); {
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	case p.target.Shoot == nil:
		return p.target.Unavailable()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(p.object)
	case p.target.Terminating():
		return p.letGo(ctx)
	}
	return p.sync(ctx)
}

// sync delivers the object, and brings its result back.
func (p *pass) sync(ctx context.Context) reconciler.Outcome {
	order, outcome := p.order(ctx)
	if !outcome.IsDone() {
		return outcome
	}
	// A shoot gets no account and no CRDs for an object that nothing serves.
	if outcome := p.awaitController(order); !outcome.IsDone() && phaseOf(p.object) == "" {
		return outcome
	}
	if outcome := p.reach(ctx); !outcome.IsDone() {
		return outcome
	}
	if outcome := p.deliver(ctx, order); !outcome.IsDone() {
		return outcome
	}
	if !p.live.GetDeletionTimestamp().IsZero() {
		// Somebody deleted it in the shoot. That keeps the data, and then it is made again.
		return p.shoot.Withdraw(ctx, p.named, p.live)
	}
	return p.shoot.Collect(ctx, p.live, p.result)
}

func (p *pass) awaitController(order delivery.Order) reconciler.Outcome {
	pair := delivery.PairOf(order.Object)
	if slices.ContainsFunc(p.installations, func(installation install.ControllerInstallation) bool { return demand.Serves(&installation, pair) }) {
		return reconciler.Proceed()
	}
	return reconciler.Waiting("NoController", "no controller for %s is installed on Shoot %s; see its condition %s", pair, p.target.Key, fleet.ConditionDemandServed)
}

func (p *pass) deliver(ctx context.Context, order delivery.Order) reconciler.Outcome {
	if outcome := p.awaitController(order); p.live == nil && !outcome.IsDone() {
		return outcome
	}
	if phaseOf(p.object) == "" {
		if err := reconciler.Annotate(ctx, p.Client, p.object, install.AnnotationPhase, install.PhaseRequested); err != nil {
			return reconciler.Failed("PlatformError", err)
		}
	}
	var err error
	if p.live, err = p.shoot.Deliver(ctx, order, p.live); err != nil {
		return reconciler.Failed("ShootError", err)
	}
	return reconciler.Proceed()
}
