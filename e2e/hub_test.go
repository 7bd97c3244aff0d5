//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestHubProcess(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Onboarding: true, HubStopped: true})
	lease := harness.Named[coordinationv1.Lease](common.HubNamespace, "trellis-hub")
	leader := func(t *testing.T) string {
		harness.Check(t, f.Platform.Refresh(t, lease))
		return ptr.Deref(lease.Spec.HolderIdentity, "")
	}
	var shoot *fleet.Shoot

	harness.Step(t, "with --skip-crds and no CRDs it says what to do", func(t *testing.T) {
		f.Trellis(t, "hub", "--skip-crds", "--health-addr", "0", "--metrics-addr", "0").MustFail(t, "lacks Trellis's CRDs")
	})
	harness.Step(t, "it starts and installs while onboarding is down", func(t *testing.T) {
		f.Onboarding.Stop()
		f.Hub.Start(t)
		shoot = registerCluster(t, f, harness.Namespace, "one", f.Shoots[0])
		installExampleOn(t, f, "web", "one")
		f.Hub.AwaitMetric(t, 0, "trellis_onboarding_up")
		harness.Check(t, f.Onboarding.Start(t.Context()))
		f.Hub.AwaitMetric(t, 1, "trellis_onboarding_up")
	})
	harness.Step(t, "a later onboarding outage stops nothing", func(t *testing.T) {
		f.Onboarding.Stop()
		f.Hub.AwaitMetric(t, 0, "trellis_onboarding_up")
		installExampleOn(t, f, "web", "one", "--set", "message=outage")
		for _, probe := range []string{"/healthz", "/readyz"} {
			_, err := harness.Get(t, f.Hub.HealthURL+probe)
			harness.Check(t, err)
		}
		harness.Check(t, f.Onboarding.Start(t.Context()))
		f.Hub.AwaitMetric(t, 1, "trellis_onboarding_up")
		f.Onboarding.Kubectl(t, "get", "namespace", common.HubNamespace).MustFail(t, "not found")
	})
	harness.Step(t, "it serves metrics and logs JSON without credentials", func(t *testing.T) {
		harness.Contains(t, f.Hub.Metrics(t), "trellis_connected_shoots 1", `controller_runtime_reconcile_total{controller="registry"`, "go_goroutines")
		token := holderOfKubeconfig(t, storedKubeconfig(t, f, harness.Namespace, "one")).token
		for line := range strings.Lines(f.Hub.Log()) {
			var entry struct{ Level, Msg string }
			if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level == "" || entry.Msg == "" || strings.Contains(line, token) {
				t.Errorf("bad log line: %s", line)
			}
		}
	})
	metricsFollowTheWork(t, f, shoot)
	harness.Step(t, "a taken port ends a hub with the cause", func(t *testing.T) {
		taken := strings.TrimPrefix(f.Hub.MetricsURL, "http://")
		f.Trellis(t, "hub", "--health-addr", "0", "--metrics-addr", taken).MustFail(t, taken, "address already in use")
	})

	// Under this name it does not get the shoot.
	standby := f.NewHub(t, "standby-5")
	harness.Step(t, "of two hubs only the shoot's owner touches it", func(t *testing.T) {
		standby.Start(t)
		installExampleOn(t, f, "web", "one", "--set", "message=two hubs")
		grantAccess(t, f, viewRequest("two-hubs", "one")).awaitWorks(t)
		if holder := leader(t); holder != f.Hub.Identity {
			t.Errorf("%q leads", holder)
		}
		const shootHost = `host="shoot"`
		if f.Hub.Metric(t, "rest_client_requests_total", shootHost) == 0 || standby.Metric(t, "rest_client_requests_total", shootHost) != 0 {
			t.Error("want requests to the shoot from its owner, and from it alone")
		}
		standby.AwaitMetric(t, 0, "trellis_connected_shoots")
		wantOnlyTheLeaderToReport(t, f.Hub, standby)
		for _, controller := range []string{`controller="demand"`, `controller="rollout"`} {
			const passes = "controller_runtime_reconcile_total"
			if f.Hub.Metric(t, passes, controller) == 0 || standby.Metric(t, passes, controller) != 0 {
				t.Errorf("want passes of %s on the leader, and there alone", controller)
			}
		}
	})
	harness.Step(t, "a graceful stop hands over, and disturbs nothing", func(t *testing.T) {
		f.AwaitReady(t, shoot)
		version, writes := shoot.ResourceVersion, len(f.Shoots[0].HubWrites(t))
		f.Hub.Stop(t)
		if leader(t) == f.Hub.Identity {
			t.Error("the stopped hub did not give up the Lease")
		}
		standby.AwaitMetric(t, 1, "trellis_connected_shoots")
		awaitSeries(t, standby, series{`trellis_leader`: 1, `trellis_shoots{connection="kubeconfig",state="Ready"}`: 1})
		grantAccess(t, f, viewRequest("handed-over", "one")).awaitWorks(t)
		for _, write := range f.Shoots[0].HubWrites(t)[writes:] {
			if !strings.Contains(write.Name, "handed-over") {
				t.Errorf("the handover caused %s", write)
			}
		}
		if f.AwaitReady(t, shoot); shoot.ResourceVersion != version {
			t.Errorf("the handover changed the Shoot: %+v", shoot.Status)
		}
		installExampleOn(t, f, "web", "one", "--set", "message=standby")
	})
	harness.Step(t, "a hub that loses the Lease exits", func(t *testing.T) {
		f.Platform.Edit(t, lease, func() {
			lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds, lease.Spec.RenewTime = new("other"), new(int32(3600)), new(metav1.NowMicro())
		})
		harness.Eventually(t, func() error {
			select {
			case <-standby.Process().Done():
				return nil
			default:
				return fmt.Errorf("it still runs, and %q leads", leader(t))
			}
		})
		harness.Contains(t, fmt.Sprint(standby.Process().Wait(t.Context())), "exit status 1", "leader election lost")
	})
}
