package installation

import (
	"context"

	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// testPrefix and the digest of the content is the goal of a test.
const testPrefix = "test/"

// test keeps a healthy release from being ready until the chart's tests have passed, if its wave asks for that.
func (p *pass) test(history release.History, healthy reconciler.Outcome) reconciler.Outcome {
	move, goal := p.installation.Spec.Move, testPrefix+p.goal()
	if !healthy.IsDone() || move == nil || !move.HelmTest || history.Last().Tested || p.installation.HasBeenHealthy() {
		return healthy
	}
	if held := p.held(); !held.IsDone() {
		return held
	}
	if releases, slot := p.slot.releases, p.releaseSlot(); p.slot.isDue(goal) {
		p.slot.start(goal, p.secrets(), func(ctx context.Context) (*release.Deployed, error) { return nil, releases.Test(ctx, slot, history) })
	}
	return p.testing()
}

func (p *pass) testing() reconciler.Outcome {
	return p.withRightsHint(p.slot.progress(testPrefix+p.goal(), reconciler.Waiting("Testing", "running the chart's tests")))
}
