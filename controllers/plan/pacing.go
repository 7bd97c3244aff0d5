package plan

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/minors"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// recordOf returns a copy of the hub's record for a registration, which may be empty.
func (p *proposal) recordOf(ctx context.Context, registration string) (*install.RolloutSpec, error) {
	record := &install.Rollout{}
	err := p.Client.Get(ctx, types.NamespacedName{Name: registration}, record)
	return &record.Spec, client.IgnoreNotFound(err)
}

// exceptionsOf describes a release's hold and pin.
func exceptionsOf(shoot *fleet.Shoot, fate *plan.Fate) (exceptions []string) {
	now := time.Now()
	hold, _ := incident.HoldOn(shoot, fate.Registration(), now)
	if before := fate.Before; before != nil && before.Status.Hold != nil && before.Status.Hold.Object != "" {
		hold = incident.Later(hold, before.Status.Hold)
	}
	if hold != nil {
		exceptions = append(exceptions, "held "+incident.DescribeHold(hold))
	}
	if pin := incident.PinOn(shoot, fate.Registration(), now); pin != nil && fate.Offer != nil {
		exceptions = append(exceptions, "pinned "+incident.DescribePin(pin))
	}
	return exceptions
}

// pace gives an install or upgrade its wave, and notes what would hold it back.
func (p *proposal) pace(ctx context.Context, shoot *fleet.Shoot, s *step) error {
	offer := s.fate.Offer
	// A policy that is not valid moves nothing, and its registration says so.
	if policy, err := rollout.NewPolicy(offer.Registration.Spec.Rollout); err == nil {
		index := policy.WaveOf(shoot.Labels)
		s.Wave.Number = int32(index + 1)
		if wave := policy.Waves[index]; index < len(wavesOf(offer.Registration)) {
			s.Wave.Name, s.Wave.Manual = wave.Name, wave.Manual
		}
		if policy.Sequential && s.fate.Before != nil && s.fate.Before.Status.Running != nil {
			chart, _ := p.Inputs.Chart(offer.Revision, shoot)
			if from, to := minors.Of(s.fate.Before.Status.Running.Version), minors.Of(chart.Version); from.Before(to) && !from.Precedes(to) {
				s.note("it may skip no minor version, so it goes through those of earlier rollouts, or is refused")
			}
		}
	}
	if common.HasFlag(offer.Registration, install.AnnotationRolloutPaused) {
		s.note("the rollout is paused, so this waits")
	}
	now := time.Now()
	if opens, err := rollout.NextWindow(shoot.Spec.MaintenanceWindows, now); err == nil && opens.After(now) && s.assigned != nil {
		s.note("it waits for the shoot's maintenance window")
	}
	record, err := p.recordOf(ctx, offer.Name())
	if slices.Contains(record.BadRevisions, offer.Revision.Name) {
		s.note("this revision has failed or was undone, so it starts only after a retry")
	}
	return err
}

func wavesOf(registration *install.ControllerRegistration) []install.Wave {
	if registration.Spec.Rollout == nil {
		return nil
	}
	return registration.Spec.Rollout.Waves
}

// applyBudgets lets through the removals that a registration's budget would, which depends on the whole fleet.
func (p *proposal) applyBudgets(ctx context.Context, steps []*step) error {
	held := map[string][]*step{}
	for _, s := range steps {
		if s.Change.AwaitsApproval {
			held[s.Change.Registration] = append(held[s.Change.Registration], s)
		}
	}
	for name, steps := range held {
		record, err := p.recordOf(ctx, name)
		if err != nil {
			return err
		}
		installations := make([]*install.ControllerInstallation, len(steps))
		for i, s := range steps {
			installations[i] = s.fate.Held
		}
		// By then the edit has settled.
		removals := rollout.JudgeRemovals(p.proposed.Get(name).Registration, record, installations, time.Now().Add(time.Minute))
		for _, s := range steps {
			if slices.Contains(removals.Approve, s.fate.Held) {
				s.Change.AwaitsApproval = false
				s.note("it needs no approval: the registration's budget or an earlier approval covers it")
			}
		}
	}
	return nil
}
