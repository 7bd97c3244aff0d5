// Package pershoot holds what controllers share whose objects live on the
// platform and whose work is done in a shoot.
package pershoot

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Target is the shoot that an object refers to, as far as it can be had.
type Target struct {
	Key types.NamespacedName
	// Shoot is nil if there is none.
	Shoot *fleet.Shoot
	// Connection is nil if the shoot cannot be used now.
	Connection *registry.Connection
}

// Find looks a shoot up, without waiting for it.
func Find(ctx context.Context, platform client.Reader, shoots *registry.Registry, key types.NamespacedName) (Target, error) {
	shoot := &fleet.Shoot{}
	if err := platform.Get(ctx, key, shoot); apierrors.IsNotFound(err) {
		return Target{Key: key}, nil
	} else if err != nil {
		return Target{}, err
	}
	// The only error is that there is no connection.
	connection, _ := shoots.Connection(key)
	return Target{Key: key, Shoot: shoot, Connection: connection}, nil
}

// Terminating reports whether the Shoot is being deleted.
func (t Target) Terminating() bool { return t.Shoot != nil && !t.Shoot.DeletionTimestamp.IsZero() }

// Leaving reports whether a Shoot is being deleted, or is about to be. The deletion of
// a namespace takes its objects in no set order, and must not read as a wish to uninstall.
func Leaving(ctx context.Context, live client.Reader, shoot *fleet.Shoot) (bool, error) {
	if !shoot.DeletionTimestamp.IsZero() {
		return true, nil
	}
	namespace := &corev1.Namespace{}
	err := live.Get(ctx, types.NamespacedName{Name: shoot.Namespace}, namespace)
	return !namespace.DeletionTimestamp.IsZero(), err
}

// GivenUp reports whether nothing is to be undone in the shoot: it is not registered, is abandoned, or leaves while read-only.
func (t Target) GivenUp() bool {
	return t.Shoot == nil || common.HasFlag(t.Shoot, fleet.AnnotationAbandon) || t.Terminating() && t.Shoot.IsReadOnly()
}

// IsGivenUp is GivenUp for a Shoot that is yet to be looked up. One that cannot be read is not.
func IsGivenUp(ctx context.Context, platform client.Reader, shoots *registry.Registry, key types.NamespacedName) bool {
	target, err := Find(ctx, platform, shoots, key)
	return err == nil && target.GivenUp()
}

// IsReadOnly reports whether there is a Shoot, and the hub may not write there.
func (t Target) IsReadOnly() bool { return t.Shoot != nil && t.Shoot.IsReadOnly() }

// ReasonReadOnly is that of work which would write to a read-only shoot.
const ReasonReadOnly = "ShootReadOnly"

// Unavailable says why there is no connection.
func (t Target) Unavailable() reconciler.Outcome {
	if t.Shoot == nil {
		return reconciler.Waiting("ShootNotFound", "there is no Shoot %s; register it with `trellis register`", t.Key)
	}
	ready := reconciler.Current(t.Shoot, common.ConditionReady)
	if ready == nil || reconciler.IsTrue(t.Shoot, common.ConditionReady) {
		// The hub has just started, or the Shoot is about to say what is wrong.
		return reconciler.Silent()
	}
	return reconciler.Waiting("ShootNotReady", "Shoot %s is not ready (%s); see its status", t.Key, ready.Reason)
}

// Paused is for an object whose Shoot is paused. It keeps the last report if there is one, as a pause of the object itself does.
func (t Target) Paused(object reconciler.Object) reconciler.Outcome {
	if reconciler.Current(object, common.ConditionReady) != nil {
		return reconciler.Silent()
	}
	return reconciler.Waiting("ShootPaused", "Shoot %s: %s", t.Key, reconciler.Paused().Message)
}

// BlocksDeletion is Unavailable for a finalizer, which also names the way out.
func (t Target) BlocksDeletion() reconciler.Outcome {
	outcome := t.Unavailable()
	outcome.Message += ". If the cluster is gone for good, annotate the Shoot with " + fleet.AnnotationAbandon + "=true"
	return outcome
}
