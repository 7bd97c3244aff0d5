package reconciler

import (
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/trellis-hub/trellis/api/common"
)

// IntentChanged passes creation, deletion, and changes of spec, labels or annotations.
var IntentChanged = Changed(intentDiffers)

func intentDiffers(before, after client.Object) bool {
	return before.GetGeneration() != after.GetGeneration() ||
		before.GetUID() != after.GetUID() ||
		!maps.Equal(before.GetLabels(), after.GetLabels()) ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

// ReadyChanged passes creation, deletion, and changes of the Ready condition.
var ReadyChanged = Changed(func(before, after Object) bool {
	was, is := Current(before, common.ConditionReady), Current(after, common.ConditionReady)
	if was == nil || is == nil {
		return was != is
	}
	return was.Status != is.Status || was.Reason != is.Reason || was.Message != is.Message
})

// IntentOrReadyChanged passes what either of the two passes.
var IntentOrReadyChanged = predicate.Or(IntentChanged, ReadyChanged)

// CreatedOrDeleted passes no update.
var CreatedOrDeleted = Changed(func(_, _ client.Object) bool { return false })

// Changed passes creation, deletion, and the updates that differ reports.
func Changed[T client.Object](differ func(before, after T) bool) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, isKind := e.ObjectOld.(T)
		after, _ := e.ObjectNew.(T)
		return !isKind || differ(before, after)
	}}
}

// Deleted passes only the disappearance of an object.
var Deleted = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	UpdateFunc: func(event.UpdateEvent) bool { return false },
}
