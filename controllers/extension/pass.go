package extension

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/requeue"
)

// pass is one reconcile of one shoot's extensions.
type pass struct {
	*controller
	target        pershoot.Target
	installations []install.ControllerInstallation
	// shoot is nil if it is not needed, or awaited says what keeps it.
	shoot   *delivery.Shoot
	awaited reconciler.Outcome
}

// run works on each extension, so that none holds up another, and sets the Shoot's status.
func (p *pass) run(ctx context.Context) requeue.Pace {
	shoot := p.target.Shoot
	pace := p.awaited.Pace()
	if p.awaited.IsSilent() {
		return pace
	}
	var statuses []fleet.ExtensionStatus
	summary := reconciler.Done("Ready", "every extension is ready")
	for _, extensionType := range typesOf(shoot, p.installations) {
		status := fleet.ExtensionStatus{Type: extensionType}
		if i := slices.IndexFunc(shoot.Status.Extensions, func(last fleet.ExtensionStatus) bool { return last.Type == extensionType }); i >= 0 {
			status = *shoot.Status.Extensions[i].DeepCopy()
		}
		outcome, present := p.work(ctx, &status)
		if next := outcome.Pace(); next.First < pace.First {
			pace = next
		}
		if outcome.IsSilent() {
			// A write conflict: the next pass comes at once, and reports on all.
			return requeue.Failing
		}
		if !present {
			continue
		}
		status.Ready, status.Reason, status.Message = outcome.IsDone(), outcome.Reason, reconciler.Shorten(outcome.Message)
		statuses = append(statuses, status)
		if summary.IsDone() && !outcome.IsDone() {
			summary = outcome
			summary.Message = fmt.Sprintf("extension %s: %s", extensionType, outcome.Message)
		}
	}
	if shoot.Status.Extensions = statuses; len(statuses) == 0 {
		meta.RemoveStatusCondition(&shoot.Status.Conditions, fleet.ConditionExtensionsReady)
	} else {
		reconciler.Report(shoot, fleet.ConditionExtensionsReady, summary)
	}
	return pace
}

// work takes one extension's step, and reports whether it belongs in status.
func (p *pass) work(ctx context.Context, status *fleet.ExtensionStatus) (_ reconciler.Outcome, present bool) {
	next := stepFor(status.Type, p.target.Shoot, p.installations)
	named := &extensions.Extension{ObjectMeta: metav1.ObjectMeta{Name: status.Type}}
	unserved := reconciler.Waiting("NoController", "no controller is installed for it; see the condition %s", fleet.ConditionDemandServed)
	switch {
	case next == leave:
		return p.forget(ctx, named, status)
	case next == await:
		return reconciler.Waiting("WaitingForDemand", "the Shoot no longer names it; it stays until its installation follows, which a paused registration prevents"), true
	case !p.awaited.IsDone():
		return p.awaited, next != withdraw || status.Reason != ""
	case p.shoot == nil:
		return unserved, true
	}
	live, err := p.shoot.Find(ctx, named)
	switch {
	case err != nil:
		return reconciler.Failed("ShootError", err), true
	case next == withdraw:
		return p.withdraw(ctx, named, live, status)
	case live == nil && next == update:
		return unserved, true
	}

	order, outcome := p.order(ctx, status.Type)
	if !outcome.IsDone() {
		return outcome, true
	}
	if live, err = p.shoot.Deliver(ctx, order, live); err != nil {
		return reconciler.Failed("ShootError", err), true
	}
	if !live.GetDeletionTimestamp().IsZero() {
		// Its removal finishes first, and then it is made again.
		return p.shoot.Withdraw(ctx, named, live), true
	}
	shoot := p.target.Shoot
	return p.shoot.Collect(ctx, live, &status.ProviderResult, metav1.OwnerReference{APIVersion: fleet.GroupVersion.String(), Kind: "Shoot", Name: shoot.Name, UID: shoot.UID}), true
}

func (p *pass) order(ctx context.Context, extensionType string) (delivery.Order, reconciler.Outcome) {
	object := &extensions.Extension{ObjectMeta: metav1.ObjectMeta{Name: extensionType}}
	object.Spec.Type = extensionType
	var ref *common.Reference
	if entry := specOf(extensionType, p.target.Shoot); entry != nil {
		object.Spec.ProviderConfig, ref = entry.ProviderConfig, entry.CredentialsRef
	}
	credentials, outcome := p.Courier.Credentials(ctx, p.target.Key.Namespace, ref, fmt.Sprintf("spec.extensions[%s].credentialsRef", extensionType))
	return delivery.Order{Object: object, Credentials: credentials}, outcome
}

func (p *pass) withdraw(ctx context.Context, named, live extensions.Object, status *fleet.ExtensionStatus) (_ reconciler.Outcome, present bool) {
	if entry := specOf(status.Type, p.target.Shoot); live != nil && entry != nil && entry.CredentialsRef != nil {
		// The controller may need rotated credentials to clean up. Its configuration stays as it was.
		if order, outcome := p.order(ctx, status.Type); outcome.IsDone() {
			var err error
			if live, err = p.shoot.Deliver(ctx, delivery.Order{Object: live, Credentials: order.Credentials}, live); err != nil {
				return reconciler.Failed("ShootError", err), true
			}
		}
	}
	if outcome := p.shoot.Withdraw(ctx, named, live); !outcome.IsDone() {
		return outcome, true
	}
	return p.forget(ctx, named, status)
}

func (p *pass) forget(ctx context.Context, named extensions.Object, status *fleet.ExtensionStatus) (_ reconciler.Outcome, present bool) {
	if err := p.Courier.DropGenerated(ctx, p.target.Key, named, &status.ProviderResult); err != nil {
		return reconciler.Failed("PlatformError", err), true
	}
	return reconciler.Proceed(), false
}
