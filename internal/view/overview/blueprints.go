package overview

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// listInstances finds none without --enable cluster-api, which brings both the kind and the right to read it.
func listInstances(ctx context.Context, c client.Reader, instances *fleet.BlueprintInstanceList) error {
	if err := c.List(ctx, instances); !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return err
	}
	return nil
}

// addInstances reports the clusters that are not as their blueprints say, which may have no Shoot yet, or one that is Ready.
// A claim that waits for a slot has no cluster.
func (o *Overview) addInstances(from *objects, shown map[string]bool) {
	for i := range from.instances.Items {
		instance := &from.instances.Items[i]
		shoot, verdict := instance.Name+"/"+instance.Name, state.Of(instance)
		if verdict.State != state.Ready && verdict.Reason != blueprint.ReasonNoFreeSlot && (shown[shoot] || !from.filtered) {
			o.Problems = append(o.Problems, Problem{Object: "BlueprintInstance/" + instance.Name, Verdict: verdict})
		}
	}
}
