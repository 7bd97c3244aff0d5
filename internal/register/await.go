package register

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/mirror"
)

// AwaitReady returns a Shoot once the hub reports it Ready as the cluster that it
// accepts. It sits out a Stalled condition: a new Secret or annotation makes no
// new generation, so the condition may describe the old one.
func AwaitReady(ctx context.Context, platform client.WithWatch, key client.ObjectKey) (shoot *fleet.Shoot, err error) {
	m := mirror.New(platform)
	shoots := mirror.Add(m, &fleet.Shoot{}, &fleet.ShootList{}, mirror.Named(key))
	err = m.Until(ctx, func() (bool, error) {
		switch shoot = shoots.One(); {
		case shoot == nil || shoot.DeletionTimestamp != nil:
			return false, fmt.Errorf("the Shoot %s was deleted", key)
		case common.HasFlag(shoot, common.AnnotationPaused):
			return false, fmt.Errorf("the Shoot %s is paused: remove its annotation %s", key, common.AnnotationPaused)
		}
		return shoot.Status.IsTrue(common.ConditionReady, shoot.Generation) && shoot.Status.ClusterID == shoot.AcceptedClusterID(), nil
	})
	if shoot == nil || !errors.Is(err, context.DeadlineExceeded) {
		return shoot, err
	}
	if ready := shoot.Status.Current(common.ConditionReady, shoot.Generation); ready != nil {
		return nil, fmt.Errorf("timed out waiting for Shoot %s: %s: %s", key, ready.Reason, ready.Message)
	}
	return nil, fmt.Errorf("timed out waiting for Shoot %s, which has no status: is a hub running?", key)
}
