package rollout

import (
	"slices"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metrics"
)

// countRuns counts what one write has changed in a record. A run can end twice, as when a complete one is undone.
func countRuns(before, after []install.Run) {
	for _, run := range after {
		was := install.PhaseProgressing
		if i := slices.IndexFunc(before, func(earlier install.Run) bool { return earlier.Number == run.Number }); i >= 0 {
			was = before[i].Phase
		} else {
			metrics.RolloutStarts.WithLabelValues(string(run.Trigger)).Inc()
		}
		if run.Phase == was || run.Phase == install.PhaseProgressing {
			continue
		}
		metrics.RolloutEnds.WithLabelValues(string(run.Phase)).Inc()
		if run.Phase == install.PhaseComplete && was == install.PhaseProgressing && run.EndedAt != nil {
			metrics.RolloutDuration.Observe(run.EndedAt.Sub(run.StartedAt.Time).Seconds())
		}
	}
}
