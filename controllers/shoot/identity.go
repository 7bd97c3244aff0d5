package shoot

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// acceptIdentity proceeds if the shoot may stand for the cluster that its endpoint leads to.
func (h *handler) acceptIdentity(ctx context.Context, shoot *fleet.Shoot, found string) reconciler.Outcome {
	key := client.ObjectKeyFromObject(shoot)
	if accepted := shoot.AcceptedClusterID(); accepted != "" && accepted != found {
		return pershoot.ClusterChanged(shoot, found)
	}

	accepting := &fleet.ShootList{}
	if err := h.Client.List(ctx, accepting, index.ByClusterID(found)); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	// A claim decides between this replica's shoots at once. With another's, the platform's record does.
	first := firstRegistered(accepting.Items, found, key)
	holder, claimed := h.Registry.Holder(found)
	switch {
	case first != key && !h.Registry.Owns(first):
		h.Registry.Retain(key, "")
		holder = first
	case !claimed && first == key:
		holder = h.Registry.Claim(key, found)
	case !claimed:
		holder = first
	}
	if holder != key {
		return pershoot.Duplicate(found, holder)
	}
	if err := reconciler.Annotate(ctx, h.Client, shoot, fleet.AnnotationClusterID, found); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

// firstRegistered picks among the Shoots that accept a cluster: the one that
// has used it, else the oldest. If there is none, it is the newcomer.
func firstRegistered(accepting []fleet.Shoot, clusterID string, newcomer types.NamespacedName) types.NamespacedName {
	if len(accepting) == 0 {
		return newcomer
	}
	rank := func(shoot fleet.Shoot) int {
		if shoot.Status.ClusterID == clusterID {
			return 0
		}
		return 1
	}
	first := slices.MinFunc(accepting, func(a, b fleet.Shoot) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name),
		)
	})
	return client.ObjectKeyFromObject(&first)
}

// clusterTaken passes the events after which another replica may have a Shoot for the same cluster.
var clusterTaken = reconciler.Changed(func(before, after *fleet.Shoot) bool {
	return before.AcceptedClusterID() != after.AcceptedClusterID() || before.Status.ClusterID != after.Status.ClusterID
})

func (h *handler) rivals(ctx context.Context, object client.Object) []types.NamespacedName {
	shoot, _ := object.(*fleet.Shoot)
	if shoot.AcceptedClusterID() == "" {
		return nil
	}
	return slices.DeleteFunc(index.Keys(ctx, h.Client, &fleet.ShootList{}, index.ByClusterID(shoot.AcceptedClusterID())),
		func(key types.NamespacedName) bool { return key == client.ObjectKeyFromObject(shoot) })
}

// clusterReleased passes the events after which a cluster may be free for a refused Shoot.
var clusterReleased = predicate.And(
	predicate.Predicate(predicate.Funcs{CreateFunc: func(event.CreateEvent) bool { return false }}),
	reconciler.Changed(func(before, after *fleet.Shoot) bool {
		return before.AcceptedClusterID() != "" && before.AcceptedClusterID() != after.AcceptedClusterID()
	}),
)

func (h *handler) duplicates(ctx context.Context, _ client.Object) []types.NamespacedName {
	return index.Where(ctx, h.Client, &fleet.ShootList{}, func(shoot *fleet.Shoot) bool {
		ready := reconciler.Current(shoot, common.ConditionReady)
		return ready != nil && ready.Reason == pershoot.ReasonDuplicate
	})
}
