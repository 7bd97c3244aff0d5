//go:build e2e

package e2e

import (
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const canaryWave = "name: canary, shootSelector: {matchLabels: {name: shoot-1}}"

func testDefaultPace(s *stage) {
	s.start("")
	s.change("image: 'app:2', heldOn: all")
	s.awaitPace(2, "Progressing", 0, 1)
	s.wantMoved(2, 1)
	s.finish(1)
	s.awaitPace(2, "Progressing", 1, 2)
	s.wantMoved(2, 1, 2, 3)
	// A free place is filled without waiting for the other.
	s.finish(3)
	s.awaitPace(2, "Progressing", 2, 2)
	s.wantMoved(2, 1, 2, 3, 4)

	s.patchRegistration("rollout: {maxUnavailable: 100%}")
	s.awaitPace(2, "Progressing", 2, 6)
	s.finish(2, 4, 5, 6, 7, 8)
	s.awaitRun(2, "RolledOut")
	s.wantHistories(changedOnce)
}

func TestRolloutWavesSoakAndAwaitApproval(t *testing.T) {
	s := sharedStage(t, "waves", 3)
	waves := func(soak string) string {
		return "rollout: {waves: [{" + canaryWave + ", soak: " + soak + "}," +
			"{name: second, shootSelector: {matchLabels: {name: shoot-3}}, approval: Manual}, {name: last, approval: Manual}]}"
	}
	s.start(waves("1h"))
	s.change("image: 'app:2'")
	harness.Contains(t, s.awaitRun(2, "Soaking"), "canary")
	s.wantMoved(2, 1)

	// Only the clock ends this soak, unless the machine is so slow that it is over already.
	s.patchRegistration(waves("2s"))
	harness.Contains(t, s.awaitRun(2, "AwaitingApproval"), "second", "trellis rollout approve")
	s.wantMoved(2, 1)
	harness.Contains(t, s.steer("status").Stdout, "canary", "second", "last")
	s.steer("approve", "--yes")
	status, _ := s.awaitStatus("AwaitingApproval", "the last wave", func(status install.ControllerRegistrationStatus) bool {
		return status.Rollout.AwaitingApproval == "last"
	})
	s.wantMoved(2, 1, 3)
	revision := status.RevisionRef.Name
	s.Platform.Annotate(t, s.registration(), install.AnnotationApproveWaves, revision+"/second,"+revision+"/last")
	s.awaitRun(2, "RolledOut")
	s.wantHistories(changedOnce)

	// The approvals were for that revision.
	s.change("image: 'app:3'")
	harness.Contains(t, s.awaitRun(3, "AwaitingApproval"), "second")
	s.wantMoved(3, 1)
}

func TestRolloutWaitsAtAnEmptyWave(t *testing.T) {
	s := sharedStage(t, "empty-wave", 1)
	s.start("rollout: {waves: [{name: canary, shootSelector: {matchLabels: {ring: none}}}]}")
	s.change("image: 'app:2'")
	harness.Contains(t, s.awaitRun(2, "NoHealthySuccess"), "canary has no shoots")
	s.wantMoved(2)
}

func TestRolloutPausesAndResumes(t *testing.T) {
	s := sharedStage(t, "pause", 3)
	s.start("")
	s.change("image: 'app:2', heldOn: shoot-1")
	s.awaitPace(2, "Progressing", 0, 1)
	s.steer("pause")
	s.awaitPace(2, "RolloutPaused", 0, 1)
	s.finish(1)
	s.awaitPace(2, "RolloutPaused", 1, 0)
	s.wantMoved(2, 1)
	s.steer("resume")
	s.awaitRun(2, "RolledOut")
	s.wantHistories(changedOnce)
}

func TestRolloutIsSupersededByANewerRevision(t *testing.T) {
	s := sharedStage(t, "superseded", 3)
	s.start("")
	s.change("image: 'app:2', heldOn: shoot-2")
	s.awaitPace(2, "Progressing", 1, 1)
	s.awaitHistory(s.member(2), changedOnce)
	s.change("image: 'app:3', heldOn: ''")
	s.awaitRun(3, "RolledOut")
	s.wantPhases(install.PhaseComplete, install.PhaseSuperseded, install.PhaseComplete)
	s.wantImages("app:3")
	s.wantHistories(thereAndBack, thereAndBack, changedOnce)
}

func TestRolloutPacesAndHaltsASecretChange(t *testing.T) {
	s := sharedStage(t, "secret", 3)
	secret := s.hubSecret(s.name, map[string]string{"image": "app:first"})
	s.start("")
	s.patchDeployment("{resources: [{name: api, resourceRef: {kind: Secret, name: NAME}}], helm: {values: {image: '${resources.api.image}'}}}")
	s.awaitRun(2, "RolledOut")

	s.Platform.Edit(t, secret, func() { secret.Data["image"] = []byte("app:broken") })
	harness.Contains(t, s.awaitRun(3, "Halted"), "shoot-1")
	s.wantMoved(3, 1)
	s.wantImages("app:broken", "app:first")
	if record := s.record(); record.Runs[2].Trigger != install.TriggerResources || len(record.BadRevisions) > 0 {
		t.Errorf("want a run for the resources, and no bad revision: %+v", record)
	}

	s.Platform.Edit(t, secret, func() { secret.Data["image"] = []byte("app:second") })
	s.awaitRun(4, "RolledOut")
	s.wantImages("app:second")
	s.wantHistory(s.member(3), thereAndBack)
}
