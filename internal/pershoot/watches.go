package pershoot

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
)

// FollowShoots wakes the objects of a shoot when it changes, connects or disconnects.
// The list's kind needs the index by shoot.
func FollowShoots(c *reconciler.Controller, shoots *registry.Registry, newList func() client.ObjectList) {
	c.Watch(&fleet.Shoot{}, func(ctx context.Context, shoot client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, newList(), index.ByShoot(client.ObjectKeyFromObject(shoot)))
	}, reconciler.IntentOrReadyChanged)
	shoots.OnObservation(func(shoot types.NamespacedName) {
		c.Wake(index.Keys(context.Background(), c.Client, newList(), index.ByShoot(shoot))...)
	})
}

// WatchShoots wakes what mapper names when one of the hub's own objects changes in any shoot.
func WatchShoots(manager mcmanager.Manager, c *reconciler.Controller, mapper reconciler.Mapper, kinds ...client.Object) error {
	return manager.Add(&shootWatch{controller: c, mapper: mapper, kinds: kinds})
}

// shootWatch stands in for multicluster-runtime's controller, under which every shoot would sync under one lock and cost ten goroutines a kind.
type shootWatch struct {
	controller *reconciler.Controller
	mapper     reconciler.Mapper
	kinds      []client.Object
}

func (*shootWatch) Start(context.Context) error { return nil }

func (w *shootWatch) Engage(ctx context.Context, _ multicluster.ClusterName, shoot cluster.Cluster) error {
	connection, _ := shoot.(*registry.Connection)
	return connection.Keep(func(object client.Object) { w.controller.Wake(w.mapper(ctx, object)...) }, w.kinds...)
}

// FollowAccess wakes what ofShoot names when one of the controllers' own requests for a shoot is answered.
func FollowAccess(c *reconciler.Controller, isOurs func(controller string) bool, ofShoot func(context.Context, types.NamespacedName) []types.NamespacedName) {
	c.Watch(&fleet.AccessRequest{}, func(ctx context.Context, object client.Object) []types.NamespacedName {
		if request, _ := object.(*fleet.AccessRequest); isOurs(request.Labels[fleet.LabelController]) {
			return ofShoot(ctx, index.ShootOf(request, request.Spec.ShootRef))
		}
		return nil
	}, reconciler.ReadyChanged)
}
