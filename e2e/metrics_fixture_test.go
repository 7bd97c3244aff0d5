//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// scrape is what a hub serves at /metrics.
type scrape struct {
	samples model.Vector
	// kinds has the type of each metric, by its name without a histogram's suffixes.
	kinds map[string]string
}

// series holds values by name{label="value",…}, with the labels in order.
type series map[string]float64

func scrapeOf(t *testing.T, hub *harness.Hub) scrape {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(hub.Metrics(t)))
	harness.Check(t, err)
	s := scrape{kinds: map[string]string{}}
	for name, family := range families {
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		harness.Check(t, err)
		s.samples, s.kinds[name] = append(s.samples, samples...), strings.ToLower(family.GetType().String())
	}
	return s
}

// named returns the labels of a metric's series.
func (s scrape) named(name string) (all []model.Metric) {
	for _, sample := range s.samples {
		if string(sample.Metric[model.MetricNameLabel]) == name {
			all = append(all, sample.Metric)
		}
	}
	return all
}

// own returns the series of Trellis's own metrics.
func (s scrape) own() series {
	own := series{}
	for _, sample := range s.samples {
		if text := sample.Metric.String(); strings.HasPrefix(text, "trellis_") {
			own[strings.ReplaceAll(text, ", ", ",")] = float64(sample.Value)
		}
	}
	return own
}

// awaitSeries waits until all the series exist, and have their values in one scrape.
func awaitSeries(t *testing.T, hub *harness.Hub, want series) {
	t.Helper()
	harness.Eventually(t, func() (err error) {
		have := scrapeOf(t, hub).own()
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if value, exists := have[name]; !exists || value != want[name] {
				err = errors.Join(err, fmt.Errorf("%s is %v (exists: %t), want %v", name, value, exists, want[name]))
			}
		}
		return err
	})
}

type ruleGroups struct {
	Groups []struct {
		Name  string      `json:"name"`
		Rules []alertRule `json:"rules"`
	} `json:"groups"`
}

type alertRule struct {
	Alert       string            `json:"alert"`
	Expr        string            `json:"expr"`
	For         model.Duration    `json:"for"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

func (g ruleGroups) alerts() map[string]alertRule {
	alerts := map[string]alertRule{}
	for _, group := range g.Groups {
		for _, rule := range group.Rules {
			alerts[rule.Alert] = rule
		}
	}
	return alerts
}

type prometheusRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ruleGroups `json:"spec"`
}

// renderTemplate returns the one object of a template of the hub's chart.
func renderTemplate[T any](t *testing.T, template, values string) (object T) {
	t.Helper()
	text := renderChart(t, "trellis-hub", common.HubNamespace, "--show-only", "templates/"+template, "--values", harness.WriteFile(t, "values.yaml", values)).Must(t).Stdout
	harness.Check(t, yaml.UnmarshalStrict([]byte(text), &object))
	return object
}

func chartRules(t *testing.T) ruleGroups {
	t.Helper()
	return renderTemplate[prometheusRule](t, "prometheusrule.yaml", "prometheusRule: {enabled: true}").Spec
}

// runPromtool runs it in a folder with the given files, or skips the test.
func runPromtool(t *testing.T, files map[string]string, args ...string) {
	t.Helper()
	program, err := exec.LookPath("promtool")
	if err != nil {
		if _, err := exec.LookPath("apt-get"); err == nil && os.Getenv("CI") != "" {
			t.Fatal("promtool is not on PATH, although .ci/run installs it")
		}
		t.Skip("promtool is not on PATH; install Prometheus to evaluate the alerts and panels")
	}
	harness.Run(t, harness.Command{Path: program, Args: args, Dir: harness.WriteFiles(t, files)}).Must(t)
}

func asYAML[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	harness.Check(t, err)
	return string(text)
}
