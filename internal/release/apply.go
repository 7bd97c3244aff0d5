package release

import (
	"context"
	"encoding/json"
	"fmt"

	"golang.org/x/sync/errgroup"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/retry"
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
