package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
)

// Other stands for every value that an open label does not list.
const Other = "Other"

// Label has a fixed list of values, which is what bounds the number of series.
type Label struct {
	Name   string
	Values []string
}

// Closed returns a label for an enum, of which all values are given.
func Closed[T ~string](name string, values ...T) Label {
	label := Label{Name: name}
	for _, value := range values {
		label.Values = append(label.Values, string(value))
	}
	return label
}

// Open returns a label for text, such as a condition's reason, of which only some values are told apart.
func Open(name string, values ...string) Label { return Closed(name, append(values, Other)...) }

// Bound returns a value if the label lists it, and else Other.
func (l Label) Bound(value string) string {
	if slices.Contains(l.Values, value) {
		return value
	}
	return Other
}

// Combinations returns the label values of every series of a metric.
func Combinations(labels []Label) [][]string {
	if len(labels) == 0 {
		return [][]string{nil}
	}
	var all [][]string
	for _, value := range labels[0].Values {
		for _, rest := range Combinations(labels[1:]) {
			all = append(all, append([]string{value}, rest...))
		}
	}
	return all
}

func constrained(labels []Label) (all prometheus.ConstrainedLabels) {
	for _, label := range labels {
		all = append(all, prometheus.ConstrainedLabel{Name: label.Name, Constraint: label.Bound})
	}
	return all
}

// newCounters starts every series at zero, since rate and increase miss the first event of one that appears with it.
func newCounters(name, help string, labels ...Label) *prometheus.CounterVec {
	counters := prometheus.V2.NewCounterVec(prometheus.CounterVecOpts{
		CounterOpts: prometheus.CounterOpts{Name: name, Help: help}, VariableLabels: constrained(labels),
	})
	for _, values := range Combinations(labels) {
		counters.WithLabelValues(values...)
	}
	registry.MustRegister(counters)
	return counters
}

func newHistograms(name, help string, buckets []float64, labels ...Label) *prometheus.HistogramVec {
	histograms := prometheus.V2.NewHistogramVec(prometheus.HistogramVecOpts{
		HistogramOpts: prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, VariableLabels: constrained(labels),
	})
	for _, values := range Combinations(labels) {
		histograms.WithLabelValues(values...)
	}
	registry.MustRegister(histograms)
	return histograms
}
