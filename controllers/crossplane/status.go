package crossplane

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trellis-hub/trellis/api/common"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const reasonRestored = "Restored"

// report mirrors the record once that has a report for this spec.
func (p *pass) report() reconciler.Outcome {
	verdict := xp.Verdict(p.instance)
	switch {
	case verdict.IsSilent() && reconciler.Current(p.object, common.ConditionReady) != nil:
		// The record has changed for the hub's own reasons, and the last report stands.
		return verdict
	case verdict.IsSilent():
		return reconciler.Waiting(xp.ReasonPending, "the order has been passed on")
	}
	p.mirror()
	if restored := p.markRestored(); verdict.IsDone() && restored != "" {
		return reconciler.Stalled(reasonRestored, "%s", restored)
	}
	if !verdict.IsDone() {
		return verdict
	}
	var outdated []string
	for _, c := range p.object.Status.Components {
		if c.Availability == services.Deprecated || c.Availability == services.Withdrawn {
			outdated = append(outdated, fmt.Sprintf("; %s %s is %s", c.Component, c.RunningVersion, strings.ToLower(string(c.Availability))))
		}
	}
	return reconciler.Done(verdict.Reason, "%s%s", verdict.Message, strings.Join(outdated, ""))
}

func (p *pass) mirror() {
	status := &p.object.Status
	status.RunningVersion, status.Components = "", nil
	if p.instance == nil {
		return
	}
	var catalogue *xp.Catalogue
	if p.config != nil {
		catalogue = xp.NewCatalogue(&p.config.Spec)
	}
	for _, component := range p.instance.Status.Components {
		entry := services.OrderedStatus{ComponentStatus: component.ComponentStatus}
		if entry.RunningVersion != "" && catalogue != nil {
			entry.Availability = catalogue.Availability(services.Item{Component: entry.Component, Version: entry.RunningVersion})
		}
		if entry.Kind == services.KindCrossplane {
			status.RunningVersion = entry.RunningVersion
		}
		status.Components = append(status.Components, entry)
	}
}

// markRestored flags what the hub keeps against the spec, and returns the first such message.
func (p *pass) markRestored() (first string) {
	spec := &p.instance.Spec
	for _, kept := range spec.Order {
		asked, status := xp.Find(spec.Seen.Items, kept.Component), xp.Find(p.object.Status.Components, kept.Component)
		if status == nil || asked != nil && *asked == kept {
			continue
		}
		if status.WantedVersion = ""; asked != nil {
			status.WantedVersion = asked.Version
		}
		status.Ready, status.Reason = false, reasonRestored
		status.Message = fmt.Sprintf("%s is kept, because this object seems to come from an older backup; put it into the spec, after which it can be changed or removed", kept)
		first = cmp.Or(first, status.Message)
	}
	return first
}
