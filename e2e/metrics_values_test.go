//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// metricsFollowTheWork has steps for a lone hub whose one shoot has one healthy install. It leaves the fleet so.
func metricsFollowTheWork(t *testing.T, f *harness.Fleet, shoot *fleet.Shoot) {
	s := stageOn(t, f, "counted", 1)
	s.selector = "name=" + shoot.Name
	awaitSeries(t, f.Hub, series{
		`trellis_leader`: 1, `trellis_owned_shards`: 64, `trellis_shoots{connection="kubeconfig",state="Ready"}`: 1,
		`trellis_installs{state="Ready"}`: 1, `trellis_releases{state="Ready"}`: 1, `trellis_rollouts{phase="Complete"}`: 1,
	})
	healthy := scrapeOf(t, f.Hub).own()
	want := maps.Clone(healthy)
	// The rest moves with time, or with the accounts that the hub keeps for itself.
	maps.DeleteFunc(want, func(name string, _ float64) bool {
		return strings.Contains(name, "_bucket{") || strings.Contains(name, "_sum") || strings.Contains(name, "Impersonation")
	})
	// changed also checks that no other series has moved.
	changed := func(t *testing.T, changes series) {
		t.Helper()
		for name, change := range changes {
			want[name] += change
		}
		awaitSeries(t, f.Hub, want)
	}
	step := func(name string, run func(t *testing.T)) {
		harness.Step(t, "metrics: "+name, func(t *testing.T) { s.t = t; run(t) })
	}
	const (
		deploys, timedDeploys = `trellis_release_operations_total{operation="deploy",result="Succeeded"}`, `trellis_release_duration_seconds_count{operation="deploy"}`
		runs, timedRuns       = `trellis_rollout_runs_started_total{trigger="Revision"}`, `trellis_rollout_duration_seconds_count`
		completeRuns          = `trellis_rollout_runs_ended_total{result="Complete"}`
		readyInstalls         = `trellis_installs{state="Ready"}`
		readyReleases         = `trellis_releases{state="Ready"}`
		completeRollouts      = `trellis_rollouts{phase="Complete"}`
	)

	step("a healthy fleet fires no alert", func(t *testing.T) {
		quiet := alertCase{why: "as scraped"}
		runAlertCases(t, chartRules(t), healthy, []alertCase{quiet})
	})
	step("an install", func(t *testing.T) {
		s.start("")
		changed(t, series{deploys: 1, timedDeploys: 1, runs: 1, completeRuns: 1, timedRuns: 1, readyInstalls: 1, readyReleases: 1, completeRollouts: 1})
		if took := `trellis_release_duration_seconds_sum{operation="deploy"}`; scrapeOf(t, f.Hub).own()[took] <= healthy[took] {
			t.Error("the install took no time")
		}
	})
	step("a repair", func(t *testing.T) {
		s.awaitPass(s.shoot)
		changed(t, series{`trellis_drift_detections_total`: 1, `trellis_drift_repairs_total`: 1})
	})
	step("drift during a hold, and a pin", func(t *testing.T) {
		f.MustTrellis(t, "hold", shoot.Name, s.name, "--for", "1h")
		f.MustTrellis(t, "pin", shoot.Name, "web")
		s.editByHand("held")
		changed(t, series{`trellis_holds`: 1, `trellis_pins`: 1, `trellis_drift_detections_total`: 1, `trellis_releases_drifted{reason="Held"}`: 1})
		f.MustTrellis(t, "unhold", shoot.Name, s.name)
		f.MustTrellis(t, "unpin", shoot.Name, "web")
		changed(t, series{`trellis_holds`: -1, `trellis_pins`: -1, `trellis_drift_repairs_total`: 1, `trellis_releases_drifted{reason="Held"}`: -1})
	})
	step("a rollout that fails, and goes back", func(t *testing.T) {
		s.change("image: 'app:broken'")
		s.awaitRun(2, "RolledBack")
		failed := series{
			readyInstalls: -1, `trellis_installs{state="Failed"}`: 1, `trellis_installs_failed{reason="RolledBack"}`: 1,
			readyReleases: -1, `trellis_releases{state="Pending"}`: 1, completeRollouts: -1, `trellis_rollouts{phase="RolledBack"}`: 1,
		}
		changed(t, merged(failed, series{deploys: 2, timedDeploys: 2, runs: 1, `trellis_rollout_runs_ended_total{result="RolledBack"}`: 1}))

		s.change("image: null")
		for name := range failed {
			failed[name] *= -1
		}
		s.awaitRun(3, "RolledOut")
		changed(t, merged(failed, series{runs: 1, completeRuns: 1, timedRuns: 1}))
	})
	step("drift that is only reported", func(t *testing.T) {
		s.patchDeployment("{repair: Report}")
		s.awaitRun(4, "RolledOut")
		s.editByHand("reported")
		changed(t, series{
			runs: 1, completeRuns: 1, timedRuns: 1,
			`trellis_drift_detections_total`: 1, `trellis_drift_reports_total`: 1, `trellis_releases_drifted{reason="ReportOnly"}`: 1,
		})
	})
	step("a removal that waits for approval", func(t *testing.T) {
		harness.Check(t, f.Platform.Delete(t.Context(), s.registration()))
		changed(t, series{
			`trellis_removals_waiting`: 1, readyReleases: -1, `trellis_releases{state="Held"}`: 1,
			readyInstalls: -1, `trellis_installs{state="Deleting"}`: 1,
		})
		s.uninstall()
		changed(t, series{
			`trellis_removals_waiting`: -1, `trellis_releases{state="Held"}`: -1, `trellis_installs{state="Deleting"}`: -1,
			completeRollouts: -1, `trellis_releases_drifted{reason="ReportOnly"}`: -1,
			`trellis_release_operations_total{operation="uninstall",result="Succeeded"}`: 1, `trellis_release_duration_seconds_count{operation="uninstall"}`: 1,
		})
	})
	step("access that is granted, revoked, and expires", func(t *testing.T) {
		const granted, inForce = `trellis_access_events_total{credential="Token",event="granted"}`, `trellis_access_requests{credential="Token",state="Ready"}`
		request := viewRequest("counted", shoot.Name)
		grantAccess(t, f, request)
		changed(t, series{granted: 1, inForce: 1})
		harness.Check(t, f.Platform.Delete(t.Context(), request))
		changed(t, series{inForce: -1, `trellis_access_events_total{credential="Token",event="revoked"}`: 1})

		request = viewRequest("counted-until", shoot.Name)
		request.Spec.TTL = &metav1.Duration{Duration: time.Hour}
		grantAccess(t, f, request)
		f.Platform.Annotate(t, request, fleet.AnnotationCreatedAt, time.Now().Add(-time.Hour).UTC().Format(time.RFC3339))
		changed(t, series{
			granted: 1, `trellis_access_events_total{credential="Token",event="expired"}`: 1, `trellis_access_requests{credential="Token",state="Expired"}`: 1,
		})
	})
	step("none of that has added a series, or named a shoot", func(t *testing.T) {
		last := scrapeOf(t, f.Hub)
		if before, after := sets.KeySet(healthy), sets.KeySet(last.own()); !before.Equal(after) {
			t.Errorf("these series came or went: %v", sets.List(before.SymmetricDifference(after)))
		}
		private := []string{shoot.Name, s.name, "web", strings.TrimPrefix(s.shoot.Config().Host, "https://")}
		for _, sample := range last.samples {
			for _, value := range sample.Metric {
				if slices.Contains(private, string(value)) {
					t.Errorf("%s grows with the fleet", sample.Metric)
				}
			}
		}
	})
}

func wantOnlyTheLeaderToReport(t *testing.T, leader, standby *harness.Hub) {
	t.Helper()
	awaitSeries(t, leader, series{`trellis_leader`: 1, `trellis_shoots{connection="kubeconfig",state="Ready"}`: 1})
	awaitSeries(t, standby, series{`trellis_leader`: 0})
	if reported := scrapeOf(t, standby).named("trellis_shoots"); len(reported) > 0 {
		t.Errorf("a replica that does not lead has %v", reported)
	}
}

func merged(first, second series) series {
	both := maps.Clone(first)
	maps.Copy(both, second)
	return both
}
