package rollout

import (
	"time"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// seat describes every member to the planner, with respect to the revision that it should have.
func (a *advance) seat(revisionFor func(Member) string) {
	a.seats = make([]*seat, len(a.Members))
	for i, m := range a.Members {
		s := &seat{Member: m, revision: revisionFor(m), target: Target{Name: m.Name(), Wave: a.Policy.WaveOf(m.Shoot.Labels), Away: m.isAway()}}
		a.seats[i] = s
		a.describe(s)
	}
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

	state, since := Outdated, time.Time{}
	if s.Member.revision() != "" {
		state, since = s.standing(a.HubStarted)
	}
	run, move := a.ledger.latest(), s.move()
	inherited := move.Run != run.Number
	retried := run.Trigger == install.TriggerRetry && inherited && state != Healthy
	if s.Member.revision() == s.revision && s.Installation.Spec.InputsDigest == digest && !retried {
		t.State, t.Since = state, since
		t.Blameless = move.WasUnhealthy || inherited && (move.Rollback || s.Installation.HasBeenHealthy())
		return
	}

	t.Urgent = state == Failed || state == Moving
	// A new cluster need not wait for a window to be equipped.
	if s.Member.revision() == "" && !s.Shoot.CreationTimestamp.Before(&run.StartedAt) {
		return
	}
	if opens, err := NextWindow(s.Shoot.Spec.MaintenanceWindows, a.Now); err != nil {
		t.Held = err.Error()
	} else if opens.After(a.Now) {
		t.Held, t.HeldUntil = "its maintenance window opens at "+opens.Format(time.RFC3339), opens
	}
}
