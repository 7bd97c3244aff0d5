//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
)

// alertCase is a fleet that differs from a healthy one from the first minute on.
type alertCase struct {
	why   string
	fault series
	// steps holds series that change, a value a minute, as promtool writes them.
	steps map[string]string
	// without leaves out the series that begin with it.
	without string

	// alert is the only one that fires, once its time is up. Without it, none does until the end.
	alert, value string
	labels       map[string]string
	// late is how long after the start the alert's expression becomes true.
	late time.Duration
	// end is two hours by default.
	end time.Duration
}

func alertCases() []alertCase {
	const (
		ready, away = `trellis_shoots{connection="kubeconfig",state="Ready"}`, `trellis_shoots{connection="kubeconfig",state="Progressing"}`
		unreachable = `trellis_shoots_not_ready{reason="Unreachable"}`
		conflicts   = `trellis_installs_failed{reason="ShootsFailed"}`
		audit       = `trellis_audit_write_failures_total`
	)
	reason := func(value string) map[string]string { return map[string]string{"reason": value} }
	return []alertCase{
		{why: "a healthy fleet"},
		{why: "a hub without shoots", fault: series{ready: 0}},
		{why: "what people have chosen, and what passes by itself", end: 25 * time.Hour, fault: series{
			`trellis_shoots_not_ready{reason="AwaitingJoin"}`: 1, `trellis_holds`: 1, `trellis_pins`: 1, `trellis_releases_drifted{reason="Held"}`: 1,
			`trellis_installs_failed{reason="Undone"}`: 1, `trellis_installs_failed{reason="ShootsReadOnly"}`: 1,
			`trellis_rollouts_waiting{reason="Soaking"}`: 1, `trellis_rollouts_waiting{reason="RolloutPaused"}`: 1,
			`trellis_oldest_deletion_age_seconds{kind="Shoot"}`: 3000,
		}},
		{why: "a short outage of the whole fleet", steps: map[string]string{unreachable: "10x8 0x120"}},
		{why: "one failed write of the audit log", steps: map[string]string{audit: "0x5 1x120"}},

		{why: "nothing is scraped", without: "trellis_", alert: "TrellisHubDown"},
		{why: "nobody leads", without: "trellis_shoots", fault: series{`trellis_leader`: 0, `trellis_onboarding_up`: 0}, alert: "TrellisHubDown"},
		{why: "a replica's share is not taken over", fault: series{`trellis_owned_shards`: 33}, alert: "TrellisShardsUnserved", value: "31"},
		{why: "onboarding is down", fault: series{`trellis_onboarding_up`: 0}, alert: "TrellisOnboardingDown"},
		{why: "the audit log stays broken", steps: map[string]string{audit: "0+1x120"}, late: time.Minute, alert: "TrellisAuditLogFailing"},
		{why: "half of the shoots are away", fault: series{ready: 5, away: 5, unreachable: 5}, alert: "TrellisShootsNotReady", labels: reason("Unreachable"), value: "5"},
		{why: "both shoots of a small fleet are away", fault: series{ready: 0, away: 2, unreachable: 2}, alert: "TrellisShootsNotReady", labels: reason("Unreachable"), value: "2"},
		{why: "most shoots are away", fault: series{ready: 4, away: 6, unreachable: 6}, alert: "TrellisFleetUnreachable", value: "6"},
		{
			why: "an election does not start an alert's time again", alert: "TrellisShootsNotReady", labels: reason("Unreachable"), value: "1",
			steps: map[string]string{unreachable: "1x6 stale", `trellis_shoots_not_ready{instance="next",reason="Unreachable"}`: "_x8 1x120"},
		},
		{
			why: "a finalizer holds a Shoot", fault: series{`trellis_oldest_deletion_age_seconds{kind="Shoot"}`: 3700},
			alert: "TrellisDeletionStuck", labels: map[string]string{"kind": "Shoot"},
		},
		{why: "a run was rolled back", fault: series{`trellis_installs_failed{reason="RolledBack"}`: 2}, alert: "TrellisRolloutFailed", labels: reason("RolledBack"), value: "2"},
		{why: "a chart cannot be fetched", fault: series{`trellis_installs_failed{reason="FetchFailed"}`: 1}, alert: "TrellisInstallFailed", labels: reason("FetchFailed"), value: "1"},
		{why: "a conflict has no release", fault: series{conflicts: 1}, alert: "TrellisInstallFailed", labels: reason("ShootsFailed"), value: "1"},
		{
			why: "failed releases fire one alert, not two", alert: "TrellisReleasesFailed", labels: reason("Unhealthy"), value: "3",
			fault: series{conflicts: 1, `trellis_releases{state="Failed"}`: 3, `trellis_releases_failed{reason="Unhealthy"}`: 3},
		},
		{why: "a wave is not approved", fault: series{`trellis_rollouts_waiting{reason="AwaitingApproval"}`: 1}, alert: "TrellisChangeWaiting"},
		{why: "a removal is not approved", fault: series{`trellis_removals_waiting`: 4}, alert: "TrellisChangeWaiting"},
		{why: "drift is reported", fault: series{`trellis_releases_drifted{reason="ReportOnly"}`: 2}, alert: "TrellisDriftNotRepaired", value: "2"},
		{why: "an account outlives its ttl", fault: series{`trellis_access_revocations_pending`: 1}, alert: "TrellisAccessNotRevoked", value: "1"},
		{why: "a token is not renewed", fault: series{`trellis_access_renewals_failing`: 1}, alert: "TrellisTokenRenewalFailing", value: "1"},
	}
}

