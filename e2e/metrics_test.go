//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/cli"
	"github.com/trellis-hub/trellis/internal/metrics"
)

// maxSeries is what docs/monitoring.md promises of the leader's own metrics.
const maxSeries = 300

func TestMonitoring(t *testing.T) {
	t.Parallel()
	hub := harness.Shared(t).Hub
	awaitSeries(t, hub, series{`trellis_leader`: 1})
	live, rules, dashboard := scrapeOf(t, hub), chartRules(t), chartDashboard(t)
	page, err := os.ReadFile("../docs/monitoring.md")
	harness.Check(t, err)

	t.Run("the series are few", func(t *testing.T) {
		if count := len(live.own()); count > maxSeries {
			t.Errorf("there are %d series, want at most %d", count, maxSeries)
		}
		harness.Contains(t, string(page), fmt.Sprintf("at most %d series", maxSeries))
	})
	t.Run("a mistake in a query is found", func(t *testing.T) { mistakesInQueriesAreFound(t, live) })
	t.Run("alerts read what exists", func(t *testing.T) {
		for name, rule := range rules.alerts() {
			if err := parseQuery(t, rule.Expr).checkAgainst(live); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
	t.Run("alerts fire on their faults", func(t *testing.T) { alertsFireOnTheirFaults(t, rules, live) })
	t.Run("alerts say what to do", func(t *testing.T) { alertsSayWhatToDo(t, rules, string(page)) })
	t.Run("panels read what exists", func(t *testing.T) { panelsReadWhatExists(t, dashboard, live) })
	t.Run("panels are whole", func(t *testing.T) { panelsAreWhole(t, dashboard) })
	t.Run("panels are PromQL", func(t *testing.T) { panelsArePromQL(t, dashboard) })
	t.Run("the page lists every metric", func(t *testing.T) { pageListsMetrics(t, live, string(page)) })
	t.Run("the fleet's reasons are those of conditions", func(t *testing.T) {
		known, err := os.ReadFile("../docs/troubleshooting.md")
		harness.Check(t, err)
		for _, metric := range []string{"trellis_shoots_not_ready", "trellis_installs_failed", "trellis_releases_failed", "trellis_releases_drifted", "trellis_rollouts_waiting"} {
			for _, labels := range live.named(metric) {
				if reason := string(labels["reason"]); reason != metrics.Other && !strings.Contains(string(known), "`"+reason+"`") {
					t.Errorf("%s has a reason that docs/troubleshooting.md does not know", labels)
				}
			}
		}
	})
}

func alertsSayWhatToDo(t *testing.T, rules ruleGroups, page string) {
	alerts := rules.alerts()
	if diff := cmp.Diff(slices.Sorted(maps.Keys(alerts)), slices.Sorted(slices.Values(submatches(`(?m)^### (Trellis\w+)$`, page)))); diff != "" {
		t.Errorf("-rules +page:\n%s", diff)
	}
	for name, rule := range alerts {
		harness.Contains(t, page, fmt.Sprintf("### %s\n\n`%s` after %s.", name, rule.Labels["severity"], rule.For))
		commands := submatches("`((?:trellis|kubectl) .+?)`", rule.Annotations["description"])
		if rule.Annotations["summary"] == "" || len(commands) == 0 || rule.Annotations["runbook"] != "docs/monitoring.md#"+strings.ToLower(name) {
			t.Errorf("%s lacks a summary, a command or its section: %v", name, rule.Annotations)
		}
		for _, line := range commands {
			if words := strings.Fields(line); words[0] == "trellis" {
				command, args, err := cli.Root().Find(words[1:])
				if err != nil || command.HasSubCommands() || command.ParseFlags(args) != nil {
					t.Errorf("%s: there is no `%s`", name, line)
				}
			}
		}
	}
}

// pageListsMetrics compares rows that begin as | `name{label, label}` | type |, and wants each label's values somewhere.
func pageListsMetrics(t *testing.T, live scrape, page string) {
	var rows []string
	unlisted := sets.New[string]()
	for name, kind := range live.kinds {
		if !strings.HasPrefix(name, "trellis_") {
			continue
		}
		labels := sets.New[string]()
		for _, metric := range slices.Concat(live.named(name), live.named(name+"_count")) {
			for label, value := range metric {
				if label == model.MetricNameLabel {
					continue
				}
				if labels.Insert(string(label)); !strings.Contains(page, "`"+string(value)+"`") {
					unlisted.Insert(string(value))
				}
			}
		}
		rows = append(rows, fmt.Sprintf("`%s` | %s", strings.TrimSuffix(name+"{"+strings.Join(sets.List(labels), ", ")+"}", "{}"), kind))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(submatches("(?m)^\\| (`trellis_.+?` \\| \\w+) \\|", page)))); diff != "" {
		t.Errorf("-hub +page:\n%s", diff)
	}
	if unlisted.Len() > 0 {
		t.Errorf("the page lacks the label values %v", sets.List(unlisted))
	}
}

func TestChartMonitoringValues(t *testing.T) {
	t.Parallel()
	if plain := renderChart(t, "trellis-hub", common.HubNamespace).Must(t).Stdout; strings.Contains(plain, "PrometheusRule") || strings.Contains(plain, "grafana") {
		t.Error("the default hub has rules or a dashboard")
	}

	tuned := renderTemplate[prometheusRule](t, "prometheusrule.yaml", `
prometheusRule:
  enabled: true
  labels: {release: "1"}
  alertLabels: {team: "a: b"}
  runbookURL: https://docs.example.org/monitoring
  alerts:
    TrellisShootsNotReady: {for: 2h, severity: page}
    TrellisAccessNotRevoked: {enabled: false}
    TrellisTokenRenewalFailing: {enabled: false}
`)
	want := chartRules(t).alerts()
	delete(want, "TrellisAccessNotRevoked")
	delete(want, "TrellisTokenRenewalFailing")
	for name, rule := range want {
		rule.Labels["team"], rule.Annotations["runbook_url"] = "a: b", "https://docs.example.org/monitoring#"+strings.ToLower(name)
		if name == "TrellisShootsNotReady" {
			harness.Check(t, rule.For.Set("2h"))
			rule.Labels["severity"], want[name] = "page", rule
		}
	}
	if diff := cmp.Diff(want, tuned.Spec.alerts()); diff != "" || tuned.Labels["release"] != "1" {
		t.Errorf("the labels are %v, and the alerts (-want +got):\n%s", tuned.Labels, diff)
	}

	config := renderTemplate[corev1.ConfigMap](t, "grafana-dashboard.yaml", "grafanaDashboard: {enabled: true, namespace: monitoring, annotations: {grafana_folder: Platform}}")
	if config.Namespace != "monitoring" || config.Labels["grafana_dashboard"] != "1" || config.Annotations["grafana_folder"] != "Platform" {
		t.Errorf("the dashboard's ConfigMap has %+v", config.ObjectMeta)
	}

	for set, says := range map[string]string{
		"alerts.TrellisHubDwon.for=1h":   "there is no alert TrellisHubDwon; there are TrellisHubDown,",
		"alerts.TrellisHubDown.for=soon": "/alerts/TrellisHubDown/for",
		"alerts.TrellisHubDown.expr=up":  "expr",
		"alertLabels.on-call=a":          "on-call",
		"runbookURL=docs.example.org":    "/runbookURL",
	} {
		renderChart(t, "trellis-hub", common.HubNamespace, "--set", "prometheusRule.enabled=true,prometheusRule."+set).MustFail(t, says)
	}
}
