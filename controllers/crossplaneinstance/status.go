package crossplaneinstance

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/requeue"
)

// finding is how a component's assignment is doing. Its outcome is in words for the tenant.
type finding struct {
	health  services.Health
	running string
	outcome reconciler.Outcome
	// gone is a package that has been removed.
	gone bool
}

func healthy(item services.Item) finding {
	return finding{health: services.Healthy, running: item.Version, outcome: reconciler.Done(xp.ReasonReady, "%s is running", item)}
}

func refused(refusal *services.Refusal) reconciler.Outcome {
	if refusal.Reason == xp.ReasonUpgradeWaiting || refusal.Reason == xp.ReasonUnavailable {
		return reconciler.Waiting(refusal.Reason, "%s", refusal.Message)
	}
	return reconciler.Stalled(refusal.Reason, "%s", refusal.Message)
}

func (p *pass) lastRunning(component services.Component) string {
	if last := xp.Find(p.instance.Status.Components, component); last != nil {
		return last.RunningVersion
	}
	return ""
}

// wanted corrects a finding for a component whose assignment is not what was ordered.
func (p *pass) wanted(component services.Component, found finding) finding {
	spec := &p.instance.Spec
	item, assigned := xp.Find(spec.Order, component), xp.Find(spec.Assigned, component)
	switch refusal := xp.Find(spec.Refusals, component); {
	case item == nil || assigned != nil && assigned.Item == *item:
	case refusal != nil && refusal.Item == *item:
		found.outcome = refused(refusal)
	default:
		found.outcome = reconciler.Waiting(xp.ReasonPending, "%s is being looked up in the catalogue", item)
	}
	return found
}

// components are those that are ordered, and then those that are leaving.
func (p *pass) components() []services.Component {
	var all []services.Component
	for _, item := range p.instance.Spec.Order {
		all = append(all, item.Component)
	}
	for _, assignment := range p.instance.Spec.Assigned {
		if !slices.Contains(all, assignment.Component) && !p.findings[assignment.Component].gone {
			all = append(all, assignment.Component)
		}
	}
	return all
}

// report sets the components' status. It returns what concerns them all, or else the component that most needs attention.
func (p *pass) report(overall reconciler.Outcome) reconciler.Outcome {
	if overall.IsSilent() {
		return overall
	}
	var statuses []services.InstanceComponent
	var outcomes []reconciler.Outcome
	for _, component := range p.components() {
		found, seen := p.findings[component]
		if !seen {
			found = p.unseen(component, overall)
		}
		found = p.wanted(component, found)
		statuses, outcomes = append(statuses, p.statusOf(component, found)), append(outcomes, found.outcome)
	}
	p.instance.Status.Components = statuses
	if !overall.IsDone() {
		return overall
	}
	summary := reconciler.Done(xp.ReasonReady, "Crossplane %s and all that was ordered with it are ready", p.assignedCore().Version)
	for _, outcome := range outcomes {
		if summary.IsDone() && !outcome.IsDone() || !summary.IsStalled() && outcome.IsStalled() {
			summary = outcome
		}
	}
	for _, outcome := range outcomes {
		if summary = summary.AndRetry(outcome); !outcome.IsDone() && !outcome.IsStalled() {
			summary = summary.Within(requeue.Progressing.Longest)
		}
	}
	return summary
}

func (p *pass) unseen(component services.Component, overall reconciler.Outcome) finding {
	found := finding{health: services.HealthUnknown, running: p.lastRunning(component)}
	if p.assignedCore() == nil {
		found.outcome = reconciler.Waiting(xp.ReasonWaitingForCore, "%s follows once Crossplane is ready", component)
		return found
	}
	reason, message := xp.Public(overall.Reason, overall.Message)
	found.outcome = reconciler.Waiting(reason, "%s", message)
	return found
}

func (p *pass) statusOf(component services.Component, found finding) services.InstanceComponent {
	status := services.InstanceComponent{Health: found.health, Since: metav1.Now(), ComponentStatus: services.ComponentStatus{
		Component: component, RunningVersion: found.running, Ready: found.outcome.IsDone(), Reason: found.outcome.Reason,
	}}
	if !status.Ready {
		status.Message = reconciler.Shorten(found.outcome.Message)
	}
	if item := xp.Find(p.instance.Spec.Order, component); item != nil {
		status.WantedVersion = item.Version
	}
	if last := xp.Find(p.instance.Status.Components, component); last != nil && last.Health == status.Health {
		status.Since = last.Since
	}
	return status
}
