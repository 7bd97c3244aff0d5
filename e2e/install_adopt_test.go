//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"
	"time"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestFailedAdoptionUninstallsNothing(t *testing.T) {
	s := sharedStage(t, "adopt-fails", 2)
	chart := s.chart("1.0.0", chartTree{"templates/workload.yaml": workloadTemplate})
	for _, member := range s.members {
		member.Helm(t, "install", s.name, chart, "-n", s.name, "--create-namespace").Must(t)
	}
	before := s.workload(1).UID

	s.try(chart).MustFail(t, "--adopt")
	s.wantHistories(untouched)
	s.try(chart, "--adopt", "--set", "image=app:broken").MustFail(t, "shoot-1")
	s.wantHistories(changedOnce, untouched)

	s.install(chart, "--adopt")
	s.wantImages("app:1")
	if s.workload(1).UID != before {
		t.Fatal("the workload was made anew")
	}
}

func TestAdoptionFollowsTheWaves(t *testing.T) {
	s := sharedStage(t, "adopt-waves", 2)
	for _, member := range s.members {
		member.Helm(t, "install", s.name, s.chart("1.0.0", nil), "-n", s.name, "--create-namespace").Must(t)
	}
	const waves = "\n  rollout: {waves: [{name: canary, shootSelector: {matchLabels: {name: shoot-1}}}, {name: rest, approval: Manual}]}"
	forGit := s.submit(s.publish(nil, "1.0.0"), "--version", "1.0.0", "--adopt", "--dry-run", "-o", "yaml").Must(t).Stdout
	s.Platform.ApplyYAML(t, strings.Replace(forGit, "\n  deployment:", waves+"\n  deployment:", 1), "--server-side").Must(t)

	s.awaitRun(1, "AwaitingApproval")
	s.wantMoved(1, 1)
	s.wantHistories(changedOnce, untouched)
	if writes := s.writes(s.member(2)); len(writes) > 0 {
		t.Fatalf("before its wave, shoot-2 got %v", writes)
	}
	s.steer("approve", "--yes")
	s.awaitRun(1, "RolledOut")
	s.wantHistories(changedOnce)
}

func TestAdoptionYieldsToTheOldOwner(t *testing.T) {
	a := sharedAddon(t, "adopt-rival")
	sync := func(message string) {
		a.shoot.ApplyYAML(t, a.expand(`{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: NAME}, data: {version: 1.0.0, message: `+message+`}}`),
			"--server-side", "--force-conflicts", "--field-manager=argocd-controller").Must(t)
	}
	a.kubectl("create", "namespace", a.name)
	sync("hello")
	a.install(a.chart("1.0.0", nil), "--adopt")

	// Only a write after the installation was made counts, and both are stamped in whole seconds.
	installation := a.installation(a.shoot)
	a.AwaitReady(t, installation)
	harness.Eventually(t, func() error {
		if time.Since(installation.CreationTimestamp.Time) < time.Second {
			return errors.New("the installation is from this second")
		}
		return nil
	})
	sync("from-git")
	harness.Contains(t, a.AwaitNotReady(t, installation, install.ReasonOwnerActive).Message, "Argo CD", "kubectl delete controllerinstallation")
	a.awaitMessage(a.shoot, "from-git")

	harness.Check(t, a.Platform.Delete(t.Context(), installation))
	a.awaitMessage(a.shoot, "hello")
	a.awaitRollout()
}
