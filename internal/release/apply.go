package release

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/kube"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/retry"
)

// How Helm marks the objects of a release.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	managedByHelm       = "Helm"
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"

	// ObjectSelector selects the objects of all Helm releases.
	ObjectSelector = managedByLabel + "=" + managedByHelm
)

const (
	parallelRequests = 8
	// After so many conflicts an object's status is changing too fast to lock it.
	lockedAttempts = 5
)

// Live is an object of a release as the shoot has it. Object is nil if it is rightly absent.
type Live struct {
	ID     ObjectID
	Object *unstructured.Unstructured
}

// OfObject returns the release that an object says it belongs to.
func OfObject(object metav1.Object) install.Release {
	annotations := object.GetAnnotations()
	return install.Release{Namespace: annotations[namespaceAnnotation], Name: annotations[nameAnnotation]}
}

func belongsToAnother(object metav1.Object, release install.Release) bool {
	owner := OfObject(object)
	return owner.Name != "" && owner.Namespace != "" && owner != release
}

func conflict(id ObjectID, owner install.Release) error {
	// To delete one of these, or to drop it from a stock Helm release, would delete all that it holds.
	if id.Kind == crdKind || id.Kind == "Namespace" {
		whose := "exists and is not part of this release"
		if owner.Name != "" {
			whose = "belongs to Helm release " + owner.String()
		}
		return failure(Conflict, "%s %s; it was left alone. Turn off the chart's copy, or hand it over: label it %s, and set its annotations %s and %s to this release",
			id, whose, ObjectSelector, nameAnnotation, namespaceAnnotation)
	}
	if owner.Name == "" {
		return failure(Conflict, "%s exists and is not part of this release; it was left alone. Delete it, or rename the chart's, or take it over with --adopt", id)
	}
	return failure(Conflict, "%s belongs to Helm release %s; it was left alone. Remove it there, or rename the chart's", id, owner)
}

func isHook(object Object) bool { return object.GetAnnotations()[releasev1.HookAnnotation] != "" }

