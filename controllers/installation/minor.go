package installation

import (
	"context"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/minors"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// checkMinor judges by the release itself, so it holds even for an installation that comes from an old backup.
func (p *pass) checkMinor(ctx context.Context, history release.History) reconciler.Outcome {
	keep, move := common.HasFlag(p.installation, install.AnnotationKeepMinor), p.installation.Spec.Move
	sequential := move != nil && move.Sequential
	if history.Running() == nil || !keep && !sequential {
		return reconciler.Proceed()
	}
	running := p.installation.Status.Running
	if running == nil {
		adopted, err := p.slot.releases.Running(ctx, *history.Running())
		if err != nil {
			return reconciler.Failed("ShootError", err)
		}
		running = &adopted
	}
	wanted := p.chart().Version
	switch from, to := minors.Of(running.Version), minors.Of(wanted); {
	case keep && to.Before(from):
		return reconciler.Stalled("MinorDowngrade", "the release has chart version %s, and the annotation %s keeps it from going back to %s", running.Version, install.AnnotationKeepMinor, wanted)
	case sequential && from.Before(to) && !from.Precedes(to):
		return reconciler.Stalled(install.ReasonSkippedMinor, "the release has chart version %s, and %s would skip a minor version that no earlier rollout has; give this shoot %d.%d with an override first",
			running.Version, wanted, from.Major, from.Minor+1)
	}
	return reconciler.Proceed()
}
