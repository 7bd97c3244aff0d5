package census

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/trellis-hub/trellis/internal/metrics"
)

// gauges holds all that newGauge has made.
var gauges []*gauge

// gauge is a metric with a fixed set of series, of at most two labels.
type gauge struct {
	description *prometheus.Desc
	labels      []metrics.Label
}

func newGauge(name, help string, labels ...metrics.Label) *gauge {
	var names []string
	for _, label := range labels {
		names = append(names, label.Name)
	}
	g := &gauge{description: prometheus.NewDesc(name, help, names, nil), labels: labels}
	gauges = append(gauges, g)
	return g
}

type series struct {
	gauge  *gauge
	values [2]string
}

func (g *gauge) with(values ...string) series {
	s := series{gauge: g}
	for i, label := range g.labels {
		s.values[i] = label.Bound(values[i])
	}
	return s
}

// tally holds the series that are not zero.
type tally map[series]float64

func (t tally) count(g *gauge, values ...string) { t[g.with(values...)]++ }

func (t tally) report(out chan<- prometheus.Metric) {
	for _, g := range gauges {
		for _, values := range metrics.Combinations(g.labels) {
			out <- prometheus.MustNewConstMetric(g.description, prometheus.GaugeValue, t[g.with(values...)], values...)
		}
	}
}
