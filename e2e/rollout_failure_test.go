//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/revisions"
)

func TestRolloutHasAProgressDeadline(t *testing.T) {
	s := sharedStage(t, "deadline", 2)
	s.start("")
	s.try(s.chart("1.0.0", stagedChart), "--progress-deadline", "3s", "--set", "shoot=${shoot.name},image=app:2,heldOn=all").
		MustFail(t, "shoot-1", "not healthy within 3s")
	// On a slow machine the way back can miss so short a deadline too.
	s.AwaitReady(t, s.installation(s.shoot))
	s.awaitRun(2, "RolledBack")
	s.wantMoved(2, 1)
	s.wantImages("app:1")
	if failure := s.record().Runs[1].Failure; failure.Reason != "ProgressDeadlineExceeded" {
		t.Errorf("the failure is %+v", failure)
	}
}

func TestRolloutToleratesFailures(t *testing.T) {
	s := sharedStage(t, "tolerant", 3)
	s.start("rollout: {toleratedFailures: 1}")
	s.change("image: 'app:2', brokenOn: shoot-1 shoot-2")
	s.awaitRun(2, "RolledBack")
	s.wantHistories(thereAndBack, thereAndBack, untouched)

	s.change("brokenOn: shoot-1")
	harness.Contains(t, s.awaitRun(3, "ShootsFailed"), "2 of 3", "shoot-1")
	s.wantPhases(install.PhaseComplete, install.PhaseRolledBack, install.PhaseComplete)
	s.wantImages("app:2-broken", "app:2")
}

func TestRolloutCanJustHalt(t *testing.T) {
	s := sharedStage(t, "halt", 3)
	s.start("rollout: {onFailure: Halt}")
	s.change("image: 'app:2', brokenOn: shoot-2")
	harness.Contains(t, s.awaitRun(2, "Halted"), "shoot-2", "app:2-broken")
	s.awaitRolloutPass()
	s.wantMoved(2, 1, 2)
	s.wantImages("app:2", "app:2-broken", "app:1")

	s.steer("undo")
	s.awaitRun(2, "Undone")
	s.wantHistories(thereAndBack, thereAndBack, untouched)
	s.wantImages("app:1")
}

func TestRolloutHaltsAFailedFirstInstall(t *testing.T) {
	s := sharedStage(t, "first", 3)
	s.apply("image=app:broken").MustFail(t, "shoot-1", "app:broken")
	s.awaitRun(1, "Halted")
	s.awaitRolloutPass()
	s.wantMoved(1, 1)
	s.wantHistories(untouched, "")
	s.apply().Must(t)
	s.wantHistories(changedOnce, untouched)
}

func TestRolloutRemembersABadRevision(t *testing.T) {
	s := sharedStage(t, "remembers", 2)
	s.start("")
	for range 2 {
		s.apply("image=app:broken").MustFail(t, "shoot-1", "app:broken")
		s.awaitRolloutPass()
		s.wantPhases(install.PhaseComplete, install.PhaseRolledBack)
		s.wantHistories(thereAndBack, untouched)
	}

	const twice = "1 superseded, 2 superseded, 3 superseded, 4 superseded, 5 deployed"
	s.steer("retry")
	s.awaitRun(3, "RolledBack")
	s.wantHistories(twice, untouched)

	// Neither a revert in Git nor the revert of that touches a shoot.
	s.apply().Must(t)
	s.apply("image=app:broken").MustFail(t, "shoot-1", "app:broken")
	s.awaitRun(5, "RolledBack")
	s.wantHistories(twice, untouched)

	s.apply("image=app:2").Must(t)
	s.wantImages("app:2")
}

func TestRolloutUndoSurvivesTheSameSpec(t *testing.T) {
	s := sharedStage(t, "undo", 2)
	s.start("")
	s.apply("image=app:2").Must(t)
	s.steer("undo")
	s.awaitRun(2, "Undone")
	s.wantHistories(thereAndBack)

	s.apply("image=app:2").MustFail(t, "undone")
	s.awaitRolloutPass()
	s.wantPhases(install.PhaseComplete, install.PhaseUndone)
	s.wantHistories(thereAndBack)
	s.wantImages("app:1")

	s.steer("retry")
	s.awaitRun(3, "RolledOut")
	s.wantImages("app:2")
}

func TestRolloutHistoryIsBoundedAndKeepsRollbackTargets(t *testing.T) {
	s := sharedStage(t, "bounded", 2)
	s.start("rollout: {waves: [{" + canaryWave + "}, {name: rest, approval: Manual}]}")
	s.change("image: 'app:2'")
	s.awaitRun(2, "AwaitingApproval")
	s.steer("pause")
	s.awaitRun(2, "RolloutPaused")
	const last = 22
	deployment := s.deployment()
	for run := int32(3); run <= last; run++ {
		s.Platform.Edit(t, deployment, func() {
			deployment.Spec.Helm.Values.Raw = fmt.Appendf(nil, `{"shoot":"any","image":"app:broken-%d"}`, run)
		})
		s.awaitRun(run, "RolloutPaused")
	}
	// The ten newest stay, and the two that shoots run.
	harness.Eventually(t, func() error {
		all, err := revisions.Of(t.Context(), s.Platform, s.name)
		if harness.Check(t, err); len(all) != 12 {
			return fmt.Errorf("there are %d revisions", len(all))
		}
		return nil
	})
	s.wantPhases(slices.Concat([]install.Phase{install.PhaseComplete}, slices.Repeat([]install.Phase{install.PhaseSuperseded}, 18), []install.Phase{install.PhaseProgressing})...)

	s.steer("resume")
	s.awaitRun(last, "RolledBack")
	// Each has its own last healthy revision, though both are older than the history.
	s.wantImages("app:2", "app:1")
}

func TestRolloutSaysWhatKeepsAShootFromComingBack(t *testing.T) {
	s := sharedStage(t, "no-way-back", 1)
	secret := s.hubSecret(s.name, map[string]string{"on": "nowhere"})
	s.start("")
	s.patchDeployment("{resources: [{name: api, resourceRef: {kind: Secret, name: NAME}}], helm: {values: {brokenOn: '${resources.api.on}'}}}")
	s.awaitRun(2, "RolledOut")
	s.change("image: 'app:2', brokenOn: ''")
	s.awaitRun(3, "RolledOut")

	s.Platform.Edit(t, secret, func() { secret.Data["on"] = []byte("shoot-1") })
	s.steer("pause")
	s.steer("undo")
	harness.Contains(t, s.awaitRun(3, "RolloutPaused"), "undone", "trellis rollout resume")
	s.wantImages("app:2")

	// The earlier revision reads the Secret as it is now.
	s.steer("resume")
	harness.Contains(t, s.awaitRun(3, "Undone"), "has not made every shoot healthy", "shoot-1", "app:1-broken")
}
