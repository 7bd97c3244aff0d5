package blueprint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// AnnotationMoving marks an instance from when a rollout gives it a recipe until it is Ready with that.
const AnnotationMoving = "trellis.dev/moving"

// The values of AnnotationMoving say how the cluster was before, and so whether a rollout is to blame for how it is now.
const (
	wasReady    = "was-ready"
	wasNotReady = "was-not-ready"
)

// Step is what a class's rollout does next.
type Step struct {
	Outdated int32
	// Write is the one instance to update, if any.
	Write *fleet.BlueprintInstance
	// Awaited says which cluster the rollout waits for, and Blocked which one it cannot move. Either may be empty.
	Awaited, Blocked string
}

// NextStep moves one cluster at a time, and goes on only when that is Ready. So a bad edit stops at the first.
func NextStep(class *fleet.ShootClass, instances []fleet.BlueprintInstance) (step Step) {
	source := class.Spec.Source.Blueprint
	revision := Revision(source.Recipe)
	var next, harmless *fleet.BlueprintInstance
	for _, instance := range inRolloutOrder(instances) {
		ready := cmp.Or(instance.Status.Current(common.ConditionReady, instance.Generation), &metav1.Condition{Reason: "Pending", Message: "it has just been moved"})
		paused := common.HasFlag(instance, common.AnnotationPaused)
		switch current := Revision(instance.Spec.Recipe) == revision; {
		case !current:
			step.Outdated++
			switch moved, err := move(instance, source); {
			case err != nil:
				step.Blocked = cmp.Or(step.Blocked, fmt.Sprintf("%s: %v", instance.Name, err))
			case !IsBegun(instance):
				// There is no cluster to protect, or to wait for.
				harmless = moved
			case next == nil:
				next = moved
				metav1.SetMetaDataAnnotation(&next.ObjectMeta, AnnotationMoving, stateBefore(instance))
			}
		case !isMoving(instance) || paused:
		case ready.Status != metav1.ConditionTrue:
			step.Awaited = fmt.Sprintf("%s (%s: %s)", instance.Name, ready.Reason, ready.Message)
		default:
			harmless = instance.DeepCopy()
			delete(harmless.Annotations, AnnotationMoving)
		}
	}
	if step.Write = harmless; harmless == nil && step.Awaited == "" && class.Annotations[fleet.AnnotationRollOut] == revision {
		step.Write = next
	}
	return step
}

func isMoving(instance *fleet.BlueprintInstance) bool {
	return instance.Annotations[AnnotationMoving] != ""
}

func stateBefore(instance *fleet.BlueprintInstance) string {
	if instance.Annotations[AnnotationMoving] == wasReady || meta.IsStatusConditionTrue(instance.Status.Conditions, common.ConditionReady) {
		return wasReady
	}
	return wasNotReady
}

// inRolloutOrder leaves out clusters without a claim. One that an earlier rollout broke comes first, to be mended.
// Those that are not ready come last, so that what one tenant asks for cannot hold the healthy ones up.
func inRolloutOrder(instances []fleet.BlueprintInstance) (ordered []*fleet.BlueprintInstance) {
	for i := range instances {
		if instances[i].Spec.ReleasedAt == nil {
			ordered = append(ordered, &instances[i])
		}
	}
	rank := func(instance *fleet.BlueprintInstance) int {
		switch {
		case instance.Annotations[AnnotationMoving] == wasReady:
			return 0
		case meta.IsStatusConditionTrue(instance.Status.Conditions, common.ConditionReady):
			return 1
		}
		return 2
	}
	slices.SortFunc(ordered, func(a, b *fleet.BlueprintInstance) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
	return ordered
}

func move(instance *fleet.BlueprintInstance, source *fleet.Blueprint) (*fleet.BlueprintInstance, error) {
	if common.HasFlag(instance, common.AnnotationPaused) {
		return nil, fmt.Errorf("it has the annotation %s", common.AnnotationPaused)
	}
	moved, recipe := instance.DeepCopy(), source.Recipe
	// A parameter that becomes immutable keeps the value that the cluster runs with, and not the new default.
	running := fleet.Variables{}
	for _, p := range instance.Spec.Recipe.Parameters {
		running[p.Name] = p.Default
		if value, given := instance.Spec.Values[p.Name]; given {
			running[p.Name] = value
		}
		// Such a value is recorded whether or not the tenant has asked for it.
		if p.Immutable && !slices.ContainsFunc(recipe.Parameters, func(next fleet.Parameter) bool { return next.Name == p.Name }) {
			delete(moved.Spec.Values, p.Name)
		}
	}
	var err error
	if moved.Spec.Values, err = Admit(recipe.Parameters, moved.Spec.Values, running); err != nil {
		return nil, fmt.Errorf("its claim's %w", err)
	}
	recipe.DeepCopyInto(&moved.Spec.Recipe)
	completeSlot(moved.Spec.Slot, source.Slots)
	return moved, nil
}

// completeSlot adds the variables that a cluster's slot has gained, which the new template may need. Those that it has stay.
func completeSlot(slot *fleet.Slot, slots []fleet.Slot) {
	for _, listed := range slots {
		if slot != nil && listed.Name == slot.Name {
			all := fleet.Variables{}
			maps.Copy(all, listed.Variables)
			maps.Copy(all, slot.Variables)
			slot.Variables = all
		}
	}
}
