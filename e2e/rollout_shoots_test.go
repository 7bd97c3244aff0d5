//go:build e2e

package e2e

import (
	"context"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func testJoiningShoots(s *stage) {
	s.selector = s.name
	s.label("early", 1)
	s.label("late", 2)
	s.start("rollout: {waves: [{name: early, shootSelector: {matchLabels: {NAME: early}}}, {name: late, approval: Manual}]}")
	s.change("image: 'app:2'")
	s.awaitRun(2, "AwaitingApproval")

	s.label("early", 3)
	s.label("late", 4)
	s.AwaitReady(s.t, s.installation(s.member(3)))
	s.AwaitReady(s.t, s.installation(s.member(4)))
	s.wantImages("app:2", "app:1", "app:2", "app:1")
	s.steer("approve", "--wave", "late", "--yes")
	s.awaitRun(2, "RolledOut")
	s.wantHistories(changedOnce, changedOnce, untouched, changedOnce)
}

// setWindow gives a shoot a daily window of four hours, until the test ends.
func (s *stage) setWindow(number int, opensIn time.Duration) {
	s.t.Helper()
	// Etc/GMT-9 is nine hours ahead, so a hub that ignored the zone would be wrong about open and closed.
	start := time.Now().Add(opensIn).In(time.FixedZone("", 9*60*60)).Format("15:04")
	shoot := s.shootObject(number)
	s.Platform.Edit(s.t, shoot, func() {
		shoot.Spec.MaintenanceWindows = []fleet.MaintenanceWindow{{Start: start, Duration: metav1.Duration{Duration: 4 * time.Hour}, TimeZone: "Etc/GMT-9"}}
	})
	s.t.Cleanup(func() {
		harness.Check(s.t, s.Platform.Patch(context.Background(), shoot, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"maintenanceWindows":null}}`))))
	})
	s.AwaitReady(s.t, shoot)
}

func testMaintenanceWindow(s *stage) {
	const closed, open = 14 * time.Hour, -time.Hour
	s.start("")
	s.setWindow(1, closed)
	s.change("image: 'app:2', brokenOn: shoot-1")
	harness.Contains(s.t, s.awaitRun(2, "Held"), "shoot-1", "maintenance window")
	s.wantHistories(untouched, changedOnce)

	s.setWindow(2, closed)
	s.setWindow(1, open)
	s.awaitRun(2, "RolledBack")
	s.wantHistories(thereAndBack)
	s.wantImages("app:1")
}

func testUnreachableShoot(s *stage) {
	t := s.t
	s.start("")
	away := s.shootObject(1)
	kubeconfig := storedKubeconfig(t, s.Fleet, harness.Namespace, away.Name)
	proxy := harness.NewProxy(t, s.shoot)
	proxy.BlackHole()
	storeKubeconfig(t, s.Fleet, away.Name, proxy.Kubeconfig(t))
	s.AwaitNotReady(t, away, "")

	s.change("image: 'app:2'")
	s.awaitWaves(2, "Progressing", install.WaveProgress{Name: "(all)", Passed: true, Shoots: 3, Healthy: 2, Away: 1})
	s.wantPhases(install.PhaseComplete, install.PhaseComplete)
	s.wantHistories(untouched, changedOnce)

	storeKubeconfig(t, s.Fleet, away.Name, kubeconfig)
	s.awaitRun(2, "RolledOut")
	s.wantHistories(changedOnce)
}

func TestRolloutDoesNotBlameAnUnhealthyShoot(t *testing.T) {
	s := sharedStage(t, "unhealthy", 3)
	s.start("")
	s.setWorkloadStatus(2, 0, appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Reason: "ProgressDeadlineExceeded"})
	s.awaitRun(1, "ShootsFailed")

	s.change("image: 'app:2', brokenOn: shoot-2")
	harness.Contains(t, s.awaitRun(2, "ShootsFailed"), "2 of 3", "shoot-2")
	s.wantPhases(install.PhaseComplete, install.PhaseComplete)
	s.wantImages("app:2", "app:2-broken", "app:2")
}
