package audit

import (
	"context"
	"encoding/json"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// store writes the ledger to an object, whatever has become of it since, but to no successor.
func (r *recorder) store(ctx context.Context, object client.Object, ledger audit.Ledger) error {
	annotations := map[string]*string{common.AnnotationAudit: new(ledger.Mark())}
	if audit.Restored(object) {
		// These must go with the old mark, which is all that shows them to be unchecked.
		for _, key := range audit.SpentSignatures(object) {
			annotations[key] = nil
		}
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": object.GetUID(), "annotations": annotations}})
	if err != nil {
		return err
	}
	// A successor's UID makes the patch invalid. Any other such fault shows again in tidy.
	if err = r.Client.Patch(ctx, reconciler.Clone(object), client.RawPatch(types.MergePatchType, patch)); apierrors.IsInvalid(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// tidy puts back a lost mark, and removes spent signatures. It conflicts if the object has changed since, so none goes unread.
func (r *recorder) tidy(ctx context.Context, object client.Object, ledger audit.Ledger) error {
	annotations := labels.Merge(object.GetAnnotations(), labels.Set{common.AnnotationAudit: ledger.Mark()})
	for _, key := range audit.SpentSignatures(object) {
		delete(annotations, key)
	}
	if maps.Equal(annotations, object.GetAnnotations()) {
		return nil
	}
	tidied := reconciler.Clone(object)
	tidied.SetAnnotations(annotations)
	return r.Client.Patch(ctx, tidied, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
}
