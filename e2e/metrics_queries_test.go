//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/VictoriaMetrics/metricsql"
	"github.com/prometheus/common/model"

	"github.com/trellis-hub/trellis/e2e/harness"
)

// targetLabels are added by Prometheus, and are in no scrape.
var targetLabels = []string{"cluster", "job", "instance"}

var grafanaIntervals = strings.NewReplacer("$__rate_interval", "5m", "$__interval", "5m")

// query is what a PromQL expression refers to.
type query struct {
	selectors []seriesSelector
	// grouping holds the labels of by, without, on and ignoring.
	grouping []string
}

type seriesSelector struct {
	metric  string
	filters []metricsql.LabelFilter
}

func parseQuery(t *testing.T, text string) (q query) {
	t.Helper()
	parsed, err := metricsql.Parse(grafanaIntervals.Replace(text))
	harness.Check(t, err)
	metricsql.VisitAll(parsed, func(expr metricsql.Expr) {
		switch expr := expr.(type) {
		case *metricsql.MetricExpr:
			for _, filters := range expr.LabelFilterss {
				q.selectors = append(q.selectors, seriesSelector{metric: filters[0].Value, filters: filters[1:]})
			}
		case *metricsql.AggrFuncExpr:
			q.grouping = append(q.grouping, expr.Modifier.Args...)
		case *metricsql.BinaryOpExpr:
			q.grouping = slices.Concat(q.grouping, expr.GroupModifier.Args, expr.JoinModifier.Args)
		}
	})
	return q
}

// checkAgainst names each metric and label that a scrape lacks. Trellis's own series all exist from the start, so their values are checked too.
func (q query) checkAgainst(live scrape) (err error) {
	var read []model.Metric
	has := func(all []model.Metric, label, value string) bool {
		return slices.Contains(targetLabels, label) || slices.ContainsFunc(all, func(labels model.Metric) bool {
			found, exists := labels[model.LabelName(label)]
			return exists && (value == "" || value == string(found))
		})
	}
	for _, selector := range q.selectors {
		all := live.named(selector.metric)
		if read = append(read, all...); len(all) == 0 {
			err = errors.Join(err, fmt.Errorf("there is no metric %s", selector.metric))
		}
		for _, filter := range selector.filters {
			values := []string{""}
			if strings.HasPrefix(selector.metric, "trellis_") {
				values = strings.Split(filter.Value, "|")
			}
			for _, value := range values {
				if !has(all, filter.Label, value) {
					err = errors.Join(err, fmt.Errorf("%s has no %s=%q", selector.metric, filter.Label, value))
				}
			}
		}
	}
	for _, label := range q.grouping {
		if !has(read, label, "") {
			err = errors.Join(err, fmt.Errorf("there is no label %s to group by", label))
		}
	}
	return err
}

func mistakesInQueriesAreFound(t *testing.T, live scrape) {
	for text, want := range map[string]string{
		`sum(rate(trellis_shots[5m]))`:                      "no metric trellis_shots",
		`trellis_leader or trellis_shoots{phase="Ready"}`:   `no phase="Ready"`,
		`trellis_shoots{state=~"Ready|Broken"}`:             `no state="Broken"`,
		`workqueue_depth{queue="x"}`:                        "no queue",
		`sum by (reason) (trellis_shoots)`:                  "no label reason",
		`trellis_shoots unless on (shoot) trellis_installs`: "no label shoot",
	} {
		harness.Contains(t, fmt.Sprint(parseQuery(t, text).checkAgainst(live)), want)
	}
}

// submatches returns the first group of every match.
func submatches(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}
