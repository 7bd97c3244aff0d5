package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trellis-hub/trellis/internal/drift"
)

// previewApplies dry-runs the chart's CRDs and objects, in the order of the real run.
func (o *operation) previewApplies(objects []Object) ([]Effect, error) {
	all := slices.Concat(o.crds, objects)
	position := make(map[*unstructured.Unstructured]int, len(all))
	for i, object := range all {
		position[object.Unstructured] = i
	}
	effects := make([]Effect, len(all))
	err := inBatches(all, func(object Object) (err error) {
		effects[position[object.Unstructured]], err = o.previewApply(object)
		return err
	})
	if err != nil {
		return nil, o.explain(err, ApplyFailed)
	}
	for i := range effects {
		effect := &effects[i]
		switch excuse := o.excuse(effect, effects); {
		case excuse != "":
			effect.Unverified, effect.Err = excuse, nil
		case i < len(o.crds) && CauseOf(effect.Err) == Conflict:
			// The real run leaves a bundled CRD to the release that maintains it.
			*effect = Effect{ID: effect.ID, Manifest: effect.Manifest, Before: effect.Manifest, After: effect.Manifest}
		case effect.Err != nil && CauseOf(o.explain(effect.Err, ApplyFailed)) == Interrupted:
			return nil, o.explain(fmt.Errorf("%s: %w", effect.ID, effect.Err), Interrupted)
		}
	}
	return effects, nil
}

// previewApply compares manifests, unless the server can say better.
func (o *operation) previewApply(object Object) (Effect, error) {
	effect := Effect{ID: object.ID(), Manifest: object.Unstructured, After: object.Unstructured}
	for _, earlier := range o.running {
		if earlier.ID().versionless() == effect.ID.versionless() {
			effect.Before = withMarksOf(object, earlier)
		}
	}
	switch {
	case o.rehearsal.WithoutRights:
		effect.Unverified = "the account with the release's rights does not exist yet, so lookup found nothing and the server was not asked"
		return effect, nil
	case o.rehearsal.served.kinds[object.GroupVersionKind()] == nil:
		effect.Unverified = "its CRD is new"
		return effect, nil
	}
	live, err := o.get(o.ctx, effect.ID)
	if err != nil {
		return effect, fmt.Errorf("%s: %w", effect.ID, err)
	}
	if o.rehearsal.ReadOnly {
		return o.forecast(effect, object, live)
	}
	applied, err := o.update(object)
	if err == nil {
		effect.Before, effect.After = live, applied
	}
	if effect.Err = err; live == nil {
		effect.Before = nil
		return effect, nil
	}
	if effect.Before == nil {
		effect.Before = live
	}

	// The real run first takes over what others added, which is a write that a dry run forgets.
	options := o.upgradeOptions(object)
	if apierrors.IsInvalid(err) && o.additionsAreTheCause(o.ctx, object, live, options) {
		effect.Err, options.RemoveAllAdditions = nil, true
	}
	plan, err := drift.Compare(object.Unstructured, live, options)
	if err == nil && plan.RemovesAdditions && effect.Err == nil {
		effect.Reverts = true
		effect.Unverified = fmt.Sprintf("it also loses what %s added, among %s", strings.Join(plan.Managers, " and "), strings.Join(plan.Changed, ", "))
	}
	if err == nil && o.adoption != nil && effect.Err == nil {
		effect.Before, effect.After = withoutMarks(effect.Before), withoutMarks(plan.Prune(effect.After))
	}
	return effect, err
}

// forecast does without the server.
func (o *operation) forecast(effect Effect, object Object, live *unstructured.Unstructured) (Effect, error) {
	effect.Before, effect.Unverified = live, "the shoot is read-only, so the server was not asked"
	if live == nil {
		return effect, nil
	}
	plan, err := drift.Compare(object.Unstructured, live, o.upgradeOptions(object))
	if err == nil {
		effect.Before, effect.After = withoutMarks(live), withoutMarks(plan.Prune(plan.Overlay(live)))
	}
	return effect, err
}

// withMarksOf gives an object of a record the marks that Helm adds only when it applies.
func withMarksOf(marked, earlier Object) *unstructured.Unstructured {
	copied := earlier.DeepCopy()
	for _, path := range [][]string{{"metadata", "labels", managedByLabel}, {"metadata", "annotations", nameAnnotation}, {"metadata", "annotations", namespaceAnnotation}} {
		if mark, found, _ := unstructured.NestedString(marked.Object, path...); found {
			// A null map cannot take it, and then the mark shows as a change.
			_ = unstructured.SetNestedField(copied.Object, mark, path...)
		}
	}
	return copied
}

// excuse says why the real run would get past a refusal, if it would: by then it has made what the dry run lacks.
func (o *operation) excuse(refused *Effect, all []Effect) string {
	status, ok := errors.AsType[*apierrors.StatusError](refused.Err)
	if !ok {
		return ""
	}
	creates := func(kind, name string) bool {
		return slices.ContainsFunc(all, func(other Effect) bool { return other.Before == nil && other.ID.Kind == kind && other.ID.Name == name })
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(refused.Manifest.Object, path...)
		return value
	}
	id, details := refused.ID, status.ErrStatus.Details
	switch {
	case apierrors.IsNotFound(status) && details != nil && details.Kind == "namespaces":
		if id.Namespace == o.release.Namespace || creates("Namespace", id.Namespace) || o.rehearsal.AfterOthers {
			return "its namespace does not exist yet"
		}
	case apierrors.IsNotFound(status) && creates(text("roleRef", "kind"), text("roleRef", "name")):
		return "its role does not exist yet"
	case apierrors.IsForbidden(status) && id.Kind == "Pod" &&
		(creates("ServiceAccount", text("spec", "serviceAccountName")) || creates("PriorityClass", text("spec", "priorityClassName"))):
		return "its account or priority class does not exist yet"
	case slices.ContainsFunc(all, func(crd Effect) bool {
		return isCRD(crd.Manifest) && crd.ID.Name == id.Resource.GroupResource().String() && crd.Before != nil && crd.Err == nil &&
			!equality.Semantic.DeepEqual(crd.Before.Object["spec"], crd.After.Object["spec"])
	}):
		return "its CRD changes first"
	}
	return ""
}

// previewRemovals returns what becomes of the earlier objects that are not among those kept.
func (o *operation) previewRemovals(kept []Object) (effects []Effect, _ error) {
	for _, object := range o.leftovers(kept) {
		live, err := o.get(o.ctx, object.ID())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.ID(), err)
		}
		if live == nil {
			continue
		}
		effect := Effect{ID: object.ID(), Manifest: object.Unstructured, Before: live}
		if effect.Kept = o.keepsCRD(object) || !o.mayRemove(object, live); effect.Kept {
			effect.After = live
		}
		effects = append(effects, effect)
	}
	return effects, nil
}
