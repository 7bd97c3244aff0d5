package crossplane

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// Member is an instance and its Shoot.
type Member struct {
	Instance *services.CrossplaneInstance
	Shoot    *fleet.Shoot
}

// Rollout brings edits of the catalogue to the instances that they concern. It has no ledger:
// all that it must remember is in those instances' specs.
type Rollout struct {
	Catalogue *Catalogue
	Policy    rollout.Policy
	// Approved names the manual waves that may begin.
	Approved []string
	Paused   bool
	// Attempt is any text. Another one lets a rejected edit be tried again.
	Attempt         string
	HubStarted, Now time.Time
}

// Progress says where a rollout stands.
type Progress struct {
	rollout.Step
	// Outdated counts the instances that lack an edit, and Moving those that have it and are not healthy yet.
	Outdated, Moving int
	// AwaitedWave names the wave that waits for approval.
	AwaitedWave string
}

type seat struct {
	Member
	edits  []services.Assignment
	target rollout.Target
	// state is that of the components that were last moved, whatever is still to come.
	state rollout.State
}

// Advance edits the members' specs.
func (r *Rollout) Advance(members []Member) Progress {
	var seats []*seat
	for _, m := range members {
		if s := r.seat(m); s != nil {
			seats = append(seats, s)
		}
	}
	if len(seats) == 0 {
		return Progress{}
	}
	policy, targets := r.occupiedWaves(seats)
	progress := Progress{Step: rollout.Plan(targets, policy, rollout.Progress{Approved: r.Approved, Paused: r.Paused}, r.Now)}
	if progress.Wait != nil && progress.Wait.Reason == rollout.WaitApproval {
		progress.AwaitedWave = policy.Waves[progress.Passed].Name
	}
	complete := progress.Passed == len(policy.Waves)
	for _, s := range seats {
		switch {
		case progress.Halt && policy.Rollback && !r.Paused:
			r.takeBack(s, slices.Contains(progress.Failures, s.target.Name))
		case slices.Contains(progress.Move, s.target.Name):
			r.move(s)
		case complete:
			s.Instance.Spec.Move = nil
		}
		if len(r.Catalogue.editsFor(&s.Instance.Spec)) > 0 {
			progress.Outdated++
		} else if s.Instance.Spec.Move != nil && s.target.State != rollout.Healthy {
			progress.Moving++
		}
	}
	return progress
}

// editsFor returns the entries that differ from what an instance was given for the same versions.
func (c *Catalogue) editsFor(spec *services.CrossplaneInstanceSpec) []services.Assignment {
	var edits []services.Assignment
	for _, present := range spec.Assigned {
		if entry := c.Entry(present.Item); entry.isUsable() && Find(spec.Order, present.Component) != nil && !equality.Semantic.DeepEqual(entry.Assignment, present) {
			edits = append(edits, entry.Assignment)
		}
	}
	return edits
}

// seat is nil for an instance that no edit concerns.
func (r *Rollout) seat(m Member) *seat {
	spec := &m.Instance.Spec
	s := &seat{Member: m, edits: r.Catalogue.editsFor(spec), target: rollout.Target{Name: m.Instance.Name, Wave: r.Policy.WaveOf(m.Shoot.Labels), Away: m.isAway(r.Now)}}
	if spec.Move != nil {
		s.state, s.target.Since = r.standing(m, spec.Move.Previous, spec.Move.At.Time)
	}
	t := &s.target
	switch {
	case len(s.edits) == 0 && spec.Move == nil:
		return nil
	case len(s.edits) == 0:
		t.State, t.Blameless = s.state, spec.Move.WasUnhealthy
	case spec.Rejected == r.digest(s.edits):
		t.State, t.Away = rollout.Failed, false
	default:
		state, _ := r.standing(m, s.edits, time.Time{})
		t.Urgent = state != rollout.Healthy
		t.AwaitWindow(m.Shoot, r.Now)
	}
	return s
}

func (m Member) isAway(now time.Time) bool {
	return rollout.IsAway(m.Shoot, "", now) || common.HasFlag(m.Instance, common.AnnotationPaused)
}

// standing judges only the given components, so that a tenant's broken package is not taken for the edit's fault.
// The deadline does not run while the shoot or the hub is away.
func (r *Rollout) standing(m Member, components []services.Assignment, moved time.Time) (rollout.State, time.Time) {
	state, times := rollout.Healthy, []time.Time{moved}
	for _, component := range components {
		status := Find(m.Instance.Status.Components, component.Component)
		// Before a move, a report that is only one write behind is still about what the shoot has.
		if status == nil || !moved.IsZero() && m.Instance.Status.ObservedGeneration != m.Instance.Generation {
			if state = rollout.Moving; status != nil && status.Health == services.Healthy {
				// Any write of the spec leads here, and must not make a healthy instance overdue.
				times = append(times, r.Now)
			}
			continue
		}
		if status.Health == services.Failed {
			return rollout.Failed, time.Time{}
		}
		if times = append(times, status.Since.Time); status.Health != services.Healthy {
			state = rollout.Moving
		}
	}
	if ready := meta.FindStatusCondition(m.Shoot.Status.Conditions, common.ConditionReady); state == rollout.Moving && ready != nil {
		times = append(times, r.HubStarted, ready.LastTransitionTime.Time)
	}
	// Stored times have lost their fraction, and a soak must not be cut short.
	return state, slices.MaxFunc(times, time.Time.Compare).Add(time.Second)
}

// occupiedWaves leaves out the waves that the edit does not concern, since those could never pass.
func (r *Rollout) occupiedWaves(seats []*seat) (rollout.Policy, []rollout.Target) {
	policy := r.Policy
	policy.Waves = nil
	var targets []rollout.Target
	for i, wave := range r.Policy.Waves {
		before := len(targets)
		for _, s := range seats {
			if target := s.target; target.Wave == i {
				target.Wave = len(policy.Waves)
				targets = append(targets, target)
			}
		}
		if len(targets) > before {
			policy.Waves = append(policy.Waves, wave)
		}
	}
	return policy, targets
}

func (r *Rollout) move(s *seat) {
	spec := &s.Instance.Spec
	move := &services.Move{At: metav1.NewTime(r.Now), WasUnhealthy: s.target.Urgent}
	// What an earlier edit has broken is no place to go back to, and no excuse.
	if spec.Move != nil && s.state != rollout.Healthy {
		move.Previous, move.WasUnhealthy = spec.Move.Previous, spec.Move.WasUnhealthy
	}
	for _, edit := range s.edits {
		present := Find(spec.Assigned, edit.Component)
		if Find(move.Previous, edit.Component) == nil {
			move.Previous = append(move.Previous, *present)
		}
		*present = edit
	}
	spec.Move, spec.Rejected = move, ""
}

func (r *Rollout) takeBack(s *seat, failed bool) {
	spec := &s.Instance.Spec
	if spec.Move == nil {
		return
	}
	for _, previous := range spec.Move.Previous {
		if present := Find(spec.Assigned, previous.Component); present != nil && present.Version == previous.Version {
			*present = previous
		}
	}
	if spec.Move = nil; failed {
		spec.Rejected = r.digest(r.Catalogue.editsFor(spec))
	}
}

func (r *Rollout) digest(edits []services.Assignment) string {
	var parts []string
	for _, edit := range edits {
		part := fmt.Sprint(edit.Item, edit.Source, edit.PullSecretRefs)
		if ca := edit.CABundleRef; ca != nil {
			part += ca.Name + "/" + ca.Key
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return names.Digest(r.Attempt, strings.Join(parts, "\n"))
}
