package crossplane

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// collectGarbage cascades deletions from packages to revisions, definitions and
// CRDs. Kubernetes would too, but takes up to 30 s to notice a new kind.
func (s *simulator) collectGarbage(ctx context.Context, inventories []inventory) error {
	alive := sets.New[types.UID]()
	var errs []error
	for _, inv := range inventories {
		for _, p := range inv.packages {
			if keepsDependents(p) {
				alive.Insert(p.UID)
			}
		}
		for _, r := range inv.revisions {
			if owner := metav1.GetControllerOf(r); owner != nil && !alive.Has(owner.UID) {
				errs = append(errs, remove(ctx, s, inv.kind.revisions(), r))
			}
			if keepsDependents(r) {
				alive.Insert(r.UID)
			}
		}
	}
	for _, k := range s.running.contentKinds() {
		if err := s.collectContents(ctx, k, alive); err != nil {
			return errors.Join(append(errs, err)...)
		}
	}
	// A revision does not wait for its CRDs to go, so finalizers on resources strand those.
	for _, inv := range inventories {
		for _, r := range inv.revisions {
			if index := slices.Index(r.Finalizers, revisionFinalizer); index >= 0 && terminating(r) && !workloads.IsHeld(r) {
				r.Finalizers = slices.Delete(r.Finalizers, index, index+1)
				errs = append(errs, client.IgnoreNotFound(patch(ctx, s, inv.kind.revisions(), &r.ObjectMeta, nil)))
			}
		}
	}
	return errors.Join(errs...)
}

func keepsDependents(obj metav1.Object) bool {
	return !terminating(obj) || workloads.IsHeld(obj) || slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// collectContents deletes the objects of one kind that have lost all their
// owners, and adds the others to alive.
func (s *simulator) collectContents(ctx context.Context, k kind, alive sets.Set[types.UID]) error {
	objects, err := s.metadata.Resource(k.resource()).List(ctx, metav1.ListOptions{LabelSelector: contentLabel})
	if err != nil {
		return err
	}
	for _, obj := range objects.Items {
		owners := slices.DeleteFunc(slices.Clone(obj.OwnerReferences), func(o metav1.OwnerReference) bool { return !alive.Has(o.UID) })
		switch {
		case len(owners) == len(obj.OwnerReferences):
			alive.Insert(obj.UID)
		case len(owners) == 0:
			err = remove(ctx, s, k, &obj)
		default:
			alive.Insert(obj.UID)
			obj.OwnerReferences = owners
			err = patch(ctx, s, k, &obj.ObjectMeta, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
