package crossplaneinstance

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// revisionPoll is for the revisions of deleted packages, which are not watched.
const revisionPoll = time.Second

func (h *handler) Finalize(ctx context.Context, instance *services.CrossplaneInstance) reconciler.Outcome {
	p, err := h.begin(ctx, instance)
	if err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	return p.leave(ctx)
}

// GivenUp lets the deletion pass a pause once the Shoot is abandoned or gone.
func (h *handler) GivenUp(ctx context.Context, instance *services.CrossplaneInstance) bool {
	return pershoot.IsGivenUp(ctx, h.Client, h.Registry, instance.Spec.ShootRef.Key())
}

// leave undoes an instance in reverse: packages, copies, the core, and the hub's access last.
func (p *pass) leave(ctx context.Context) reconciler.Outcome {
	// The cache could miss an installation that was just made.
	if err := p.readInstallation(ctx, p.Live); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	policy := p.policy()
	if policy == fleet.DeletionPolicyUninstall {
		if outcome := p.clearShoot(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	if outcome := p.deleteInstallation(ctx, policy); !outcome.IsDone() {
		return outcome
	}
	if p.isAnotherCluster() {
		// The accounts on that Shoot may be another instance's.
		return reconciler.Proceed()
	}
	if err := errors.Join(p.giveUp(ctx, p.censusAccess), p.giveUp(ctx, p.access)); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	return reconciler.Proceed()
}

func (p *pass) policy() fleet.DeletionPolicy {
	switch {
	case p.target.GivenUp() || p.isAnotherCluster() || p.removal() == services.RemovalOrphan:
		return fleet.DeletionPolicyOrphan
	case p.target.Terminating():
		return cmp.Or(p.target.Shoot.Spec.DeletionPolicy, fleet.DeletionPolicyOrphan)
	}
	return cmp.Or(p.instance.Spec.DeletionPolicy, fleet.DeletionPolicyOrphan)
}

// clearShoot removes all that must go before the core does.
func (p *pass) clearShoot(ctx context.Context) reconciler.Outcome {
	touched, err := p.holds(ctx, p.access)
	switch owns := p.ownsInstallation(); {
	case err != nil:
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	case owns && !p.installation.DeletionTimestamp.IsZero() && p.installation.Spec.DeletionPolicy == fleet.DeletionPolicyUninstall:
		return reconciler.Proceed()
	case !owns && (!touched || p.target.Terminating()):
		return reconciler.Proceed()
	case xp.IsRevoking(p.binding):
		return xp.AwaitRevocation()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(p.instance)
	case p.target.Connection == nil:
		return p.target.BlocksDeletion()
	}
	outcome := p.open(ctx)
	if outcome.IsDone() && p.ownsInstallation() && !p.isInConflict() {
		outcome = p.clearPackages(ctx)
	}
	if outcome.IsDone() {
		err = p.pruneCopies(ctx, nil, nil)
	} else if p.shoot != nil && p.trusted {
		// What stays still has to pull its images.
		err = p.copySecrets(ctx)
	}
	if err == nil && outcome.IsDone() && p.ownsInstallation() && p.isInConflict() {
		// The version that was recorded never ran here.
		err = client.IgnoreNotFound(p.shoot.clientset.CoreV1().ConfigMaps(xp.Namespace).Delete(ctx, versionRecord, metav1.DeleteOptions{}))
	}
	if err != nil {
		return reconciler.Failed(reasonShootError, err)
	}
	return outcome
}

// clearPackages deletes every package, also those that Crossplane pulled in, which nothing else ever would.
func (p *pass) clearPackages(ctx context.Context) reconciler.Outcome {
	live, _, err := p.shoot.packages.List(ctx)
	if err != nil {
		return reconciler.Failed(reasonShootError, err)
	}
	if len(live) > 0 {
		if outcome := p.newGuard(ctx, live).allows(ctx, "Crossplane", live...); !outcome.IsDone() {
			return outcome
		}
	}
	force := p.removal() == services.RemovalForce
	if p.installation.Status.Running == nil {
		if len(live) > 0 && !force && !reconciler.IsTrue(p.installation, common.ConditionStalled) {
			return reconciler.Waiting(xp.ReasonRemoving, "finding out whether the cluster's Crossplane is the one that was ordered")
		}
		return reconciler.Proceed()
	}
	for _, kind := range packages.Kinds {
		left, err := p.clearKind(ctx, kind, live)
		if err != nil {
			return reconciler.Failed(reasonShootError, err)
		}
		// Only a running Crossplane takes the finalizers off its revisions.
		if len(left) > 0 && !force {
			return reconciler.Waiting(xp.ReasonRemoving, "waiting for Crossplane to remove the %s %s", packages.Resource(kind), packages.Some(left)).Within(revisionPoll)
		}
	}
	return reconciler.Proceed()
}

// clearKind returns the names of the packages of which anything is left.
func (p *pass) clearKind(ctx context.Context, kind services.Kind, live []*packages.Package) ([]string, error) {
	left := sets.New[string]()
	for _, pkg := range live {
		if pkg.Kind == string(kind) {
			if err := p.shoot.packages.Delete(ctx, pkg); err != nil {
				return nil, err
			}
			left.Insert(pkg.Name)
		}
	}
	all, err := p.shoot.packages.Revisions(ctx, kind)
	for _, revision := range all {
		left.Insert(cmp.Or(revision.PackageName(), revision.Name))
	}
	return sets.List(left), err
}
