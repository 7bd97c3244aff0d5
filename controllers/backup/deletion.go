package backup

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func (p *pass) finalize(ctx context.Context) reconciler.Outcome {
	destroys := p.lifecycle.DeletionPolicy == extensions.DataDelete
	switch err := p.load(ctx); {
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	case phaseOf(p.object) == "":
		return reconciler.Proceed()
	case p.target.GivenUp():
		if destroys {
			p.Events.Eventf(p.object, nil, corev1.EventTypeWarning, "DataLeftBehind", "Delete", "Shoot %s is gone or abandoned, so the data was not deleted", p.target.Key)
		}
		return reconciler.Proceed()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(p.object)
	}
	// No destruction begins for a Shoot that is leaving: the order in which a namespace loses its objects must not decide on data.
	begun := phaseOf(p.object) == install.PhaseDeleting
	if leaving, err := pershoot.Leaving(ctx, p.Live, p.target.Shoot); err != nil {
		return reconciler.Failed("PlatformError", err)
	} else if leaving && (!begun || !p.isTearingDown()) {
		return p.letGo(ctx)
	}

	if ends := state.GraceEnd(p.object, p.lifecycle); time.Now().Before(ends) && !begun {
		// The data may still be wanted, so rotated credentials go on reaching the controller.
		kept := p.noteProvisioned(p.sync(ctx))
		return reconciler.Waiting("GracePeriod", "the deletion, with the policy %s, begins at %s; until then spec.deletionPolicy and spec.deletionGracePeriod can be changed",
			p.lifecycle.DeletionPolicy, reconciler.Stamp(ends)).Within(time.Until(ends)).AndRetry(kept)
	}
	if p.target.Connection == nil {
		return p.target.BlocksDeletion()
	}
	if !destroys {
		// The generated Secret stays too, since retained data may be of no use without it.
		return p.retain(ctx)
	}
	outcome := p.destroy(ctx)
	if !outcome.IsDone() {
		outcome.Message += "; to keep the data instead, set spec.deletionPolicy to Retain"
	} else if err := p.Courier.DropGenerated(ctx, p.target.Key, p.named, p.result); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return outcome
}

// retain removes the shoot's object, and keeps the data.
func (p *pass) retain(ctx context.Context) reconciler.Outcome {
	outcome := p.reach(ctx)
	if outcome.IsDone() && p.live != nil {
		outcome = p.deliverWith(ctx, extensions.DataRetain)
	}
	if !outcome.IsDone() {
		return outcome
	}
	return p.shoot.Withdraw(ctx, p.named, p.live)
}

// destroy has the controller delete the data. An object that is missing proves nothing until
// the hub has recorded that it deleted one, so before that it is made again, unless it never was ready.
func (p *pass) destroy(ctx context.Context) reconciler.Outcome {
	outcome := p.reach(ctx)
	begun := phaseOf(p.object) == install.PhaseDeleting
	switch {
	case !outcome.IsDone():
		return outcome
	case p.live == nil && (begun || !isProvisioned(p.object)), p.live != nil && !begun && !p.live.GetDeletionTimestamp().IsZero():
		return p.shoot.Withdraw(ctx, p.named, p.live)
	}
	if outcome := p.deliverWith(ctx, extensions.DataDelete); !outcome.IsDone() {
		return outcome
	}
	if !begun {
		// Deleted before the controller has taken it up, the object would just vanish, and its data stay.
		if isProvisioned(p.object) && len(p.live.GetFinalizers()) == 0 && reconciler.Current(p.live, common.ConditionReady) == nil {
			return reconciler.Waiting("WaitingForController", "the shoot's controller has yet to take the object up")
		}
		if err := reconciler.Annotate(ctx, p.Client, p.object, install.AnnotationPhase, install.PhaseDeleting); err != nil {
			return reconciler.Failed("PlatformError", err)
		}
	}
	return p.shoot.Withdraw(ctx, p.named, p.live)
}

// deliverWith sets the policy. If the order cannot be made, as when a namespace's deletion has taken the credentials, the rest stays as the shoot has it.
func (p *pass) deliverWith(ctx context.Context, policy extensions.DataPolicy) reconciler.Outcome {
	order, outcome := p.order(ctx)
	if !outcome.IsDone() {
		if p.live == nil {
			return outcome
		}
		order = delivery.Order{Object: reconciler.Clone(p.live)}
	}
	switch object := order.Object.(type) {
	case *extensions.BackupBucket:
		object.Spec.DeletionPolicy = policy
	case *extensions.BackupEntry:
		object.Spec.DeletionPolicy = policy
	}
	return p.deliver(ctx, order)
}
