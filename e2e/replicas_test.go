//go:build e2e

package e2e

import (
	"syscall"
	"testing"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/pershoot"
)

// Beside the replica hub, the replica other gets shoot-2, but not shoot-1. Spokes and people reach only the first one's gateway.
func TestReplicasShareShoots(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2, Gateway: true, Unregistered: true})
	direct, behindSpoke := f.Shoots[0], f.Shoots[1]
	registerCluster(t, f, harness.Namespace, direct.Name, direct)
	joinThroughSpoke(t, f, behindSpoke)
	a := addonOn(t, f, "shared")
	a.selector = "!absent"
	a.install(a.chart("1.0.0", nil))
	other := f.NewHub(t, "other")
	awaitConnected := func(t *testing.T, first, second float64) {
		t.Helper()
		other.AwaitMetric(t, second, "trellis_connected_shoots")
		f.Hub.AwaitMetric(t, first, "trellis_connected_shoots")
	}
	step := func(name string, run func(t *testing.T)) {
		harness.Step(t, name, func(t *testing.T) { a.t = t; run(t) })
	}

	step("a new replica takes its share, and its spoke comes through the other", func(t *testing.T) {
		writes := len(direct.HubWrites(t)) + len(behindSpoke.HubWrites(t))
		other.Start(t)
		awaitConnected(t, 1, 1)
		other.AwaitMetric(t, 1, "trellis_spoke_tunnels")
		if more := len(direct.HubWrites(t)) + len(behindSpoke.HubWrites(t)) - writes; more > 0 {
			t.Errorf("the handover caused %d writes", more)
		}
		if other.Metric(t, "rest_client_requests_total", `host="shoot"`) > 0 || other.Metric(t, "rest_client_requests_total", `host="spoke"`) == 0 {
			t.Error("want the new replica to call its own shoot, which has the spoke, and no other")
		}
	})
	step("a plan and a rollout span both", func(t *testing.T) {
		next := a.chart("1.1.0", nil)
		wantPlanOutline(t, a.planJSON(1, a.planArgs(next)...), "shared Upgrade Planned 1[shoot-1 shoot-2]")
		a.install(next)
		for _, hub := range []*harness.Hub{f.Hub, other} {
			if got, want := hub.Metric(t, "trellis_release_operations_total"), map[*harness.Hub]float64{f.Hub: 3, other: 1}[hub]; got != want {
				t.Errorf("%s has run %v actions, want %v", hub.Identity, got, want)
			}
		}
	})
	step("a person comes through the other too, until revoked", func(t *testing.T) {
		request := viewRequest("across", behindSpoke.Name)
		holder := grantAccess(t, f, request)
		holder.awaitWorks(t)
		harness.Check(t, f.Platform.Delete(t.Context(), request))
		holder.awaitRefused(t)
	})
	step("a second Shoot for a cluster is refused on whichever replica", func(t *testing.T) {
		// The name "one" goes to the replica other.
		f.Apply(t, `{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: one, namespace: default}, spec: {connection: {kubeconfig: {secretRef: {name: shoot-1}}}}}`)
		f.AwaitNotReady(t, harness.Named[fleet.Shoot](harness.Namespace, "one"), pershoot.ReasonDuplicate)
		awaitConnected(t, 1, 1)
	})
	step("a frozen replica's shoots are taken over, and it undoes nothing when it wakes", func(t *testing.T) {
		harness.Check(t, other.Process().Signal(syscall.SIGSTOP))
		f.Hub.AwaitMetric(t, 2, "trellis_connected_shoots")
		a.patchDeployment("{helm: {values: {message: newer}}}")
		a.awaitMessage(behindSpoke, "newer")
		a.awaitHistory(behindSpoke, thereAndBack)
		harness.Check(t, other.Process().Signal(syscall.SIGCONT))
		awaitConnected(t, 1, 1)
		a.awaitPass(behindSpoke)
		a.wantHistory(behindSpoke, thereAndBack)
	})
}
