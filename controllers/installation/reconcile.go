package installation

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// pass is one reconcile of one installation.
type pass struct {
	*handler
	installation *install.ControllerInstallation
	target       pershoot.Target
	slot         *slot
	// revision is nil if none is assigned, or it is missing.
	revision *install.DeploymentRevision
	// resolved is nil unless the values could be completed.
	resolved *inputs.Resolved

	// These are set by look and readStored.
	looked  bool
	lookErr error
	stored  *release.Stored
}

const reasonReadOnly = "ReadOnly"

func (h *handler) begin(ctx context.Context, installation *install.ControllerInstallation) (*pass, error) {
	target, err := pershoot.Find(ctx, h.Client, h.Registry, shootOf(installation))
	if err != nil {
		return nil, err
	}
	p := &pass{handler: h, installation: installation, target: target}
	if ref := installation.Spec.RevisionRef; ref != nil {
		if p.revision, err = lookup.Find[install.DeploymentRevision](ctx, h.Client, types.NamespacedName{Name: ref.Name}, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (h *handler) Reconcile(ctx context.Context, installation *install.ControllerInstallation) reconciler.Outcome {
	p, err := h.begin(ctx, installation)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	outcome := p.unlessBrief(p.reconcile(ctx))
	if p.target.Shoot != nil && !p.looked {
		p.noteHold(ctx)
	}
	return outcome.AndRetry(p.held())
}

func (p *pass) reconcile(ctx context.Context) reconciler.Outcome {
	installation := p.installation
	switch {
	case p.target.Shoot == nil:
		return p.outOfSight(p.target.Unavailable())
	case p.target.Terminating() && (p.target.Shoot.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall || !demand.ServesObjects(installation)):
		// Only a controller that has objects to finalize is still looked after.
		return reconciler.Silent()
	case reconciler.IsPaused(p.target.Shoot):
		return p.target.Paused(installation)
	case p.target.Shoot.IsReadOnly():
		p.Forget(client.ObjectKeyFromObject(installation))
		return p.outOfSight(reconciler.Waiting(reasonReadOnly, "Shoot %s is read-only; register it again without --read-only to install there", p.target.Key))
	}

	valid := p.resolve(ctx)
	reconciler.Report(installation, install.ConditionValid, valid)
	if p.target.Connection == nil {
		p.Forget(client.ObjectKeyFromObject(installation))
		return p.outOfSight(p.target.Unavailable())
	}
	if p.revision == nil {
		// Without its rights and ignore rules, not even repair is safe.
		return p.outOfSight(valid)
	}
	shoot, awaited := p.openView(ctx)
	if awaited.IsDone() {
		awaited = p.openSlot(ctx, shoot)
	}
	if !awaited.IsDone() {
		p.outOfSight(awaited)
	}
	if shoot == nil {
		return awaited
	}
	required := p.checkRequired(ctx, shoot)
	if !awaited.IsDone() {
		return awaited.AndRetry(required)
	}
	installed, healthy := p.converge(ctx, valid)
	if installed.IsSilent() {
		return installed.AndRetry(required)
	}
	return p.summarize(valid, installed, healthy).AndRetry(required)
}

// resolve completes the values for this shoot.
func (p *pass) resolve(ctx context.Context) reconciler.Outcome {
	spec := p.installation.Spec
	switch {
	case spec.RevisionRef == nil:
		return reconciler.Waiting("WaitingForRollout", "%s %s has not given this shoot a revision yet", spec.Source.Kind, spec.Source.Name)
	case p.revision == nil:
		return reconciler.Waiting("RevisionNotFound", "there is no DeploymentRevision %s; the release is left as it is", spec.RevisionRef.Name)
	}
	p.installation.Status.Wanted = new(p.chart())
	resolved, err := p.Inputs.Resolve(ctx, p.revision, p.target.Shoot, spec.ExtensionType)
	if _, invalid := errors.AsType[inputs.InvalidError](err); invalid {
		return reconciler.Stalled(install.ReasonMissingInput, "the values cannot be completed for Shoot %s: %v", p.target.Key, err)
	} else if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	p.resolved = resolved
	return reconciler.Done("Valid", "the values are complete")
}

// secrets are to be masked. The running release holds its own, whatever the new values are.
func (p *pass) secrets() inputs.Secrets {
	if p.resolved == nil {
		return p.slot.secrets
	}
	return slices.Concat(p.slot.secrets, p.resolved.Secrets)
}

// chart is the one that the rollout has assigned.
func (p *pass) chart() install.Chart {
	return p.revision.Spec.Helm.ChartWith(p.installation.Spec.ChartDigest)
}

// inputsAreAssigned reports whether the live inputs are those that the rollout has passed on.
func (p *pass) inputsAreAssigned() bool {
	spec := p.installation.Spec
	return p.resolved != nil && p.resolved.Digest == spec.InputsDigest && p.resolved.ChartDigest == spec.ChartDigest
}

// goal is the digest that the release's record should carry.
func (p *pass) goal() string {
	return release.ContentDigest(p.chart().Digest, p.installation.Spec.InputsDigest)
}

func (p *pass) releaseSlot() release.Slot {
	slot := release.SlotOf(p.installation)
	if move := p.installation.Spec.Move; move != nil {
		slot.KeepCRDs = move.Rollback
	}
	if p.revision != nil {
		slot.Settings, slot.Adopt = p.revision.Spec.Helm.HelmSettings, p.revision.Spec.Adopt
	}
	return slot
}

// outOfSight reports that nothing is known of the release, and why.
func (p *pass) outOfSight(why reconciler.Outcome) reconciler.Outcome {
	for _, condition := range []string{install.ConditionInstalled, install.ConditionHealthy} {
		reconciler.SetCondition(p.installation, condition, metav1.ConditionUnknown, why.Reason, why.Message)
	}
	p.assumeRequired(why.Message)
	return why
}

// summarize sets the installer's conditions, and returns the first that keeps the installation from being ready.
func (p *pass) summarize(valid, installed, healthy reconciler.Outcome) reconciler.Outcome {
	if cause := release.Cause(installed.Reason); valid.IsDone() && (cause == release.RenderFailed || cause == release.RecordTooLarge) {
		reconciler.Report(p.installation, install.ConditionValid, installed)
	}
	reconciler.Report(p.installation, install.ConditionInstalled, installed)
	switch {
	case !healthy.IsSilent():
		reconciler.Report(p.installation, install.ConditionHealthy, healthy)
	case p.slot.isRetrying() && reconciler.Current(p.installation, install.ConditionHealthy) != nil:
		// The last verdict stands, or each try at a chart that does not render would write status twice.
	default:
		reconciler.SetCondition(p.installation, install.ConditionHealthy, metav1.ConditionUnknown, "NotDeployed", "health is judged once the release is deployed")
	}
	for _, outcome := range []reconciler.Outcome{valid, installed, healthy} {
		if !outcome.IsDone() {
			return outcome.AndRetry(healthy)
		}
	}
	if spec := p.installation.Spec; !p.installation.HasBeenHealthy() {
		p.installation.Status.LastHealthy = &install.HealthyAssignment{Revision: spec.RevisionRef.Name, InputsDigest: spec.InputsDigest, ChartDigest: spec.ChartDigest, Since: metav1.Now()}
	}
	running := p.installation.Status.Running
	return reconciler.Done("Ready", "%s %s is deployed and healthy", running.Name, running.Version)
}
