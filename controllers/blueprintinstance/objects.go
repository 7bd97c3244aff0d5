package blueprintinstance

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// annotationApplied is a digest of what the hub last wrote to an object. It writes again only when that would differ,
// so an autoscaler's or an operator's edit stands until then.
const annotationApplied = "trellis.dev/applied"

const grantRights = "the hub gets rights on a provider's kinds from a ClusterRole with the label trellis.dev/aggregate-to-blueprints=true"

// converge writes what has changed, and prunes only once the cluster runs without what is left over.
func (p *pass) converge(ctx context.Context) reconciler.Outcome {
	wanted, err := blueprint.Render(p.instance)
	if err == nil {
		err = p.checkFoundations(wanted)
	}
	if err != nil {
		return reconciler.Stalled(blueprint.ReasonRefused, "%v", err)
	}
	live, changed, outcome := p.survey(ctx, wanted)
	if !outcome.IsDone() {
		return outcome
	}
	if outcome := p.copySecrets(ctx); !outcome.IsDone() {
		return outcome
	}
	pending := "its objects have been written"
	if len(changed) > 0 || p.instance.Spec.CreatedAt == nil {
		for _, stage := range p.stages(changed) {
			if outcome := p.apply(ctx, stage); !outcome.IsDone() {
				return outcome
			}
		}
	} else if pending, err = p.pending(ctx, live); err != nil {
		return failed(err)
	}
	if pending != "" {
		return reconciler.Waiting(blueprint.ReasonProvisioning, "%s", pending)
	}
	return p.prune(ctx, wanted)
}

// checkFoundations refuses a recipe that would leave a running cluster's control plane or infrastructure to be pruned.
func (p *pass) checkFoundations(wanted []*unstructured.Unstructured) error {
	if p.cluster == nil {
		return nil
	}
	for _, ref := range []clusterv1.ContractVersionedObjectReference{p.cluster.Spec.ControlPlaneRef, p.cluster.Spec.InfrastructureRef} {
		isIt := func(made fleet.MadeObject) bool { return made.Kind == ref.Kind && made.Name == ref.Name }
		if slices.ContainsFunc(p.instance.Spec.Objects, isIt) && !slices.ContainsFunc(namesOf(wanted), isIt) {
			return fmt.Errorf("the template no longer has %s %s, which a running cluster cannot do without", ref.Kind, ref.Name)
		}
	}
	return nil
}

func namesOf(objects []*unstructured.Unstructured) (made []fleet.MadeObject) {
	for _, object := range objects {
		made = append(made, fleet.MadeObject{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()})
	}
	return made
}

func (p *pass) blank(made fleet.MadeObject) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(made.APIVersion)
	object.SetKind(made.Kind)
	object.SetNamespace(p.instance.Name)
	object.SetName(made.Name)
	return object
}

// survey returns the objects that are as the hub last wrote them, and the wanted ones that are not.
func (p *pass) survey(ctx context.Context, wanted []*unstructured.Unstructured) (live, changed []*unstructured.Unstructured, outcome reconciler.Outcome) {
	for i, made := range namesOf(wanted) {
		object, found := wanted[i], p.blank(made)
		namespaced, err := p.Client.IsObjectNamespaced(object)
		if err == nil && !namespaced {
			return nil, nil, reconciler.Stalled(blueprint.ReasonRefused, "%s %s is cluster-scoped, so all clusters would share it; create it yourself", made.Kind, made.Name)
		}
		if err == nil {
			err = client.IgnoreNotFound(p.Live.Get(ctx, client.ObjectKeyFromObject(found), found))
		}
		if apierrors.IsForbidden(err) {
			// No webhook sees a read, so this is not the tenant's doing, and no event will tell of the role.
			return nil, nil, reconciler.Waiting("NotAllowed", "%v; %s", err, grantRights)
		} else if err != nil {
			return nil, nil, refusal(made, err)
		}
		if digest := blueprint.Digest(object.Object); found.GetAnnotations()[annotationApplied] == digest {
			live = append(live, found)
		} else if err := unstructured.SetNestedField(object.Object, digest, "metadata", "annotations", annotationApplied); err != nil {
			return nil, nil, reconciler.Stalled(blueprint.ReasonRefused, "%s %s: %v", made.Kind, made.Name, err)
		} else {
			changed = append(changed, object)
		}
	}
	return live, changed, reconciler.Proceed()
}

