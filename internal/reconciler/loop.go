// Package reconciler is the skeleton that all controllers share: finalizer,
// pause, conditions, one status patch on exit, events and requeueing.
package reconciler

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/requeue"
	"github.com/trellis-hub/trellis/internal/retry"
)

const (
	staleCacheWait = 25 * time.Millisecond
	// Most work is done sooner than this, and then costs one status write rather than several.
	quietStart  = time.Second
	passTimeout = 5 * time.Minute
)

// Object is a kind with the common status.
type Object interface {
	client.Object
	CommonStatus() *common.Status
}

// Handler holds what is particular to a kind. Its methods may change the
// object's status, which the loop then writes.
type Handler[T Object] interface {
	// Reconcile works toward the spec.
	Reconcile(ctx context.Context, object T) Outcome
	// Finalize undoes that work for a deleted object.
	Finalize(ctx context.Context, object T) Outcome
}

// A Handler that keeps state in memory implements forgetter to drop it.
type forgetter interface {
	Forget(key types.NamespacedName)
}

// A Handler implements pauseHandler if some of its work must go on during a
// pause. It is then called as usual, and stops the rest itself.
type pauseHandler interface {
	HandlesPause()
}

// A Handler implements abandoner if there may be nothing left to undo for a deleted object. A pause then does not hold it.
type abandoner[T Object] interface {
	GivenUp(ctx context.Context, object T) bool
}

// A Handler implements pauser if something beside the annotation can pause its objects. While that is not known, no work is done.
type pauser[T Object] interface {
	PausedBy(ctx context.Context, object T) (cause string, known bool)
}

// A Handler implements numerous if its objects are so many that an event for each plain success would load the platform.
type numerous interface {
	AreNumerous()
}

// Gate decides whether an object may be worked on now. If not, the gate sees
// to it that the object is woken later. If so, the pass runs under the returned
// context, which the gate may end, and leave is called after it.
type Gate[T Object] func(ctx context.Context, object T) (pass context.Context, leave func(), admitted bool)

// loop runs a Handler.
type loop[T Object] struct {
	controller *Controller
	empty      T
	handler    Handler[T]
	gate       Gate[T]
	schedule   requeue.Schedule
	writes     ownWrites
}

// For makes a controller reconcile the kind of empty with a handler. The gate may be nil.
func For[T Object](c *Controller, empty T, handler Handler[T], gate Gate[T]) {
	l := &loop[T]{controller: c, empty: empty, handler: handler, gate: gate}
	c.Watch(empty, Itself, IntentChanged)
	c.Handle(l.pass)
}

func (l *loop[T]) pass(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	object := Clone(l.empty)
	if err := l.controller.Client.Get(ctx, key, object); err != nil {
		if apierrors.IsNotFound(err) {
			l.forget(key)
		}
		return 0, client.IgnoreNotFound(err)
	}
	if l.writes.missingFrom(object) {
		return staleCacheWait, nil
	}
	if l.gate != nil {
		gated, leave, admitted := l.gate(ctx, object)
		if !admitted {
			return 0, nil
		}
		defer leave()
		ctx = gated
	}
	defer l.writes.note(object, object.GetResourceVersion())

	wait, err := l.work(ctx, key, object)
	if ctx.Err() != nil {
		// The object comes back to the gate, which decides when it goes on.
		return staleCacheWait, nil
	}
	return wait, client.IgnoreNotFound(err)
}

func (l *loop[T]) work(ctx context.Context, key types.NamespacedName, object T) (time.Duration, error) {
	deleted := !object.GetDeletionTimestamp().IsZero()
	if !controllerutil.ContainsFinalizer(object, common.Finalizer) {
		if deleted {
			return 0, nil
		}
		if err := l.editFinalizers(ctx, object, controllerutil.AddFinalizer); err != nil {
			return 0, err
		}
	}

	before := Clone(object)
	cause, known := l.pauseOf(ctx, object)
	if !known {
		return l.nextPass(key, object, Silent()), nil
	}
	if cause != "" || isNotedPaused(object) {
		stop := l.reportPause(object, cause)
		if err := PatchStatus(ctx, l.controller.Client, before, object); err != nil || stop {
			return 0, err
		}
		before = Clone(object)
	}
	outcome := l.handle(ctx, object, deleted)
	switch {
	case ctx.Err() != nil:
		// What failed because the hub is stopping, or has lost the shoot, says nothing about the object.
		return 0, ctx.Err()
	case deleted && outcome.IsDone() && !outcome.holds:
		return 0, l.release(ctx, object)
	case outcome.IsSilent():
		return l.nextPass(key, object, outcome), nil
	case outcome.state == waiting && Current(before, common.ConditionReady) == nil:
		wait := l.nextPass(key, object, outcome)
		if quiet := quietStart - l.schedule.Age(key); quiet > 0 {
			return min(wait, quiet), nil
		}
	}
	summarize(object, outcome)
	if err := PatchStatus(ctx, l.controller.Client, before, object); err != nil {
		return 0, err
	}
	l.announce(ctx, before, object, outcome)
	return l.nextPass(key, object, outcome), nil
}

