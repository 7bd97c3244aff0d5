// Package claim serves tenants on the onboarding cluster. It admits their claims, records them on
// the platform, and mirrors what they may know. Only a deletion that it has seen gives up a shoot.
package claim

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	Platform tenancy.Platform
	// Referenced reads the platform's Secrets.
	Referenced *referenced.Reader
	Services   []tenancy.Service
	Workers    int
}

// Setup adds the controllers to the onboarding manager.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) error {
	return errors.Join(
		index.SetupOnboarding(ctx, manager.GetLocalManager().GetCache()),
		setupShootClaims(manager, options), setupAccessClaims(manager, options), setupStrays(manager, options), setupCatalogs(manager, options),
	)
}

// class returns nil if there is none. It must not be changed.
func (o Options) class(ctx context.Context, name string) (*fleet.ShootClass, error) {
	class := &fleet.ShootClass{}
	if err := o.Platform.Client.Get(ctx, client.ObjectKey{Name: name}, class, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return class, nil
}

// refused turns a denial into its outcome, and hides any other error.
func refused(ctx context.Context, err error) reconciler.Outcome {
	if denial, denied := errors.AsType[tenancy.Denial](err); denied {
		return reconciler.Stalled(fleet.ReasonDenied, "%s", denial)
	}
	return tenancy.Hide(ctx, err)
}

// earlierDenial returns the verdict on this generation, if it was denied.
func earlierDenial(object reconciler.Object) (reconciler.Outcome, bool) {
	ready := reconciler.Current(object, common.ConditionReady)
	if ready == nil || ready.Reason != fleet.ReasonDenied {
		return reconciler.Outcome{}, false
	}
	return reconciler.Stalled(ready.Reason, "%s", ready.Message), true
}

// keepingDenial hides a passing fault from a denied claim, whose status is the only record of the verdict.
func keepingDenial(claim reconciler.Object, outcome reconciler.Outcome) reconciler.Outcome {
	if _, final := earlierDenial(claim); final && outcome.Reason == tenancy.ReasonPlatformError {
		return reconciler.Silent()
	}
	return outcome
}

// mirrored repeats a binding's outcome, which is in words for tenants.
func mirrored(binding *fleet.ShootBinding, otherwise reconciler.Outcome) reconciler.Outcome {
	switch ready := reconciler.Current(binding, common.ConditionReady); {
	case ready == nil:
		return otherwise
	case ready.Status == metav1.ConditionTrue:
		return reconciler.Done(ready.Reason, "%s", ready.Message)
	case meta.IsStatusConditionTrue(binding.Status.Conditions, common.ConditionStalled):
		return reconciler.Stalled(ready.Reason, "%s", ready.Message)
	default:
		return reconciler.Waiting(ready.Reason, "%s", ready.Message)
	}
}

// recordCreation keeps a restore from starting a ttl again.
func recordCreation(ctx context.Context, c client.Client, claim client.Object) error {
	return reconciler.Annotate(ctx, c, claim, fleet.AnnotationCreatedAt, reconciler.Stamp(reconciler.CreatedAt(claim)))
}