// stages puts a new ClusterClass and the other templates ahead of a running Cluster, whose webhook judges it by the class that is stored.
func (p *pass) stages(changed []*unstructured.Unstructured) [][]*unstructured.Unstructured {
	isClass := func(object *unstructured.Unstructured) bool {
		return object.GroupVersionKind().GroupKind() == blueprint.ClassKind
	}
	rest := slices.IndexFunc(changed, func(object *unstructured.Unstructured) bool { return !blueprint.IsTemplate(object) })
	if p.cluster == nil || rest < 0 || !slices.ContainsFunc(changed, isClass) {
		return [][]*unstructured.Unstructured{changed}
	}
	return [][]*unstructured.Unstructured{changed[:rest], changed[rest:]}
}

// apply tries all before it writes any, so that workers get no version which the control plane refuses.
func (p *pass) apply(ctx context.Context, changed []*unstructured.Unstructured) reconciler.Outcome {
	made := namesOf(changed)
	write := func(options ...client.ApplyOption) reconciler.Outcome {
		for i, object := range changed {
			if err := p.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), append(options, client.ForceOwnership)...); err != nil {
				return refusal(made[i], err)
			}
		}
		return reconciler.Proceed()
	}
	if outcome := write(client.DryRunAll); !outcome.IsDone() {
		return outcome
	}
	if slices.ContainsFunc(made, func(object fleet.MadeObject) bool { return !slices.Contains(p.instance.Spec.Objects, object) }) {
		if err := p.record(ctx, func(spec *fleet.BlueprintInstanceSpec) { spec.Objects = append(without(spec.Objects, made), made...) }); err != nil {
			return failed(err)
		}
	}
	if outcome := write(); !outcome.IsDone() || p.instance.Spec.CreatedAt != nil {
		return outcome
	}
	if err := p.record(ctx, func(spec *fleet.BlueprintInstanceSpec) { spec.CreatedAt = new(metav1.Now()) }); err != nil {
		return failed(err)
	}
	return reconciler.Proceed()
}

// without takes an object in another version for the same one.
func without(all, some []fleet.MadeObject) []fleet.MadeObject {
	kindOf := func(object fleet.MadeObject) string {
		return (&metav1.TypeMeta{APIVersion: object.APIVersion, Kind: object.Kind}).GroupVersionKind().GroupKind().String()
	}
	return slices.DeleteFunc(slices.Clone(all), func(a fleet.MadeObject) bool {
		return slices.ContainsFunc(some, func(b fleet.MadeObject) bool { return a.Name == b.Name && kindOf(a) == kindOf(b) })
	})
}

func refusal(object fleet.MadeObject, err error) reconciler.Outcome {
	switch err = fmt.Errorf("%s %s: %w", object.Kind, object.Name, err); {
	case meta.IsNoMatchError(err):
		return reconciler.Waiting("NotInstalled", "%v; the hub picks the CRD up when it comes", err)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		return reconciler.Stalled(blueprint.ReasonRefused, "%v", err)
	case apierrors.IsForbidden(err):
		// A webhook's denial and missing rights look alike.
		return reconciler.Stalled(blueprint.ReasonRefused, "%v; %s", err, grantRights)
	}
	return reconciler.Failed("WriteFailed", err)
}

func (p *pass) prune(ctx context.Context, wanted []*unstructured.Unstructured) reconciler.Outcome {
	unused := without(p.instance.Spec.Objects, namesOf(wanted))
	if len(unused) == 0 {
		return reconciler.Proceed()
	}
	// In reverse, so that a group of workers goes before its templates.
	for _, made := range slices.Backward(unused) {
		if err := p.Client.Delete(ctx, p.blank(made)); client.IgnoreNotFound(err) != nil {
			return refusal(made, err)
		}
	}
	if err := p.record(ctx, func(spec *fleet.BlueprintInstanceSpec) { spec.Objects = without(spec.Objects, unused) }); err != nil {
		return failed(err)
	}
	return reconciler.Proceed()
}