// inBatches keeps the manifest's order between kinds, and works on objects of one kind at once.
func inBatches(objects []Object, work func(Object) error) error {
	errs := make([]error, len(objects))
	for start, end := 0, 0; start < len(objects); start = end {
		var batch errgroup.Group
		batch.SetLimit(parallelRequests)
		for ; end < len(objects) && objects[end].GetKind() == objects[start].GetKind(); end++ {
			i := end
			batch.Go(func() error {
				defer func() {
					// The caller's own recovery does not reach this goroutine.
					if cause := recover(); cause != nil {
						errs[i] = fmt.Errorf("the work on %s crashed: %v", objects[i].ID(), cause)
					}
				}()
				errs[i] = work(objects[i])
				return nil
			})
		}
		_ = batch.Wait()
		// The first in order rather than in time, so that the same fault reads the same.
		for _, err := range errs[start:end] {
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *operation) applyAll(objects []Object, apply func(Object) (*unstructured.Unstructured, error)) error {
	return inBatches(objects, func(object Object) error {
		o.mu.Lock()
		_, done := o.applied[object.ID()]
		o.mu.Unlock()
		if done && isCRD(object.Unstructured) {
			return nil
		}
		live, err := apply(object)
		if err == nil && isCRD(live) {
			live, err = o.awaitEstablished(object)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", object.ID(), err)
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		o.applied[object.ID()] = Live{ID: object.ID(), Object: live}
		return nil
	})
}

func (o *operation) create(object Object) (*unstructured.Unstructured, error) {
	if isHook(object) {
		if err := o.makeWayForHook(object); err != nil {
			return nil, err
		}
	}
	return o.force(o.ctx, object.ID(), object.Unstructured)
}

func (o *operation) update(object Object) (*unstructured.Unstructured, error) {
	return o.converge(o.ctx, o.release, object, o.upgradeOptions(object), o.isAsApplied(object))
}

func (o *operation) upgradeOptions(object Object) drift.Options {
	return o.adoptionOptions(object, drift.Options{Ignore: o.settings.Ignore, Upgrade: true, Previous: o.previous[object.ID().versionless()].Unstructured})
}

// get returns nil for an object that does not exist.
func (c clients) get(ctx context.Context, id ObjectID) (*unstructured.Unstructured, error) {
	live, err := c.resource(id).Get(ctx, id.Name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

// force applies an object. A conflict is then a quota's or a lock's, and only the former is tried again.
func (c clients) force(ctx context.Context, id ObjectID, object *unstructured.Unstructured) (live *unstructured.Unstructured, err error) {
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: fieldManager, Force: ptr.To(true), FieldValidation: metav1.FieldValidationStrict}
	err = retry.OnError(func(err error) bool { return apierrors.IsConflict(err) && object.GetResourceVersion() == "" }, func() error {
		live, err = c.resource(id).Patch(ctx, id.Name, types.ApplyPatchType, body, options)
		return err
	})
	return live, err
}

// converge applies an object over the live one, leaving to others what is theirs. An unchanged one is applied only if it has drifted.
func (c clients) converge(ctx context.Context, release install.Release, object Object, options drift.Options, unchanged bool) (*unstructured.Unstructured, error) {
	for attempt := 0; ; attempt++ {
		live, err := c.get(ctx, object.ID())
		switch {
		case err != nil:
			return nil, err
		case live == nil:
			return c.force(ctx, object.ID(), object.Unstructured)
		case belongsToAnother(live, release):
			if adoptable, err := c.mayAdopt(ctx, release, live); err != nil {
				return nil, err
			} else if !adoptable {
				return nil, conflict(object.ID(), OfObject(live))
			}
		case unchanged && isInOrder(object, live, options):
			return live, nil
		}
		applied, err := c.applyOver(ctx, object, live, options, attempt < lockedAttempts)
		switch {
		case apierrors.IsConflict(err) && attempt < lockedAttempts:
		case apierrors.IsInvalid(err) && !options.RemoveAllAdditions && c.additionsAreTheCause(ctx, object, live, options):
			options.RemoveAllAdditions = true
		default:
			return applied, err
		}
	}
}

// additionsAreTheCause reports whether a refused apply is worth a second try without all that others added.
// If the object is invalid by itself it is not, and their fields must stay theirs.
func (c clients) additionsAreTheCause(ctx context.Context, object Object, live *unstructured.Unstructured, options drift.Options) bool {
	options.RemoveAllAdditions = true
	plan, err := drift.Compare(object.Unstructured, live, options)
	if err != nil || !plan.RemovesAdditions {
		return false
	}
	plan.Apply.SetResourceVersion(live.GetResourceVersion())
	_, err = c.resource(object.ID()).Update(ctx, plan.Apply, metav1.UpdateOptions{FieldManager: fieldManager, DryRun: []string{metav1.DryRunAll}})
	return err == nil || apierrors.IsConflict(err)
}

// applyOver locks the object if asked to, since a plan holds only for the version that it was made from.
func (c clients) applyOver(ctx context.Context, object Object, live *unstructured.Unstructured, options drift.Options, lock bool) (*unstructured.Unstructured, error) {
	plan, err := drift.Compare(object.Unstructured, live, options)
	if err != nil {
		return nil, err
	}
	if plan.ManagedFields != nil {
		patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: live.GetResourceVersion(), ManagedFields: plan.ManagedFields}})
		if err != nil {
			return nil, err
		}
		if live, err = c.resource(object.ID()).Patch(ctx, live.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
			return nil, err
		}
	}
	if lock {
		plan.Apply.SetResourceVersion(live.GetResourceVersion())
	}
	return c.force(ctx, object.ID(), plan.Apply)
}

// remove deletes an object, unless a policy keeps it or it is not the release's.
func (o *operation) remove(object Object) error {
	if o.keepsCRD(object) {
		return nil
	}
	if isNamespaceOf(o.release, object.Unstructured) {
		// It holds the release's records, and whatever others have put there.
		return nil
	}
	id := object.ID()
	objects := o.metadata.Resource(id.Resource).Namespace(id.Namespace)
	live, err := objects.Get(o.ctx, id.Name, metav1.GetOptions{})
	if err == nil && o.mayRemove(object, live) {
		err = objects.Delete(o.ctx, id.Name, metav1.DeleteOptions{
			PropagationPolicy: ptr.To(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(live.UID)),
		})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting %s: %w", id, err)
	}
	return nil
}

func (o *operation) keepsCRD(object Object) bool {
	return isCRD(object.Unstructured) && (o.keepCRDs || o.settings.CRDPolicy != install.CRDsDeleteTemplated)
}

func (o *operation) mayRemove(object Object, live metav1.Object) bool {
	if isHook(object) {
		// Helm does not mark its hooks.
		return !belongsToAnother(live, o.release)
	}
	// A record also names objects that a failed attempt never made, and that may be somebody else's by now.
	keep := strings.EqualFold(strings.TrimSpace(live.GetAnnotations()[kube.ResourcePolicyAnno]), kube.KeepPolicy)
	return !keep && OfObject(live) == o.release
}
