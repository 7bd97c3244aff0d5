package delivery

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Order is an object as it should be in a shoot.
type Order struct {
	// Object has a name and a spec. If Credentials is nil, its secretRef stays as it is given.
	Object      extensions.Object
	Credentials map[string][]byte
}

func kindOf(object extensions.Object) string {
	switch object.(type) {
	case *extensions.BackupBucket:
		return extensions.KindBackupBucket
	case *extensions.BackupEntry:
		return extensions.KindBackupEntry
	}
	return extensions.KindExtension
}

// Find returns the shoot's object with the kind and name of an empty one, or nil.
func (s *Shoot) Find(ctx context.Context, named extensions.Object) (extensions.Object, error) {
	live := reconciler.Clone(named)
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(named), live); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

// Deliver makes the object that Find returned as ordered, or creates it if that was nil. It writes only what differs.
//
// Credentials go into a Secret that is named after them, before the object names it, and the old one goes once
// the controller has seen that. So the next call finishes a rotation that was cut off at any point.
func (s *Shoot) Deliver(ctx context.Context, order Order, live extensions.Object) (extensions.Object, error) {
	wanted := reconciler.Clone(order.Object)
	if order.Credentials != nil {
		name, err := s.copyCredentials(ctx, wanted, order.Credentials)
		if err != nil {
			return nil, fmt.Errorf("copying credentials to the shoot: %w", err)
		}
		wanted.Request().SecretRef = &common.Reference{Name: name}
	}

	var err error
	if live == nil {
		if live, err = wanted, s.client.Create(ctx, wanted); apierrors.IsNotFound(err) {
			s.lostCRD()
			err = errCRDGone
		}
	} else if updated := withSpec(live, wanted); !equality.Semantic.DeepEqual(live, updated) {
		live, err = updated, s.client.Update(ctx, updated)
	}
	if err != nil {
		return nil, fmt.Errorf("writing %s %s to the shoot: %w", kindOf(wanted), wanted.GetName(), err)
	}
	return live, s.tidyCredentials(ctx, live)
}

func withSpec(live, wanted extensions.Object) extensions.Object {
	live = reconciler.Clone(live)
	switch wanted := wanted.(type) {
	case *extensions.Extension:
		live.(*extensions.Extension).Spec = wanted.Spec
	case *extensions.BackupBucket:
		live.(*extensions.BackupBucket).Spec = wanted.Spec
	case *extensions.BackupEntry:
		live.(*extensions.BackupEntry).Spec = wanted.Spec
	}
	return live
}

// Withdraw deletes the object that Find returned for named. It is done when that was nil,
// and the copies of its credentials are gone; until then it says what the controller reports.
func (s *Shoot) Withdraw(ctx context.Context, named, live extensions.Object) reconciler.Outcome {
	if live == nil {
		s.generated.Delete(Change{Kind: kindOf(named), Name: named.GetName()})
		if err := s.removeCredentials(ctx, named); err != nil {
			return reconciler.Failed("ShootError", err)
		}
		return reconciler.Proceed()
	}
	if live.GetDeletionTimestamp().IsZero() {
		// The version makes sure that the controller acts on the policy that was read.
		seen := client.Preconditions{ResourceVersion: new(live.GetResourceVersion())}
		if err := s.client.Delete(ctx, live, seen); client.IgnoreNotFound(err) != nil {
			return reconciler.Failed("ShootError", err)
		}
	} else if reported := s.report(ctx, live); !reported.IsDone() && reported.Reason != reasonNoReport {
		reported.Message = fmt.Sprintf("%s %s is being deleted from the shoot: %s", kindOf(live), live.GetName(), reported.Message)
		return reported
	}
	return reconciler.Waiting("Deleting", "waiting for the shoot's controller to finalize %s %s", kindOf(live), live.GetName())
}

// PairOf returns the pair that an object belongs to.
func PairOf(object extensions.Object) install.Pair {
	return install.Pair{Kind: kindOf(object), Type: object.Request().Type}
}
