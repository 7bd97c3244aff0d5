package rollout

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// assigned returns a copy of the seat's installation with its new assignment.
func (a *advance) assigned(s *seat) *install.ControllerInstallation {
	run, last := a.ledger.latest(), s.move()
	move := &install.Move{Run: run.Number, At: metav1.NewTime(a.Now), Previous: last.Previous, WasUnhealthy: a.isUnhealthyAlready(s)}
	switch from := s.Member.revision(); {
	case from == s.revision:
		move.Rollback = last.Rollback
	case from != "" && from == run.Revision && goesBack(run), from != "" && s.pin != nil && s.revision != run.Revision:
		move.Previous, move.Rollback = "", true
	default:
		if healthy := s.Installation.Status.LastHealthy; healthy != nil && healthy.Revision != s.revision && !a.ledger.isBad(healthy.Revision) {
			move.Previous = healthy.Revision
		}
	}
	if move.Previous == s.revision {
		move.Previous = ""
	}
	move.HelmTest, move.Sequential, move.Interim = a.Policy.Waves[s.target.Wave].HelmTest && !move.Rollback, a.Policy.Sequential, s.interim
	installation := s.Installation.DeepCopy()
	_, installation.Spec.ChartDigest = a.Chart(s.Member, s.revision)
	installation.Spec.Pin = s.pin
	installation.Spec.RevisionRef, installation.Spec.InputsDigest, installation.Spec.Move = &common.Reference{Name: s.revision}, s.digest, move
	return installation
}

// isUnhealthyAlready is false for a shoot that this very revision broke, or that is merely in mid-move: its failure still counts.
func (a *advance) isUnhealthyAlready(s *seat) bool {
	if s.Member.revision() == "" || s.Installation.Spec.InputsDigest == "" {
		return false
	}
	now := Target{}
	now.State, now.Since = s.standing(a.HubStarted)
	switch {
	case now.State == Healthy, now.State == Excused:
		return false
	case s.Installation.HasBeenHealthy():
		return true
	case now.hasFailed(a.Policy, a.Now) && s.Member.revision() != s.revision:
		return true
	}
	return s.move().WasUnhealthy
}
