package installation

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/inputs"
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
}

func (h *handler) begin(ctx context.Context, installation *install.ControllerInstallation) (*pass, error) {
	target, err := pershoot.Find(ctx, h.Client, h.Registry, shootOf(installation))
	if err != nil {
		return nil, err
	}
	p := &pass{handler: h, installation: installation, target: target}
	if ref := installation.Spec.RevisionRef; ref != nil {
		revision := &install.DeploymentRevision{}
		if err := h.Client.Get(ctx, types.NamespacedName{Name: ref.Name}, revision, client.UnsafeDisableDeepCopy); err == nil {
			p.revision = revision
		} else if !apierrors.IsNotFound(err) {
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
	return p.unlessBrief(p.reconcile(ctx))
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
	p.installation.Status.Wanted = p.revision.Spec.Helm.Chart.DeepCopy()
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

// goal is the digest that the release's record should carry.
func (p *pass) goal() string {
	return release.ContentDigest(p.revision.Spec.Helm.Chart.Digest, p.installation.Spec.InputsDigest)
}

func (p *pass) releaseSlot() release.Slot {
	slot := release.SlotOf(p.installation)
	if move := p.installation.Spec.Move; move != nil {
		slot.KeepCRDs = move.Rollback
	}
	if p.revision != nil {
		slot.Settings = p.revision.Spec.Helm.HelmSettings
	}
	return slot
}

// converge classifies the release and takes the next step.
func (p *pass) converge(ctx context.Context, valid reconciler.Outcome) (installed, healthy reconciler.Outcome) {
	unknown := reconciler.Silent()
	if p.slot.collect() {
		return p.deploying(), unknown
	}
	history, err := p.slot.currentHistory(ctx)
	if err != nil {
		return reconciler.Failed("ShootError", err), unknown
	}

	found := classify(history, p.releaseSlot().Installation, p.goal(), time.Now())
	switch found {
	case foreign:
		p.installation.Status.Running = nil
		return reconciler.Stalled(string(release.Conflict), "release %s was installed by someone else, and is left alone; uninstall it, or choose another releaseName", p.slot.release), unknown
	case busy:
		return p.busy(history), unknown
	case current:
		if p.resolved != nil && p.resolved.Digest == p.installation.Spec.InputsDigest {
			p.slot.secrets = p.resolved.Secrets
		}
		healthy, stale := p.maintain(ctx, history)
		if !stale {
			return reconciler.Done("Deployed", "Helm revision %d is deployed", history.Last().Version), healthy
		}
	case absent, unsettled, outdated:
	}

	if found != current {
		if err := p.noteRunning(ctx, history); err != nil {
			return reconciler.Failed("ShootError", err), unknown
		}
	}
	installed = p.deploy(ctx, history, valid)
	if found != current && history.Intact() != nil && p.slot.action == nil {
		// The upgrade cannot start, or fails in its pre hooks, so what runs is still looked after.
		healthy, _ = p.maintain(ctx, history)
		return installed, healthy
	}
	return installed, unknown
}

func (p *pass) busy(history release.History) reconciler.Outcome {
	return reconciler.Waiting("ReleaseBusy", "somebody's helm command has left release %s %s; the hub takes over %s after that", p.slot.release, history.Last().Status, handWorkGrace)
}

// deploy starts an install or upgrade if it may.
func (p *pass) deploy(ctx context.Context, history release.History, valid reconciler.Outcome) reconciler.Outcome {
	switch {
	case p.resolved == nil:
		return valid
	case p.resolved.Digest != p.installation.Spec.InputsDigest:
		return reconciler.Waiting("WaitingForRollout", "the values' inputs have changed, and the rollout has yet to pass them on")
	case p.losesMinor():
		return reconciler.Stalled("MinorDowngrade", "the release has chart version %s, and the annotation %s keeps it from going back to %s",
			p.installation.Status.Running.Version, install.AnnotationKeepMinor, p.revision.Spec.Helm.Chart.Version)
	case !p.slot.isDue(p.goal()):
		return p.deploying()
	}
	chart, err := p.Charts.Load(ctx, p.revision.Spec.Helm.Chart.Digest)
	if errors.Is(err, chartstore.ErrNotFound) {
		return reconciler.Stalled("ChartNotFound", "%v; see the status of the ControllerDeployment", err).Within(harmlessRetry.Longest)
	} else if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	releases, slot, content := p.slot.releases, p.releaseSlot(), release.Content{Chart: chart, Values: p.resolved.Values, Digest: p.goal()}
	p.slot.start(content.Digest, p.secrets(), func(ctx context.Context) (*release.Deployed, error) {
		return releases.Deploy(ctx, slot, history, content)
	})
	return p.deploying()
}

func (p *pass) deploying() reconciler.Outcome {
	chart := p.revision.Spec.Helm.Chart
	return p.withRightsHint(p.slot.progress(p.goal(), reconciler.Waiting("Deploying", "deploying %s %s", chart.Name, chart.Version)))
}

// noteRunning reads the running chart's version, unless status has it.
func (p *pass) noteRunning(ctx context.Context, history release.History) error {
	status, record := &p.installation.Status, history.Running()
	switch {
	case record == nil:
		status.Running = nil
	case status.Running == nil || int(status.Running.HelmRevision) != record.Version:
		running, err := p.slot.releases.Running(ctx, p.slot.release, *record)
		if err != nil {
			return err
		}
		status.Running = &running
	}
	return nil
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
		p.installation.Status.LastHealthy = &install.HealthyAssignment{Revision: spec.RevisionRef.Name, InputsDigest: spec.InputsDigest, Since: metav1.Now()}
	}
	running := p.installation.Status.Running
	return reconciler.Done("Ready", "%s %s is deployed and healthy", running.Name, running.Version)
}
