package steer

import (
	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Report is the JSON of `trellis rollout status`. Scripts rely on it: add fields, but
// never rename or remove one. Lists are never null.
type Report struct {
	Name string `json:"name"`
	state.Verdict
	// Paused is true between pause and resume.
	Paused bool `json:"paused"`
	// Run is absent before the first.
	Run *install.Run `json:"run,omitempty"`
	// AwaitingApproval names a wave.
	AwaitingApproval string                 `json:"awaitingApproval,omitempty"`
	Waves            []install.WaveProgress `json:"waves"`
	Shoots           install.ShootCounts    `json:"shoots"`
	Failures         []install.ShootFailure `json:"failures"`
	Removals         []Removal              `json:"removals"`
	// RemovalToken approves all of Removals as an annotation of the registration. It is absent until the hub has counted them.
	RemovalToken string `json:"removalToken,omitempty"`
}

// Removal is a release that keeps running until its removal is approved.
type Removal struct {
	// Shoot is namespace/name.
	Shoot        string          `json:"shoot"`
	Installation string          `json:"installation"`
	Release      install.Release `json:"release"`
	install.Removal
}

// Report describes the run that the registration's status is about.
func (s *Subject) Report() *Report {
	r, status := s.Registration, s.Registration.Status
	report := &Report{
		Name: r.Name, Paused: common.HasFlag(r, install.AnnotationRolloutPaused), AwaitingApproval: s.waitingWave(), Shoots: status.Shoots,
		Waves: []install.WaveProgress{}, Failures: append([]install.ShootFailure{}, status.Failures...), Removals: []Removal{},
	}
	report.Verdict, _ = state.OfInstall(r, s.deployment)
	if progress := status.Rollout; progress != nil {
		report.Waves = append(report.Waves, progress.Waves...)
		report.Run = s.runOf(progress)
	}
	for _, i := range s.held() {
		report.Removals = append(report.Removals, Removal{state.ShootOf(i), i.Name, i.Spec.Release, *i.Spec.Removal})
	}
	if held := status.Removals; held != nil && int(held.Count) == len(report.Removals) {
		report.RemovalToken = held.Token
	}
	return report
}

// runOf is nil if the record lacks the run.
func (s *Subject) runOf(progress *install.RolloutProgress) *install.Run {
	for _, run := range s.record.Runs {
		if run.Number == progress.Run {
			return &run
		}
	}
	return nil
}

// History is the JSON of `trellis rollout history`, under the rules of Report.
type History struct {
	Name string `json:"name"`
	// Runs are the latest, oldest first.
	Runs         []install.Run `json:"runs"`
	BadRevisions []string      `json:"badRevisions"`
}

// History returns the hub's record.
func (s *Subject) History() *History {
	return &History{Name: s.Registration.Name, Runs: append([]install.Run{}, s.record.Runs...), BadRevisions: append([]string{}, s.record.BadRevisions...)}
}
