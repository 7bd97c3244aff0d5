//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// awaitHeld waits until so many removals are held, and returns their token.
func (s *stage) awaitHeld(count int32) string {
	s.t.Helper()
	status, _ := s.awaitStatus(install.ReasonRemovalHeld, fmt.Sprint(count, " held"), func(status install.ControllerRegistrationStatus) bool {
		return status.Removals != nil && status.Removals.Count == count && status.Shoots.Removing == count
	})
	return status.Removals.Token
}

// wantRunning checks that releases are as they were installed, and that the hub still repairs them.
func (s *stage) wantRunning(numbers ...int) {
	s.t.Helper()
	for _, number := range numbers {
		s.awaitPass(s.member(number))
		s.wantHistory(s.member(number), untouched)
	}
}

func (s *stage) awaitRemoved(numbers ...int) {
	s.t.Helper()
	for _, number := range numbers {
		s.Platform.AwaitGone(s.t, s.installation(s.member(number)))
		s.member(number).AwaitGone(s.t, s.configMap())
		s.wantHistory(s.member(number), "")
	}
}

// wantNeverRemoved reads the audit log, which would also show a release that went and came back.
func (s *stage) wantNeverRemoved() {
	s.t.Helper()
	s.wantHistories(untouched)
	for _, member := range s.members {
		for _, write := range s.writes(member) {
			if write.Verb == "delete" {
				s.t.Errorf("%s: %s", member.Name, write)
			}
		}
	}
}

func (s *stage) selectOnly(names string) {
	s.t.Helper()
	s.patchRegistration("deployment: {shootSelector: {matchExpressions: [{key: name, operator: In, values: [" + names + "]}]}}")
}

func TestRemovalAfterASelectorTypo(t *testing.T) {
	s := sharedStage(t, "typo", 3)
	s.start("")
	s.selectOnly("shot-1")
	s.awaitHeld(3)
	s.wantRunning(1, 2, 3)

	s.selectOnly("shoot-1, shoot-2, shoot-3")
	s.awaitStatus("RolledOut", "no removals", func(status install.ControllerRegistrationStatus) bool { return status.Removals == nil })
	s.wantNeverRemoved()

	s.selectOnly("shot-1")
	s.awaitHeld(3)
	s.steer("approve", "--yes")
	s.awaitRemoved(1, 2, 3)
	s.awaitRun(1, "NoShoots")
}

func TestRemovalAfterAForegroundDeletion(t *testing.T) {
	s := sharedStage(t, "foreground", 3)
	s.start("")
	s.Platform.Kubectl(t, "delete", "controllerregistration,controllerdeployment", s.name, "--cascade=foreground", "--wait=false").Must(t)
	s.awaitHeld(3)
	s.wantRunning(1, 2, 3)
	s.steer("approve", "--yes")
	s.awaitRemoved(1, 2, 3)
	s.Platform.AwaitGone(t, s.registration())
	s.Platform.AwaitGone(t, s.deployment())
	s.Platform.AwaitGone(t, harness.Named[install.Rollout]("", s.name))
}

func TestRemovalApprovalCoversOnlyTheSetShown(t *testing.T) {
	s := sharedStage(t, "token", 3)
	s.start("")
	s.selectOnly("shoot-1, shoot-2")
	shown := s.awaitHeld(1)
	s.selectOnly("shoot-1")
	both := s.awaitHeld(2)
	s.Platform.Annotate(t, s.registration(), install.AnnotationApproveRemoval, shown)
	s.awaitRolloutPass()
	s.awaitHeld(2)
	s.wantRunning(2, 3)

	s.Platform.Annotate(t, s.registration(), install.AnnotationApproveRemoval, both)
	s.awaitRemoved(2, 3)

	// The annotation stays in Git, and must not approve the same mistake again.
	s.selectOnly("shoot-1, shoot-2, shoot-3")
	s.awaitRun(1, "RolledOut")
	s.selectOnly("shoot-1")
	s.awaitHeld(2)
	s.wantRunning(1, 2, 3)
}

func TestRemovalAfterAChangedReleaseName(t *testing.T) {
	s := sharedAddon(t, "ro-renamed")
	renamed := &stage{addon: s, members: s.Shoots[:1]}
	s.install(s.chart("1.0.0", nil))
	s.patchDeployment("{helm: {releaseName: other}}")
	renamed.awaitHeld(1)
	s.awaitData(s.shoot, "other", map[string]string{"message": "hello"})
	renamed.wantRunning(1)
	renamed.steer("approve", "--yes")
	renamed.awaitRemoved(1)
	renamed.awaitRun(2, "RolledOut")
	harness.Check(t, s.shoot.Refresh(t, harness.Named[corev1.ConfigMap](s.name, "other")))
}

func TestRemovalCanOrphan(t *testing.T) {
	s := sharedStage(t, "orphan", 2)
	s.start("")
	harness.Check(t, s.Platform.Delete(t.Context(), s.registration()))
	s.awaitHeld(2)

	// This is the way back from a deletion.
	s.patchRegistration("removal: {policy: Orphan}")
	s.Platform.AwaitGone(t, s.registration())
	s.wantNeverRemoved()
	s.start("removal: {policy: Orphan}")
	s.wantRunning(1, 2)

	s.selectOnly("shoot-1")
	s.Platform.AwaitGone(t, s.installation(s.member(2)))
	s.wantNeverRemoved()
}

func TestRemovalOfAnInstallationByHand(t *testing.T) {
	s := sharedStage(t, "by-hand", 1)
	s.start("")
	installation := s.installation(s.shoot)
	s.AwaitReady(t, installation)
	deleted := installation.UID
	s.Platform.Kubectl(t, "delete", "controllerinstallation", installation.Name, "--cascade=foreground", "--wait=false").Must(t)
	harness.Eventually(t, func() error {
		if s.AwaitReady(t, installation); installation.UID == deleted {
			return fmt.Errorf("%s has not been made again", installation.Name)
		}
		return nil
	})
	s.wantNeverRemoved()
}

func testLostLabel(s *stage) {
	s.selector = s.name
	s.label("on", 1, 2, 3)
	s.start("")
	s.label("", 2)
	s.awaitHeld(1)
	s.wantRunning(2)
	s.label("on", 2)
	s.awaitRun(1, "RolledOut")
	s.wantNeverRemoved()

	s.label("", 3)
	s.awaitHeld(1)
	installation := s.installation(s.member(3))
	harness.Check(s.t, s.Platform.Refresh(s.t, installation))
	s.Platform.Annotate(s.t, installation, install.AnnotationApproveRemoval, installation.Spec.Removal.Token)
	s.awaitRemoved(3)
	s.wantRunning(1, 2)
}

func testRemovalBudget(s *stage) {
	s.start("removal: {budgetPerHour: 3}")
	s.selectOnly("shoot-1, shoot-2, shoot-3, shoot-4")
	s.awaitRemoved(5, 6)

	// One of these would still fit.
	s.selectOnly("shoot-1, shoot-2")
	s.awaitHeld(2)
	s.wantRunning(3, 4)
	// Half undone, the edit fits the budget, and is still the one that was over it.
	s.selectOnly("shoot-1, shoot-2, shoot-3")
	s.awaitHeld(1)
	s.wantRunning(4)
	if spent := s.record().BudgetSpent; len(spent) != 2 {
		s.t.Errorf("the budget has paid for %v", spent)
	}
}
