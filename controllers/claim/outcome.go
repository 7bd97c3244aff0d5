package claim

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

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
