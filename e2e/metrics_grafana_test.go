//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"regexp"
	"slices"
	"testing"

	"github.com/VictoriaMetrics/metricsql"
	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/e2e/harness"
)

type grafanaDashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []grafanaPanel
}

type grafanaPanel struct {
	ID                       int
	Type, Title, Description string
	GridPos                  struct{ X, Y, W, H int }
	Datasource               struct{ UID string }
	FieldConfig              struct{ Defaults struct{ Unit string } }
	Targets                  []struct{ Expr, LegendFormat string }
}

func (p grafanaPanel) area() image.Rectangle {
	return image.Rect(p.GridPos.X, p.GridPos.Y, p.GridPos.X+p.GridPos.W, p.GridPos.Y+p.GridPos.H)
}

func chartDashboard(t *testing.T) (dashboard grafanaDashboard) {
	t.Helper()
	config := renderTemplate[corev1.ConfigMap](t, "grafana-dashboard.yaml", "grafanaDashboard: {enabled: true}")
	harness.Check(t, json.Unmarshal([]byte(config.Data["trellis.json"]), &dashboard))
	if len(dashboard.Panels) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	return dashboard
}

func panelsReadWhatExists(t *testing.T, dashboard grafanaDashboard, live scrape) {
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			q := parseQuery(t, target.Expr)
			if err := q.checkAgainst(live); err != nil {
				t.Errorf("%s: %v", panel.Title, err)
			}
			for _, label := range submatches(`{{(\w+)}}`, target.LegendFormat) {
				if !slices.Contains(q.grouping, label) {
					t.Errorf("%s: the legend has %s, which the query drops", panel.Title, label)
				}
			}
			for _, selector := range q.selectors {
				for _, variable := range []string{"cluster", "job"} {
					if !slices.Contains(selector.filters, metricsql.LabelFilter{Label: variable, Value: "$" + variable}) {
						t.Errorf("%s: %s ignores the variable %s", panel.Title, selector.metric, variable)
					}
				}
			}
		}
	}
	var variables []string
	for _, variable := range dashboard.Templating.List {
		if variables = append(variables, variable.Name); variable.Type == "datasource" {
			continue
		}
		parts := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(variable.Query)
		if parts == nil {
			t.Fatalf("the variable %s has the query %s", variable.Name, variable.Query)
		}
		harness.Check(t, parseQuery(t, fmt.Sprintf("count by (%s) (%s)", parts[2], parts[1])).checkAgainst(live))
	}
	if want := []string{"datasource", "cluster", "job"}; !slices.Equal(variables, want) {
		t.Errorf("the variables are %v, want %v", variables, want)
	}
}

func panelsAreWhole(t *testing.T, dashboard grafanaDashboard) {
	const columns = 24
	for i, panel := range dashboard.Panels {
		if panel.Type != "row" && (panel.Description == "" || panel.FieldConfig.Defaults.Unit == "" || len(panel.Targets) == 0 || panel.Datasource.UID != "${datasource}") {
			t.Errorf("%s lacks a description, a unit, a query or the data source variable", panel.Title)
		}
		if area := panel.area(); area.Empty() || area.Max.X > columns {
			t.Errorf("%s is at %v", panel.Title, area)
		}
		for _, earlier := range dashboard.Panels[:i] {
			if earlier.ID == panel.ID || earlier.area().Overlaps(panel.area()) {
				t.Errorf("%s has the id or the place of %s", panel.Title, earlier.Title)
			}
		}
	}
}

// panelsArePromQL asks Prometheus's own parser, which also checks types. The one for names accepts more.
func panelsArePromQL(t *testing.T, dashboard grafanaDashboard) {
	rules := "groups:\n- name: panels\n  rules:\n"
	for _, panel := range dashboard.Panels {
		for i, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", panel.ID, i, grafanaIntervals.Replace(target.Expr))
		}
	}
	runPromtool(t, map[string]string{"rules.yaml": rules}, "check", "rules", "rules.yaml")
}
