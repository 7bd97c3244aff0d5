package rollout

import (
	"time"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// seat describes every member to the planner, with respect to the revision that it should have.
func (a *advance) seat(revisionFor func(Member) string) {
	a.seats = make([]*seat, len(a.Members))
	for i, m := range a.Members {
		s := &seat{Member: m, revision: revisionFor(m), target: Target{Name: m.Name(), Wave: a.Policy.WaveOf(m.Shoot.Labels), Away: m.isAway(a.Registration.Name, a.Now)}}
		if s.pin = a.pinOf(m); s.pin != nil {
			s.revision = s.pin.Revision
		} else if interim := a.interimOf(m); interim != "" {
			s.revision, s.interim = interim, true
		}
		a.seats[i] = s
		if a.describe(s); s.pin != nil && (s.revision != a.Goal.Revision || s.target.State != Healthy) {
			s.target.State, s.target.Pinned = Excused, true
		}
	}
}

// isAssigned reports whether the installation has all that the seat should have.
func (s *seat) isAssigned() bool {
	return s.Member.revision() == s.revision && s.Installation.Spec.InputsDigest == s.digest && s.assignedChart
}

func (a *advance) describe(s *seat) {
	t := &s.target
	if s.Installation == nil {
		if t.Held, t.Imminent = "its installation is being made", true; s.Obstructed {
			t.State = Excused
		}
		return
	}
	digest, usable := a.Inputs(s.Member, s.revision)
	if !usable {
		s.revision = ""
	}
	if s.digest = digest; digest == "" {
		t.State = Excused
		return
	}

	_, overridden := a.Chart(s.Member, s.revision)
	s.assignedChart = s.Installation.Spec.ChartDigest == overridden

	state, since := Outdated, time.Time{}
	if s.Member.revision() != "" {
		state, since = s.standing(a.HubStarted)
	}
	run, move := a.ledger.latest(), s.move()
	inherited := move.Run != run.Number
	retried := run.Trigger == install.TriggerRetry && inherited && state != Healthy
	if s.isAssigned() && !retried {
		t.State, t.Since = state, since
		t.Blameless = s.interim || move.WasUnhealthy || inherited && (move.Rollback || s.Installation.HasBeenHealthy())
		return
	}

	t.Urgent = state == Failed || state == Moving
	// A new cluster need not wait for a window to be equipped.
	if s.Member.revision() == "" && !s.Shoot.CreationTimestamp.Before(&run.StartedAt) || a.expedited && (inherited || move.Interim) {
		return
	}
	t.AwaitWindow(s.Shoot, a.Now)
}
