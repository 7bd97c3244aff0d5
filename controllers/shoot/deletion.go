package shoot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// unreachableGrace keeps a moment's outage from leaving the hub's accounts behind.
const unreachableGrace = 10 * time.Second

const abandonHint = "to let go of the cluster as it is, annotate the Shoot with " + fleet.AnnotationAbandon + "=true"

// Finalize undoes a shoot in reverse: installations, access, and the root account last.
func (h *handler) Finalize(ctx context.Context, shoot *fleet.Shoot) reconciler.Outcome {
	key := client.ObjectKeyFromObject(shoot)
	reached := h.Reconcile(ctx, shoot)
	if reconciler.IsPaused(shoot) {
		return reconciler.Paused()
	}
	if outcome := h.awaitInstallations(ctx, key, reached); !outcome.IsDone() {
		return outcome
	}
	granted, err := h.releaseAccess(ctx, shoot)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if outcome := h.leaveCluster(ctx, shoot, reached, granted); !outcome.IsDone() {
		return outcome
	}
	h.Registry.Disconnect(key)
	if err := h.deleteCredentials(ctx, shoot); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

func (h *handler) awaitInstallations(ctx context.Context, shoot types.NamespacedName, reached reconciler.Outcome) reconciler.Outcome {
	installations := &install.ControllerInstallationList{}
	if err := h.Client.List(ctx, installations, index.ByShoot(shoot)); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if len(installations.Items) == 0 {
		return reconciler.Proceed()
	}
	first := slices.MinFunc(installations.Items, func(a, b install.ControllerInstallation) int {
		return cmp.Or(cmp.Compare(urgency(&b), urgency(&a)), cmp.Compare(a.Name, b.Name))
	})
	cause := ""
	switch ready := reconciler.Current(&first, common.ConditionReady); {
	case reconciler.IsPaused(&first):
		cause = " (Paused: " + reconciler.Paused().Message + ")"
	case !reached.IsDone() && !reached.IsSilent():
		cause = " (" + reached.Message + ")"
	case ready != nil && ready.Status != metav1.ConditionTrue:
		cause = " (" + ready.Reason + ": " + ready.Message + ")"
	}
	return reconciler.Waiting("RemovingInstallations", "waiting for %d ControllerInstallations, such as %s%s; %s", len(installations.Items), first.Name, cause, abandonHint)
}

// urgency ranks an installation that needs a person above those that may only be waiting for it.
func urgency(installation *install.ControllerInstallation) int {
	if reconciler.IsPaused(installation) || reconciler.IsTrue(installation, common.ConditionStalled) {
		return 1
	}
	return 0
}

// releaseAccess deletes the controllers' own requests, and counts the requests that still have an account.
// Those of people stay, and their controller revokes them.
func (h *handler) releaseAccess(ctx context.Context, shoot *fleet.Shoot) (granted int, err error) {
	requests := &fleet.AccessRequestList{}
	if err := h.Client.List(ctx, requests, index.ByShoot(client.ObjectKeyFromObject(shoot))); err != nil {
		return 0, err
	}
	for i := range requests.Items {
		request := &requests.Items[i]
		_, own := request.Labels[fleet.LabelController]
		// A controller may make its request anew each time, which must not hold the Shoot for ever.
		if request.Status.Username != "" || own && !request.CreationTimestamp.After(shoot.DeletionTimestamp.Time) {
			granted++
		}
		if own && request.DeletionTimestamp.IsZero() {
			err = errors.Join(err, client.IgnoreNotFound(h.Client.Delete(ctx, request)))
		}
	}
	return granted, err
}

// leaveCluster removes the hub's accounts, or proceeds without if the cluster cannot be had.
func (h *handler) leaveCluster(ctx context.Context, shoot *fleet.Shoot, reached reconciler.Outcome, granted int) reconciler.Outcome {
	connection, err := h.Registry.Connection(client.ObjectKeyFromObject(shoot))
	grace := time.Until(shoot.DeletionTimestamp.Add(unreachableGrace))
	switch {
	case common.HasFlag(shoot, fleet.AnnotationAbandon), shoot.IsReadOnly():
	case err == nil && granted > 0:
		return reconciler.Waiting("RevokingAccess", "waiting for %d AccessRequests to be revoked; %s", granted, abandonHint)
	case err == nil:
		if err := removeAccounts(ctx, connection); err != nil {
			return reconciler.Failed("RemovingAccounts", fmt.Errorf("%w; %s", err, abandonHint))
		}
		return reconciler.Proceed()
	case reached.IsStalled():
	case reached.Reason != registry.ReasonUnreachable:
		return reconciler.Waiting("Connecting", "connecting, to remove the hub's accounts; %s", abandonHint)
	case grace > 0:
		// After a long outage, the next attempt might come only after the grace.
		h.Registry.Retry(client.ObjectKeyFromObject(shoot))
		return reached.Within(grace)
	}
	if shoot.AcceptedClusterID() != "" {
		message := "the hub's accounts were not removed; if the cluster still exists, delete its namespace " + rootaccount.Namespace
		if h.hasReader(ctx, shoot) {
			message = "the hub's account cannot remove itself from a read-only cluster; run there: " + rootaccount.RemoveReaderCommand(client.ObjectKeyFromObject(shoot))
		}
		// A namespace that is being deleted takes no event.
		log.FromContext(ctx).Info("AccountsLeftBehind", "message", message)
		h.Events.Eventf(shoot, nil, corev1.EventTypeWarning, "AccountsLeftBehind", "Delete", "%s", message)
	}
	return reconciler.Proceed()
}

func removeAccounts(ctx context.Context, connection *registry.Connection) error {
	if err := accounts.RevokeAll(ctx, connection); err != nil {
		return err
	}
	live, err := uncached(connection)
	if err != nil {
		return err
	}
	return rootaccount.Remove(ctx, live, connection.Shoot)
}

// terminatingShoot wakes the Shoot of an installation or request if its deletion may be waiting for that.
func (h *handler) terminatingShoot(ctx context.Context, object client.Object) []types.NamespacedName {
	var key types.NamespacedName
	switch dependent := object.(type) {
	case *install.ControllerInstallation:
		key = index.ShootOf(dependent, dependent.Spec.ShootRef)
	case *fleet.AccessRequest:
		key = index.ShootOf(dependent, dependent.Spec.ShootRef)
	}
	shoot := &fleet.Shoot{}
	if err := h.Client.Get(ctx, key, shoot); err != nil || shoot.DeletionTimestamp.IsZero() {
		return nil
	}
	return []types.NamespacedName{key}
}
