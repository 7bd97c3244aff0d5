package rollout

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const cacheWait = 50 * time.Millisecond

// pass is one reconcile of one registration.
type pass struct {
	*handler
	registration *install.ControllerRegistration
	offers       demand.Offers
	offer        *demand.Offer
	view         fleetView
	// record has no version until it is first written.
	record *install.Rollout
}

func (h *handler) Forget(registration types.NamespacedName) {
	h.writes.forget(registration.Name)
	h.memory.forget(registration.Name)
}

// begin returns nil and an outcome if the pass cannot go on.
func (h *handler) begin(ctx context.Context, registration *install.ControllerRegistration) (*pass, reconciler.Outcome) {
	if !h.writes.areCached(ctx, h.client, registration.Name) {
		return nil, reconciler.Silent().Within(cacheWait)
	}
	p := &pass{handler: h, registration: registration, record: &install.Rollout{ObjectMeta: metav1.ObjectMeta{Name: registration.Name}}}
	var err error
	p.offers, err = offers.All(ctx, h.client)
	if err = errors.Join(err, client.IgnoreNotFound(h.client.Get(ctx, client.ObjectKeyFromObject(p.record), p.record))); err != nil {
		return nil, reconciler.Failed("PlatformError", err)
	}
	if p.offer = p.offers.Get(registration.Name); p.offer == nil || p.offer.Registration.Generation != registration.Generation {
		// It has changed since this pass began, which brings another.
		return nil, reconciler.Silent()
	}
	return p, reconciler.Proceed()
}

func (h *handler) Reconcile(ctx context.Context, registration *install.ControllerRegistration) reconciler.Outcome {
	p, outcome := h.begin(ctx, registration)
	if p == nil {
		return outcome
	}
	source := sourceOutcome(p.offer)
	if !p.offer.IsOpen() {
		return source
	}
	policy, err := rollout.NewPolicy(registration.Spec.Rollout)
	if err != nil {
		return reconciler.Stalled("InvalidRollout", "%v; no shoot is changed until it is mended", err)
	}
	if outcome = p.roll(ctx, policy); !source.IsDone() && !outcome.IsSilent() {
		return source.AndRetry(outcome)
	}
	return outcome
}

