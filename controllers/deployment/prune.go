package deployment

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/revisions"
)

const (
	// keptRevisions counts the newest, beside any that are in use.
	keptRevisions = 10
	pruneDelay    = 250 * time.Millisecond
)

var revisionReleased = reconciler.Changed(func(before, after *install.ControllerInstallation) bool {
	return before.Spec.RevisionRef != nil && !equality.Semantic.DeepEqual(before.Spec.RevisionRef, after.Spec.RevisionRef)
})

func (h *handler) deploymentOfInstallation(ctx context.Context, object client.Object) []types.NamespacedName {
	installation, _ := object.(*install.ControllerInstallation)
	revision := &install.DeploymentRevision{}
	if ref := installation.Spec.RevisionRef; ref == nil || h.Client.Get(ctx, types.NamespacedName{Name: ref.Name}, revision, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	deployment := &install.ControllerDeployment{}
	keys := deploymentOfRevision(ctx, revision)
	// A deployment that is failing to fetch must not try again for every installation.
	if len(keys) == 0 || h.Client.Get(ctx, keys[0], deployment, client.UnsafeDisableDeepCopy) != nil || deployment.DeletionTimestamp.IsZero() {
		return nil
	}
	return keys
}

// usersOf counts the installations that run a revision, and all that does or may go back to it.
func (h *handler) usersOf(ctx context.Context, revision string) (running, all int, err error) {
	installations, records, pinned := &install.ControllerInstallationList{}, &install.RolloutList{}, &fleet.ShootList{}
	err = errors.Join(
		h.Client.List(ctx, pinned, index.ByRevision(revision), client.UnsafeDisableDeepCopy),
		h.Client.List(ctx, installations, index.ByRevision(revision), client.UnsafeDisableDeepCopy),
		h.Client.List(ctx, records, index.ByRevision(revision), client.UnsafeDisableDeepCopy))
	for i := range installations.Items {
		if ref := installations.Items[i].Spec.RevisionRef; ref != nil && ref.Name == revision {
			running++
		}
	}
	return running, len(installations.Items) + len(records.Items) + len(pinned.Items), err
}

func (h *handler) pruneRevisions(ctx context.Context, deployment *install.ControllerDeployment, current string) error {
	all, err := revisions.Of(ctx, h.Client, deployment.Name)
	// The cache may not have the current one yet, so it is counted apart.
	all = slices.DeleteFunc(all, func(revision install.DeploymentRevision) bool { return revision.Name == current })
	for i := keptRevisions - 1; i < len(all) && err == nil; i++ {
		var users int
		if _, users, err = h.usersOf(ctx, all[i].Name); err == nil && users == 0 {
			err = client.IgnoreNotFound(h.Client.Delete(ctx, &all[i]))
		}
	}
	return err
}

// Finalize deletes the revisions once no installation runs one. The charts follow in the next sweep.
func (h *handler) Finalize(ctx context.Context, deployment *install.ControllerDeployment) reconciler.Outcome {
	all, err := revisions.Of(ctx, h.Live, deployment.Name)
	inUse := 0
	for _, revision := range all {
		users, _, usersErr := h.usersOf(ctx, revision.Name)
		inUse, err = inUse+users, errors.Join(err, usersErr)
	}
	if err == nil && inUse > 0 {
		return reconciler.Waiting("InUse", "installations still run this deployment; delete the ControllerRegistrations that refer to it, or point them at another")
	}
	for i := 0; i < len(all) && err == nil; i++ {
		err = client.IgnoreNotFound(h.Client.Delete(ctx, &all[i]))
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}
