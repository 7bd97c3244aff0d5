package installation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// converge classifies the release and takes the next step.
func (p *pass) converge(ctx context.Context, valid reconciler.Outcome) (installed, healthy reconciler.Outcome) {
	unknown := reconciler.Silent()
	if p.slot.collect() {
		return p.awaitAction()
	}
	history, err := p.slot.currentHistory(ctx)
	if err != nil {
		return reconciler.Failed("ShootError", err), unknown
	}
	slot := p.releaseSlot()
	if rival := history.Rival(slot.Installation, p.installation.CreationTimestamp.Time); rival != "" {
		return p.yieldTo(rival, fmt.Sprint("it has made Helm revision ", history.Last().Version)), unknown
	}
	found := classify(history, slot.Installation, p.goal(), time.Now())
	switch {
	case found == foreign && !slot.Adopt:
		p.installation.Status.Running = nil
		return reconciler.Stalled(string(release.Conflict), "release %s was installed by someone else, and is left alone; take it over with --adopt, or choose another releaseName", p.slot.release), unknown
	case found == busy:
		return p.busy(history), unknown
	}

	// The objects say whether the release is held.
	if errors.Is(p.look(ctx, history), errSuperseded) {
		p.looked = false
		return unknown.Within(0), unknown
	}
	if p.noteHold(ctx); found == current || p.revision.Spec.Repair == install.RepairReport && isOverwritten(history, p.goal()) {
		if p.inputsAreAssigned() {
			p.slot.secrets = p.resolved.Secrets
		}
		if healthy, stale := p.maintain(ctx, history); !stale {
			return deployedAs(history.Last().Version), p.test(history, healthy)
		}
		return p.deploy(ctx, history, valid), unknown
	}

	ours := history.Running() != nil && history.Running().Installation == slot.Installation
	if err := p.noteRunning(ctx, history, ours); err != nil {
		return reconciler.Failed("ShootError", err), unknown
	}
	installed = p.deploy(ctx, history, valid)
	if ours && history.Intact() != nil && p.slot.action == nil {
		// The upgrade cannot start, or fails in its pre hooks, so what runs is still looked after.
		healthy, _ = p.maintain(ctx, history)
		return installed, healthy
	}
	return installed, unknown
}

func deployedAs(version int) reconciler.Outcome {
	return reconciler.Done("Deployed", "Helm revision %d is deployed", version)
}

func (p *pass) awaitAction() (installed, healthy reconciler.Outcome) {
	switch action := p.slot.action; {
	case action.goal == testPrefix+p.goal() && p.slot.running != nil:
		return deployedAs(int(p.slot.running.HelmRevision)), p.testing()
	case action.isTest():
		// A rollback need not wait for a test that hangs.
		action.cancel()
	}
	return p.deploying(), reconciler.Silent()
}

func (p *pass) busy(history release.History) reconciler.Outcome {
	return reconciler.Waiting("ReleaseBusy", "somebody's helm command has left release %s %s; the hub takes over %s after that", p.slot.release, history.Last().Status, handWorkGrace)
}

// deploy starts an install or upgrade if it may.
func (p *pass) deploy(ctx context.Context, history release.History, valid reconciler.Outcome) reconciler.Outcome {
	switch {
	case p.resolved == nil:
		return valid
	case !p.held().IsDone():
		return p.held()
	case !p.inputsAreAssigned():
		return reconciler.Waiting("WaitingForRollout", "the values' inputs have changed, and the rollout has yet to pass them on")
	}
	if outcome := p.checkMinor(ctx, history); !outcome.IsDone() {
		return outcome
	}
	if !p.slot.isDue(p.goal()) {
		return p.deploying()
	}
	chart, err := p.Charts.Load(ctx, p.chart().Digest)
	if errors.Is(err, chartstore.ErrNotFound) {
		return reconciler.Stalled("ChartNotFound", "%v; see the status of the ControllerDeployment", err).Within(harmlessRetry.Longest)
	} else if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	meta.RemoveStatusCondition(&p.installation.Status.Conditions, install.ConditionDrifted)
	if change := p.handWork(history); change != nil && p.slot.failure == nil {
		p.tell(ctx, *change, "DriftRepaired", change.drift.text+", and Trellis puts its own back. "+howToHold(change.id))
	}
	releases, slot := p.slot.releases, p.releaseSlot()
	content := release.Content{Chart: chart, Values: p.resolved.Values, Patches: p.resolved.Patches, Digest: p.goal()}
	p.slot.start(content.Digest, p.secrets(), func(ctx context.Context) (*release.Deployed, error) {
		return releases.Deploy(ctx, slot, history, content)
	})
	return p.deploying()
}

func (p *pass) deploying() reconciler.Outcome {
	chart := p.chart()
	return p.withRightsHint(p.slot.progress(p.goal(), reconciler.Waiting("Deploying", "deploying %s %s", chart.Name, chart.Version)))
}

// noteRunning reads the running chart's version, unless status has it. A release that is yet to be adopted does not count.
func (p *pass) noteRunning(ctx context.Context, history release.History, ours bool) error {
	status, record := &p.installation.Status, history.Running()
	switch {
	case !ours:
		status.Running = nil
	case status.Running == nil || int(status.Running.HelmRevision) != record.Version:
		running, err := p.slot.releases.Running(ctx, *record)
		if err != nil {
			return err
		}
		status.Running = &running
	}
	return nil
}