func (p *pass) roll(ctx context.Context, policy rollout.Policy) reconciler.Outcome {
	resources, err := p.Inputs.ResourcesDigest(ctx, p.offer.Revision)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	premises, known := p.premises(resources), p.memory.take(p.registration.Name)
	switch {
	case known != nil && known.premises == premises && time.Now().Before(known.due):
		p.memory.keep(p.registration.Name, known)
		return reconciler.Silent().Within(time.Until(known.due))
	// While one resource is missing, no digest shows that another has changed.
	case known.holdsFor(premises, p.record) && (resources != "" || len(p.offer.Revision.Spec.Resources) == 0):
		known.unsettleOpen()
		p.view, err = p.surveyOnly(ctx, known.open)
		p.view.settled = known.settled
	default:
		known = newRecall(premises, policy)
		p.view, err = p.surveyAll(ctx)
	}
	var decision rollout.Decision
	if err == nil {
		decision, err = p.advance(ctx, policy, resources)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	outcome, written := p.carryOut(ctx, &decision)
	if written {
		known.learn(p.view, &decision, p.record)
		p.memory.keep(p.registration.Name, known)
	}
	return outcome
}

// Finalize waits while demand removes the releases, once that is approved.
func (h *handler) Finalize(ctx context.Context, registration *install.ControllerRegistration) reconciler.Outcome {
	p, outcome := h.begin(ctx, registration)
	if p == nil {
		return outcome
	}
	var err error
	if p.view, err = p.surveyAll(ctx); err == nil && len(p.view.leaving) > 0 {
		outcome, _ = p.carryOut(ctx, nil)
		return outcome
	}
	if err == nil {
		err = client.IgnoreNotFound(h.client.Delete(ctx, p.record))
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

func (p *pass) advance(ctx context.Context, policy rollout.Policy, resources string) (_ rollout.Decision, err error) {
	revision := p.offer.Revision
	situation := rollout.Situation{
		Registration: p.registration, Policy: policy, Record: p.record.Spec, Settled: p.view.settled, Now: time.Now(), HubStarted: p.started(),
		Goal: rollout.Goal{Revision: revision.Name, Chart: revision.Spec.Helm.Chart, ResourcesDigest: resources},
		Inputs: func(member rollout.Member, name string) (string, bool) {
			digest, usable, inputsErr := p.inputsOf(ctx, member, name)
			err = errors.Join(err, inputsErr)
			return digest, usable
		},
		Chart: func(member rollout.Member, name string) (install.Chart, string) {
			named, namedErr := p.revisionCalled(ctx, name)
			if err = errors.Join(err, namedErr); named == nil {
				return install.Chart{}, ""
			}
			return p.Inputs.Chart(named, member.Shoot)
		},
	}
	for _, t := range p.view.targets {
		situation.Members = append(situation.Members, t.Member)
	}
	for _, d := range p.view.leaving {
		// After a change of release name the shoot is still a member.
		if shoot := (&fleet.Shoot{}); d.awaitsApproval() && d.installation.Spec.Release == p.offer.Release &&
			p.client.Get(ctx, index.ShootOf(d.installation, d.installation.Spec.ShootRef), shoot) == nil {
			situation.Held = append(situation.Held, shoot)
		}
	}
	decision := rollout.Advance(situation)
	// Content that changed in mid-pass must start its own run, and not slip into this one.
	if after, afterErr := p.Inputs.ResourcesDigest(ctx, revision); err == nil && (afterErr != nil || after != resources) {
		err = errors.Join(errResourcesChanged, afterErr)
	}
	return decision, err
}

var errResourcesChanged = errors.New("a referenced resource changed while it was being read")

// revisionCalled returns nil for a revision that is gone.
func (p *pass) revisionCalled(ctx context.Context, name string) (*install.DeploymentRevision, error) {
	if name == p.offer.Revision.Name {
		return p.offer.Revision, nil
	}
	return lookup.Find[install.DeploymentRevision](ctx, p.client, types.NamespacedName{Name: name}, client.UnsafeDisableDeepCopy)
}

func (p *pass) inputsOf(ctx context.Context, member rollout.Member, name string) (digest string, usable bool, err error) {
	revision, err := p.revisionCalled(ctx, name)
	// What an installation has had is for its release, even if another registration gave it.
	if revision == nil || member.Installation.Spec.RevisionRef == nil && demand.ReleaseOf(p.registration.Name, revision.Spec.Helm.HelmSettings) != p.offer.Release {
		return "", false, err
	}
	resolved, err := p.Inputs.Resolve(ctx, revision, member.Shoot, member.Installation.Spec.ExtensionType)
	if _, invalid := errors.AsType[inputs.InvalidError](err); invalid {
		return "", true, nil
	} else if err != nil {
		return "", false, err
	}
	return resolved.Digest, true, nil
}

// carryOut writes the record, then the installations, and then reports. The decision is nil for a deleted registration.
func (p *pass) carryOut(ctx context.Context, decision *rollout.Decision) (_ reconciler.Outcome, written bool) {
	record := p.record.Spec.DeepCopy()
	var edits []*install.ControllerInstallation
	var next []time.Time
	if decision != nil {
		record, edits, next = &decision.Record, slices.Concat(decision.Moves, decision.Marks), []time.Time{decision.Next}
	}
	removals := rollout.JudgeRemovals(p.registration, record, p.held(ctx), time.Now())
	approved, err := p.approve(ctx, removals.Approve)
	if err == nil {
		err = p.writeRecord(ctx, record)
	}
	if err == nil {
		err = p.writes.updateAll(ctx, p.client, p.registration.Name, append(edits, approved...))
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err), false
	}
	outcome := p.view.summarize(p.registration, decision, removals.Held)
	for _, at := range append(next, removals.Next) {
		if !at.IsZero() {
			outcome = outcome.Within(time.Until(at))
		}
	}
	return outcome, true
}

// held returns the installations that the guard holds. One on a paused shoot is not marked until the pause ends, and is not waited for.
func (p *pass) held(ctx context.Context) (held []*install.ControllerInstallation) {
	for _, d := range p.view.leaving {
		installation, shoot := d.installation, &fleet.Shoot{}
		if !d.awaitsApproval() || installation.Spec.Removal == nil &&
			p.client.Get(ctx, index.ShootOf(installation, installation.Spec.ShootRef), shoot) == nil && reconciler.IsPaused(shoot) {
			continue
		}
		held = append(held, installation)
	}
	return held
}

func (p *pass) writeRecord(ctx context.Context, spec *install.RolloutSpec) error {
	before := p.record.Spec
	if equality.Semantic.DeepEqual(&before, spec) {
		return nil
	}
	p.record.Spec = *spec.DeepCopy()
	var err error
	if p.record.ResourceVersion == "" {
		err = p.client.Create(ctx, p.record)
	} else {
		err = p.client.Update(ctx, p.record)
	}
	if err != nil {
		return err
	}
	p.writes.note(p.registration.Name, p.record)
	countRuns(before.Runs, spec.Runs)
	if runs := spec.Runs; len(runs) > 0 {
		if run := runs[len(runs)-1]; len(before.Runs) == 0 || before.Runs[len(before.Runs)-1].Number != run.Number {
			p.events.Eventf(p.registration, nil, corev1.EventTypeNormal, "RunStarted", "Roll", "run %d has revision %s (%s)", run.Number, run.Revision, run.Trigger)
		}
	}
	return nil
}
