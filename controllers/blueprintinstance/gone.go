package blueprintinstance

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// reportGone abandons the Shoot of a Cluster that it sees being destroyed, or the claim's end would wait for that for ever.
// One that is merely absent may be yet to be restored, and clusterctl pauses one that it moves.
func (p *pass) reportGone(ctx context.Context) reconciler.Outcome {
	shoot := &fleet.Shoot{}
	err := p.Client.Get(ctx, p.key(), shoot)
	awaited := err == nil && !common.HasFlag(shoot, fleet.AnnotationAbandon)
	if awaited && p.cluster != nil && !annotations.IsPaused(p.cluster, p.cluster) {
		before := shoot.DeepCopy()
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationAbandon, "true")
		awaited, err = false, p.Client.Patch(ctx, shoot, client.MergeFrom(before))
	}
	if client.IgnoreNotFound(err) != nil {
		return failed(err)
	}
	next := "delete ShootBinding " + p.instance.Spec.BindingName
	if p.instance.Spec.ReleasedAt != nil {
		next = "free its slot with `trellis blueprint destroy " + p.instance.Name + "`"
	}
	if awaited {
		next = "annotate its Shoot with " + fleet.AnnotationAbandon + "=true and " + next
	}
	return reconciler.Stalled("ClusterGone", "Cluster %s was deleted or moved, and the hub makes no second one; restore it, or %s", p.key(), next)
}
