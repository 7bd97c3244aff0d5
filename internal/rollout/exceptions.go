package rollout

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/minors"
)

// expedite takes the waits out of the policy, if that is asked for the latest run. The waves' order and limits stay.
func (a *advance) expedite() {
	run := a.ledger.latest()
	number, reason := incident.Expedited(a.Registration)
	if a.expedited = number == run.Number; !a.expedited {
		return
	}
	run.Expedited, a.Policy.Waves = reason, slices.Clone(a.Policy.Waves)
	for i := range a.Policy.Waves {
		a.Policy.Waves[i].Soak, a.Policy.Waves[i].Manual = 0, false
	}
}

// pinOf returns a member's pin, with the revision that it is to have, or nil.
func (a *advance) pinOf(m Member) *install.Pin {
	pin := incident.PinOn(m.Shoot, a.Registration.Name, a.Now)
	if pin == nil || m.Installation == nil {
		return nil
	}
	if _, usable := a.Inputs(m, cmp.Or(pin.Revision, m.revision())); !usable || pin.Revision == "" {
		pin.Revision = m.revision()
	}
	if pin.Revision == "" {
		return nil
	}
	return pin
}

// keepPin overrules whatever the phase has decided for a pinned seat. New inputs reach it only once the fleet has taken them.
func (a *advance) keepPin(s *seat, step *Step) {
	if s.pin.Until != nil {
		step.wakeAt(s.pin.Until.Time)
	}
	step.wakeAt(s.target.HeldUntil)
	settled := a.ledger.latest().Phase == install.PhaseComplete && !a.paused() && !s.target.Away && s.target.HeldUntil.IsZero()
	s.moved = s.Member.revision() != s.revision || settled && s.digest != "" && !s.isAssigned()
}

// marked returns a copy of the seat's installation that repeats its pin, or nil if it does already.
func (s *seat) marked() *install.ControllerInstallation {
	if s.Installation == nil || equality.Semantic.DeepEqual(s.Installation.Spec.Pin, s.pin) {
		return nil
	}
	installation := s.Installation.DeepCopy()
	installation.Spec.Pin = s.pin
	return installation
}

// interimOf returns the revision that a member needs before the goal, because it has the next minor version, or "".
func (a *advance) interimOf(m Member) (revision string) {
	latest := a.ledger.latest()
	if !a.Policy.Sequential || goesBack(latest) || m.Installation == nil || m.Installation.Status.Running == nil {
		return ""
	}
	if move := m.move(); move.Interim && move.Run == latest.Number && !m.Installation.HasBeenHealthy() {
		return m.revision()
	}
	lineOf := func(revision string) minors.Line {
		chart, _ := a.Chart(m, revision)
		return minors.Of(chart.Version)
	}
	from, nearest := minors.Of(m.Installation.Status.Running.Version), lineOf(a.Goal.Revision)
	for _, run := range slices.Backward(a.ledger.Runs) {
		if line := lineOf(run.Revision); a.ledger.hasPassed(run, a.waveNameOf(m)) && from.Precedes(line) && line.Before(nearest) {
			revision, nearest = run.Revision, line
		}
	}
	return revision
}
