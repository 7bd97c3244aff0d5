package shootclass

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

func (h *handler) reconcileBlueprint(ctx context.Context, class *fleet.ShootClass) reconciler.Outcome {
	source := class.Spec.Source.Blueprint
	if !h.HasClusterAPI {
		return reconciler.Stalled("ClusterAPIOff", "blueprints need Cluster API: start the hub with --enable cluster-api")
	}
	if err := checkLabels(source.Shoot.Labels, "blueprint", "shoot"); err != nil {
		return reconciler.Stalled("InvalidSpec", "%v", err)
	}
	if err := blueprint.Check(source); err != nil {
		return reconciler.Stalled("InvalidSpec", "spec.source.blueprint.%v", err)
	}
	step, err := h.advance(ctx, class)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	revision := blueprint.Revision(source.Recipe)
	class.Status.Blueprint = &fleet.BlueprintStatus{Revision: revision, Outdated: step.Outdated}
	if len(source.Slots) > 0 {
		free, err := blueprint.FreeSlots(ctx, h.Live, source.Slots)
		if err != nil {
			return reconciler.Failed("PlatformError", err)
		}
		class.Status.Free = int32(len(free))
	}
	// None of these is Stalled, which would close the class to new claims.
	switch approved := class.Annotations[fleet.AnnotationRollOut] == revision; {
	case step.Awaited != "":
		return reconciler.Waiting("RollingOut", "%d clusters are outdated; waiting for %s", step.Outdated, step.Awaited)
	case step.Outdated == 0:
		return reconciler.Done("Open", "each claim gets a cluster of revision %s", revision)
	case !approved:
		return reconciler.Done("Open", "%d clusters keep an earlier revision until you run `trellis blueprint rollout %s`", step.Outdated, class.Name)
	case step.Write == nil:
		return reconciler.Waiting("RolloutBlocked", "%d clusters cannot be moved, such as %s", step.Outdated, step.Blocked)
	}
	return reconciler.Waiting("RollingOut", "%d clusters are outdated", step.Outdated)
}

// advance writes only on what the API server says, so that a stale cache cannot move two clusters at once.
func (h *handler) advance(ctx context.Context, class *fleet.ShootClass) (step blueprint.Step, err error) {
	for _, reader := range []client.Reader{h.Client, h.Live} {
		instances := &fleet.BlueprintInstanceList{}
		if err := reader.List(ctx, instances, client.MatchingLabels{tenancy.LabelClass: class.Name}); err != nil {
			return step, err
		}
		class.Status.Released = 0
		for i := range instances.Items {
			if instances.Items[i].Spec.ReleasedAt != nil {
				class.Status.Released++
			}
		}
		if step = blueprint.NextStep(class, instances.Items); step.Write == nil {
			return step, nil
		}
	}
	return step, h.Client.Update(ctx, step.Write)
}

// isBeingMade reports whether a seat may have a cluster. One that only waits for a slot does not hold a deleted class.
func (h *handler) isBeingMade(ctx context.Context, seat *fleet.Seat) bool {
	if seat.Tenancy != fleet.TenancyProvisioned {
		return false
	}
	instance := &fleet.BlueprintInstance{}
	if !h.HasClusterAPI || h.Client.Get(ctx, client.ObjectKey{Name: seat.ShootRef.Name}, instance) != nil {
		return true
	}
	ready := reconciler.Current(instance, common.ConditionReady)
	return ready == nil || ready.Reason != blueprint.ReasonNoFreeSlot
}
