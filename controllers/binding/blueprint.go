package binding

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const reasonInvalidVariables = "InvalidVariables"

var errClusterAPIOff = errors.New("the claim has a blueprint's cluster, and the hub runs without --enable cluster-api")

// instance returns the record of a binding's cluster, or nil. It asks the API server before it believes that there is none.
func (h *handler) instance(ctx context.Context, binding *fleet.ShootBinding) (*fleet.BlueprintInstance, error) {
	if !h.HasClusterAPI {
		return nil, errClusterAPIOff
	}
	key, instance := client.ObjectKey{Name: binding.Spec.Seat.ShootRef.Name}, &fleet.BlueprintInstance{}
	if h.Client.Get(ctx, key, instance) == nil {
		return instance, nil
	}
	return lookup.Find[fleet.BlueprintInstance](ctx, h.Live, key)
}

// provision has a cluster made for the intended seat, and proceeds once that has its Shoot, or the seat is not to be had.
func (h *handler) provision(ctx context.Context, binding *fleet.ShootBinding, class *fleet.ShootClass) reconciler.Outcome {
	instance, err := h.instance(ctx, binding)
	switch {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case instance == nil && isOpen(class) && class.Spec.Source.Blueprint != nil:
		return h.createInstance(ctx, binding, class.Spec.Source.Blueprint)
	case instance == nil:
		return reconciler.Proceed()
	case instance.Spec.ReleasedAt != nil:
		// A backup has brought the binding back.
		return shootGone
	}
	passed := h.passValues(ctx, binding, instance)
	if !meta.IsStatusConditionTrue(instance.Status.Conditions, fleet.ConditionControlPlaneUp) {
		if !passed.IsDone() {
			return passed
		}
		if outcome := progress(instance); !outcome.IsDone() {
			return outcome
		}
		return reconciler.Waiting(blueprint.ReasonProvisioning, "the cluster's control plane is not up")
	}
	from := instance.Spec.Shoot.DeepCopy()
	err = h.Client.Create(ctx, &fleet.Shoot{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: instance.Name, Name: instance.Name, Labels: maps.Clone(from.Labels),
			Annotations: map[string]string{tenancy.Mark(binding.Name): string(fleet.TenancyProvisioned)},
		},
		Spec: fleet.ShootSpec{
			Connection: fleet.Connection{ClusterAPI: &fleet.ClusterAPIConnection{ClusterRef: common.Reference{Name: instance.Name}}},
			Provider:   from.Provider, Networking: from.Networking, Vars: from.Vars, Trust: from.Trust,
		},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

func (h *handler) createInstance(ctx context.Context, binding *fleet.ShootBinding, source *fleet.Blueprint) reconciler.Outcome {
	values, err := blueprint.Admit(source.Parameters, binding.Spec.Variables, nil)
	if err != nil {
		return reconciler.Stalled(reasonInvalidVariables, "%v", err)
	}
	instance := &fleet.BlueprintInstance{
		ObjectMeta: metav1.ObjectMeta{Name: binding.Spec.Seat.ShootRef.Name, Labels: maps.Clone(binding.Labels), Finalizers: []string{common.Finalizer}},
		Spec:       fleet.BlueprintInstanceSpec{ClassName: binding.Spec.ClassName, BindingName: binding.Name, Recipe: source.Recipe, Shoot: source.Shoot, Values: values},
	}
	if err := h.Client.Create(ctx, instance); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return progress(instance)
}

// passValues judges a tenant's values by the recipe that their cluster has, which may not be the class's.
func (h *handler) passValues(ctx context.Context, binding *fleet.ShootBinding, instance *fleet.BlueprintInstance) reconciler.Outcome {
	values, err := blueprint.Admit(instance.Spec.Recipe.Parameters, binding.Spec.Variables, instance.Spec.Values)
	if err != nil {
		return reconciler.Stalled(reasonInvalidVariables, "%v; the cluster stays as it is", err)
	}
	if !equality.Semantic.DeepEqual(values, instance.Spec.Values) {
		instance.Spec.Values = values
		if err := h.Client.Update(ctx, instance); err != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return reconciler.Proceed()
}

// follow keeps a taken seat's cluster as the tenant asks, and proceeds once it runs so.
func (h *handler) follow(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	instance, err := h.instance(ctx, binding)
	switch {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case instance == nil || instance.Spec.ReleasedAt != nil:
		return reconciler.Stalled("Unmanaged", "the hub has no record of how the cluster was made, so it cannot change it; ask the operators")
	}
	if outcome := h.passValues(ctx, binding, instance); !outcome.IsDone() {
		return outcome
	}
	return progress(instance)
}

// progress takes an instance's reason and never its message, which can name the platform's objects.
func progress(instance *fleet.BlueprintInstance) reconciler.Outcome {
	switch ready := cmp.Or(reconciler.Current(instance, common.ConditionReady), &metav1.Condition{Reason: blueprint.ReasonProvisioning}); {
	case ready.Status == metav1.ConditionTrue:
		return reconciler.Proceed()
	case ready.Reason == blueprint.ReasonProvisioning:
		return reconciler.Waiting(ready.Reason, "the cluster's machines are being made or changed")
	case ready.Reason == blueprint.ReasonNoFreeSlot:
		return reconciler.Waiting("NoFreeShoot", "class %s has no room for another cluster; the claim gets the next", instance.Spec.ClassName)
	case ready.Reason == blueprint.ReasonRefused:
		return reconciler.Stalled(ready.Reason, "Cluster API refuses the cluster as it would be, such as with a version that it cannot go to; change spec.variables, or ask the operators")
	default:
		return reconciler.Waiting("ClusterNotReady", "the cluster is not ready (%s); if that lasts, ask the operators", ready.Reason)
	}
}

// reclaim hands a cluster over to its policy, and waits if that destroys it: until then it counts towards the tenant's limit.
func (h *handler) reclaim(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	instance, err := h.instance(ctx, binding)
	if err == nil && instance != nil && instance.Spec.ReleasedAt == nil {
		instance.Spec.ReleasedAt = new(metav1.Now())
		err = h.Client.Update(ctx, instance)
	}
	switch {
	case client.IgnoreNotFound(err) != nil:
		return tenancy.Hide(ctx, err)
	case instance != nil && blueprint.IsDoomed(instance):
		return reconciler.Waiting("DestroyingCluster", "access is revoked, and the cluster is being destroyed")
	}
	return reconciler.Proceed()
}
