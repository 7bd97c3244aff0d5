package reconciler

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Clone returns a deep copy with the type of its argument.
func Clone[T client.Object](object T) T {
	clone, _ := object.DeepCopyObject().(T)
	return clone
}

// Patch writes what edit changes in an object, if anything. It fails with a conflict if the object has changed since it was read.
func Patch(ctx context.Context, c client.Client, object client.Object, edit func()) error {
	before := Clone(object)
	if edit(); equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Annotate records an annotation at once, for intent that must be stored before the next step.
func Annotate(ctx context.Context, c client.Client, object client.Object, key, value string) error {
	return AnnotateAll(ctx, c, object, map[string]string{key: value})
}

// AnnotateAll is Annotate for several annotations, in one write.
func AnnotateAll(ctx context.Context, c client.Client, object client.Object, wanted map[string]string) error {
	annotations := labels.Merge(object.GetAnnotations(), wanted)
	if maps.Equal(annotations, object.GetAnnotations()) {
		return nil
	}
	return patchMetadata(ctx, c, object, func(edited client.Object) { edited.SetAnnotations(annotations) })
}

// patchMetadata works on a copy, since the response would overwrite status that is not written yet.
func patchMetadata(ctx context.Context, c client.Client, object client.Object, edit func(client.Object)) error {
	edited := Clone(object)
	edit(edited)
	if err := c.Patch(ctx, edited, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	copyMetadata(object, edited)
	return nil
}

// PatchStatus writes what differs between two states of an object's status, if
// anything does. It fails with a conflict if the object has changed meanwhile.
func PatchStatus(ctx context.Context, c client.Client, before, after client.Object) error {
	copyMetadata(before, after)
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	return c.Status().Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func copyMetadata(to, from metav1.Object) {
	to.SetResourceVersion(from.GetResourceVersion())
	to.SetAnnotations(from.GetAnnotations())
	to.SetFinalizers(from.GetFinalizers())
}