func (l *loop[T]) handle(ctx context.Context, object T, deleted bool) Outcome {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	if deleted {
		return l.handler.Finalize(ctx, object)
	}
	return l.handler.Reconcile(ctx, object)
}

func (l *loop[T]) givenUp(ctx context.Context, object T) bool {
	handler, ok := l.handler.(abandoner[T])
	return ok && !object.GetDeletionTimestamp().IsZero() && handler.GivenUp(ctx, object)
}

// pauseOf says what pauses an object, and is empty if nothing does.
func (l *loop[T]) pauseOf(ctx context.Context, object T) (cause string, known bool) {
	if IsPaused(object) {
		cause = Paused().Message
	} else if handler, ok := l.handler.(pauser[T]); ok {
		if cause, known = handler.PausedBy(ctx, object); !known {
			return "", false
		}
	}
	if cause != "" && l.givenUp(ctx, object) {
		return "", true
	}
	return cause, true
}

// reportPause keeps the Paused condition, and reports whether work must stop.
func (l *loop[T]) reportPause(object T, cause string) bool {
	if cause == "" {
		meta.RemoveStatusCondition(&object.CommonStatus().Conditions, common.ConditionPaused)
		return false
	}
	SetCondition(object, common.ConditionPaused, metav1.ConditionTrue, Paused().Reason, cause)
	if _, handles := l.handler.(pauseHandler); handles {
		return false
	}
	if Current(object, common.ConditionReady) == nil {
		summarize(object, Waiting(Paused().Reason, "%s", cause))
	}
	return true
}

func isNotedPaused(object Object) bool {
	return meta.FindStatusCondition(object.CommonStatus().Conditions, common.ConditionPaused) != nil
}

func (l *loop[T]) editFinalizers(ctx context.Context, object T, edit func(client.Object, string) bool) error {
	return patchMetadata(ctx, l.controller.Client, object, func(edited client.Object) { edit(edited, common.Finalizer) })
}

// release removes the finalizer, past writes that leave the intent as it was.
// Another pass would find its own work undone, and could take that for a fault.
func (l *loop[T]) release(ctx context.Context, object T) error {
	current := object
	err := retry.OnConflict(func() error {
		conflict := l.editFinalizers(ctx, current, controllerutil.RemoveFinalizer)
		if !apierrors.IsConflict(conflict) {
			return conflict
		}
		latest := Clone(l.empty)
		if err := l.controller.Live.Get(ctx, client.ObjectKeyFromObject(object), latest); err != nil {
			return err
		}
		if !intentDiffers(object, latest) {
			current = latest
		}
		return conflict
	})
	if err == nil {
		l.writes.noteRelease(object)
	}
	return err
}

func (l *loop[T]) nextPass(key types.NamespacedName, object T, outcome Outcome) time.Duration {
	pace := outcome.Pace()
	if l.gate != nil && outcome.IsDone() {
		pace = requeue.Resting
	}
	return outcome.Within(l.schedule.Next(key, object.GetGeneration(), pace)).within
}

func (l *loop[T]) forget(key types.NamespacedName) {
	l.schedule.Forget(key)
	l.writes.forget(key)
	if handler, ok := l.handler.(forgetter); ok {
		handler.Forget(key)
	}
}

// announce logs and records a change of Ready. Waiting is quiet.
func (l *loop[T]) announce(ctx context.Context, before, after Object, outcome Outcome) {
	was, is := Current(before, common.ConditionReady), Current(after, common.ConditionReady)
	if outcome.state == waiting || is == nil || was != nil && was.Status == is.Status && was.Reason == is.Reason {
		return
	}
	eventType := corev1.EventTypeNormal
	if outcome.IsDone() {
		log.FromContext(ctx).Info("Ready", "reason", is.Reason, "message", is.Message)
	} else {
		eventType = corev1.EventTypeWarning
		log.FromContext(ctx).Error(errors.New(is.Message), "Not ready", "reason", is.Reason)
	}
	if _, many := l.handler.(numerous); !many || was != nil || !outcome.IsDone() {
		l.controller.Events.Eventf(after, nil, eventType, is.Reason, "Reconcile", "%s", is.Message)
	}
}