func alertsFireOnTheirFaults(t *testing.T, rules ruleGroups, live scrape) {
	healthy := live.own()
	for name := range healthy {
		healthy[name] = 0
	}
	maps.Copy(healthy, series{`trellis_leader`: 1, `trellis_owned_shards`: 64, `trellis_onboarding_up`: 1, `trellis_shoots{connection="kubeconfig",state="Ready"}`: 10})
	cases := alertCases()
	for name := range rules.alerts() {
		if !slices.ContainsFunc(cases, func(c alertCase) bool { return c.alert == name }) {
			t.Errorf("no case fires %s", name)
		}
	}
	runAlertCases(t, rules, healthy, cases)
}

// The file of `promtool test rules`.
type (
	ruleTests struct {
		RuleFiles []string   `json:"rule_files"`
		Tests     []ruleTest `json:"tests"`
	}
	ruleTest struct {
		Name     string         `json:"name"`
		Interval string         `json:"interval"`
		Input    []inputSeries  `json:"input_series"`
		Alerts   []alertsAtTime `json:"alert_rule_test"`
	}
	inputSeries struct {
		Series string `json:"series"`
		Values string `json:"values"`
	}
	alertsAtTime struct {
		Time   model.Duration `json:"eval_time"`
		Name   string         `json:"alertname"`
		Firing []firingAlert  `json:"exp_alerts"`
	}
	firingAlert struct {
		Labels      map[string]string `json:"exp_labels"`
		Annotations map[string]string `json:"exp_annotations"`
	}
)

func runAlertCases(t *testing.T, rules ruleGroups, healthy series, cases []alertCase) {
	t.Helper()
	// promtool's time goes into loading series, so it gets only those that a rule reads.
	read := map[string]bool{}
	for _, rule := range rules.alerts() {
		for _, selector := range parseQuery(t, rule.Expr).selectors {
			read[selector.metric] = true
		}
	}
	file := ruleTests{RuleFiles: []string{"rules.yaml"}}
	for _, c := range cases {
		for name := range c.fault {
			if _, exists := healthy[name]; !exists {
				t.Fatalf("%s: the hub has no series %s", c.why, name)
			}
		}
		file.Tests = append(file.Tests, c.test(rules.alerts(), healthy, read))
	}
	runPromtool(t, map[string]string{"rules.yaml": asYAML(t, rules), "tests.yaml": asYAML(t, file)}, "test", "rules", "tests.yaml")
}

func (c alertCase) test(alerts map[string]alertRule, healthy series, read map[string]bool) ruleTest {
	end := cmp.Or(c.end, 2*time.Hour)
	times := []time.Duration{5 * time.Minute, 10 * time.Minute, 15 * time.Minute, time.Hour, end}
	if c.alert != "" {
		end = c.late + time.Duration(alerts[c.alert].For)
		times = []time.Duration{end - time.Minute, end}
	}

	test := ruleTest{Name: c.why, Interval: "1m"}
	for name, value := range merged(healthy, c.fault) {
		if metric, _, _ := strings.Cut(name, "{"); read[metric] && c.steps[name] == "" && (c.without == "" || !strings.HasPrefix(name, c.without)) {
			test.Input = append(test.Input, inputSeries{name, fmt.Sprintf("%v+0x%d", value, end/time.Minute)})
		}
	}
	for name, values := range c.steps {
		test.Input = append(test.Input, inputSeries{name, values})
	}
	for _, at := range times {
		for name, rule := range alerts {
			want := alertsAtTime{Time: model.Duration(at), Name: name}
			if name == c.alert && at == end {
				want.Firing = []firingAlert{c.firing(rule)}
			}
			test.Alerts = append(test.Alerts, want)
		}
	}
	return test
}

func (c alertCase) firing(rule alertRule) firingAlert {
	alert := firingAlert{Labels: maps.Clone(rule.Labels), Annotations: map[string]string{}}
	maps.Copy(alert.Labels, c.labels)
	replacements := []string{"{{ $value }}", c.value}
	for name, value := range c.labels {
		replacements = append(replacements, "{{ $labels."+name+" }}", value)
	}
	for name, text := range rule.Annotations {
		alert.Annotations[name] = strings.NewReplacer(replacements...).Replace(text)
	}
	return alert
}
