package main

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

const (
	ourType   = "s3"
	finalizer = "s3.extensions.trellis.dev/finalizer"
	// recheck finds what no watch shows, such as a revoked key.
	recheck     = 10 * time.Minute
	passTimeout = 5 * time.Minute
)

// errInvalid marks a fault that only a change of the spec can mend.
var errInvalid = errors.New("invalid configuration")

// actuator is what differs between the kinds. Both methods may be repeated.
type actuator[T extensions.Object] interface {
	// ensure makes what the object asks for, and may fill in its result.
	ensure(ctx context.Context, object T) error
	// finalize carries out the deletion policy.
	finalize(ctx context.Context, object T) error
}

// controller keeps the contract with the hub, which is the same for every kind.
type controller[T extensions.Object] struct {
	client   client.Client
	empty    T
	actuator actuator[T]
}

func register[T extensions.Object](manager ctrl.Manager, c client.Client, empty T, a actuator[T]) error {
	// New credentials and a deletion both raise the generation.
	return ctrl.NewControllerManagedBy(manager).For(empty).WithEventFilter(predicate.GenerationChangedPredicate{}).
		Complete(controller[T]{client: c, empty: empty, actuator: a})
}

func (c controller[T]) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object, _ := c.empty.DeepCopyObject().(T)
	if err := c.client.Get(ctx, request.NamespacedName, object); err != nil || object.Request().Type != ourType {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	deleted := !object.GetDeletionTimestamp().IsZero()
	if !controllerutil.ContainsFinalizer(object, finalizer) {
		if deleted {
			return ctrl.Result{}, nil
		}
		// The finalizer comes before anything is made.
		controllerutil.AddFinalizer(object, finalizer)
		if err := c.client.Update(ctx, object); err != nil {
			return ctrl.Result{}, err
		}
	}

	before := object.Result().DeepCopy()
	failure := c.act(ctx, object, deleted)
	if deleted && failure == nil {
		controllerutil.RemoveFinalizer(object, finalizer)
		return ctrl.Result{}, client.IgnoreNotFound(c.client.Update(ctx, object))
	}
	if report(object, failure); !equality.Semantic.DeepEqual(before, object.Result()) {
		if err := c.client.Status().Update(ctx, object); err != nil {
			return ctrl.Result{}, err
		}
	}
	if failure != nil && !errors.Is(failure, errInvalid) {
		return ctrl.Result{}, failure
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

func (c controller[T]) act(ctx context.Context, object T, deleted bool) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	if deleted {
		return c.actuator.finalize(ctx, object)
	}
	return c.actuator.ensure(ctx, object)
}

// report sets the conditions. The hub believes only those of the current generation.
func report(object extensions.Object, failure error) {
	reason, message, invalid := "Available", "the bucket is available", errors.Is(failure, errInvalid)
	switch {
	case invalid:
		reason, message = "InvalidConfiguration", failure.Error()
	case failure != nil:
		reason, message = "StorageError", failure.Error()
	}
	set := func(conditionType string, holds bool) {
		condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, Message: message, ObservedGeneration: object.GetGeneration()}
		if holds {
			condition.Status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&object.Result().Conditions, condition)
	}
	object.Result().ObservedGeneration = object.GetGeneration()
	set(common.ConditionReady, failure == nil)
	set(common.ConditionStalled, invalid)
	set(common.ConditionReconciling, failure != nil && !invalid)
}
