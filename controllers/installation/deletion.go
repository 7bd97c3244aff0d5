package installation

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

func (h *handler) Finalize(ctx context.Context, installation *install.ControllerInstallation) reconciler.Outcome {
	p, err := h.begin(ctx, installation)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if outcome := p.finalize(ctx); !outcome.IsDone() {
		return outcome
	}
	return p.giveUpOwnAccount(ctx)
}

// GivenUp lets the deletion pass a pause once the Shoot is abandoned or gone.
func (h *handler) GivenUp(ctx context.Context, installation *install.ControllerInstallation) bool {
	return pershoot.IsGivenUp(ctx, h.Client, h.Registry, shootOf(installation))
}

const orphanHint = "; to leave the release as it is, set this installation's spec.deletionPolicy to Orphan"

func (p *pass) finalize(ctx context.Context) reconciler.Outcome {
	installation := p.installation
	if p.target.GivenUp() || installation.Spec.RevisionRef == nil {
		return reconciler.Proceed()
	}
	orphan, err := p.orphans(ctx)
	switch {
	case err != nil:
		return reconciler.Failed("PlatformError", err)
	case orphan && p.isActing(client.ObjectKeyFromObject(installation)):
		return reconciler.Waiting("Deploying", "letting a Helm action finish, so that the release is not left half done")
	case orphan:
		return reconciler.Proceed()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(installation)
	case p.target.Shoot.IsReadOnly():
		return reconciler.Stalled(reasonReadOnly, "Shoot %s is read-only, so nothing can be uninstalled there%s", p.target.Key, orphanHint)
	case p.target.Connection == nil:
		return p.outOfSight(p.target.BlocksDeletion())
	case p.revision == nil:
		return reconciler.Stalled("RevisionNotFound", "there is no DeploymentRevision %s to say with which rights to uninstall%s", installation.Spec.RevisionRef.Name, orphanHint)
	}
	shoot, outcome := p.openView(ctx)
	if outcome.IsDone() {
		outcome = p.openSlot(ctx, shoot)
	}
	if !outcome.IsDone() {
		return outcome
	}
	return p.uninstall(ctx)
}

// orphans reports whether the release stays.
func (p *pass) orphans(ctx context.Context) (bool, error) {
	if p.installation.Spec.DeletionPolicy == fleet.DeletionPolicyOrphan {
		return true, nil
	}
	leaving, err := pershoot.Leaving(ctx, p.Live, p.target.Shoot)
	if leaving {
		return p.target.Shoot.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall, err
	}
	return p.installation.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall, err
}

func (p *pass) uninstall(ctx context.Context) reconciler.Outcome {
	if p.slot.collect() {
		if p.slot.action.goal != uninstallGoal {
			p.slot.action.cancel()
		}
		return p.uninstalling()
	}
	history, err := p.slot.freshHistory(ctx)
	if err != nil {
		return reconciler.Failed("ShootError", err)
	}
	releases, slot := p.slot.releases, p.releaseSlot()
	if !history.IsOwnedBy(slot.Installation) {
		return reconciler.Proceed()
	}
	if !history.Last().HubUninstalls {
		_ = p.look(ctx, history) // A release that cannot be read can still be uninstalled.
		if p.noteHold(ctx); !p.held().IsDone() {
			return p.held()
		}
	}
	if classify(history, slot.Installation, uninstallGoal, time.Now()) == busy {
		return p.busy(history)
	}
	if p.slot.isDue(uninstallGoal) {
		if outcome := p.awaitTurn(ctx); !outcome.IsDone() {
			return outcome
		}
		// Only for the secrets to mask: an uninstall needs no values.
		p.resolve(ctx)
		p.slot.start(uninstallGoal, p.secrets(), func(ctx context.Context) (*release.Deployed, error) {
			return nil, releases.Uninstall(ctx, slot, history)
		})
	}
	return p.uninstalling()
}

// awaitTurn repeats demand's checks just before the uninstall, since anybody can delete an installation.
func (p *pass) awaitTurn(ctx context.Context) reconciler.Outcome {
	if outcome := p.checkRequired(ctx, p.slot.view); !outcome.IsDone() {
		return outcome
	}
	onShoot := &install.ControllerInstallationList{}
	if err := p.Client.List(ctx, onShoot, index.ByShoot(p.target.Key)); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	// A dependent that is staying would never make way, and demand brings this release back for it.
	leaving := slices.DeleteFunc(onShoot.Items, func(other install.ControllerInstallation) bool { return other.DeletionTimestamp.IsZero() })
	if dependents := demand.Dependents(p.installation, leaving); len(dependents) > 0 {
		return reconciler.Waiting("NeededByDependents", "waiting for %s, which depends on it, to be removed", dependents[0])
	}
	return reconciler.Proceed()
}

func (p *pass) uninstalling() reconciler.Outcome {
	outcome := p.withRightsHint(p.slot.progress(uninstallGoal, reconciler.Waiting("Uninstalling", "uninstalling release %s", p.slot.release)))
	if outcome.IsStalled() {
		outcome.Message += orphanHint
	}
	return outcome
}
