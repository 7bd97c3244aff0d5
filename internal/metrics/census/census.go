// Package census counts the fleet at each scrape, from the leader's cache and by the judgements of `trellis status`.
package census

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// readTimeout is within Prometheus's default for a scrape. Only a cache that has not synced makes a read wait.
const readTimeout = 5 * time.Second

var leader = prometheus.NewDesc("trellis_leader", "Whether this replica leads, and so reports on the whole fleet.", nil, nil)

// Census is a runnable for the leader's manager. The fleet's gauges exist while it runs.
type Census struct {
	Cache  client.Reader
	Logger logr.Logger
}

// Start reports until ctx ends.
func (c *Census) Start(ctx context.Context) error {
	leaders.mu.Lock()
	leaders.running[c] = struct{}{}
	leaders.mu.Unlock()
	<-ctx.Done()
	leaders.mu.Lock()
	defer leaders.mu.Unlock()
	delete(leaders.running, c)
	return nil
}

// collector adds up the hubs that lead in this process, since they all serve one registry.
type collector struct {
	mu      sync.Mutex
	running map[*Census]struct{}
}

var leaders = &collector{running: map[*Census]struct{}{}}

func init() { metrics.Registry.MustRegister(leaders) }

func (*collector) Describe(out chan<- *prometheus.Desc) {
	out <- leader
	for _, g := range gauges {
		out <- g.description
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	running := slices.Collect(maps.Keys(c.running))
	c.mu.Unlock()
	out <- prometheus.MustNewConstMetric(leader, prometheus.GaugeValue, float64(min(len(running), 1)))
	if len(running) == 0 {
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	counts := tally{}
	for _, census := range running {
		found, err := read(ctx, census.Cache)
		if err != nil {
			// Zeros would read as a healthy fleet, and an invalid metric would fail the whole scrape.
			census.Logger.Error(err, "Cannot count the fleet; its metrics are left out")
			return
		}
		counts.add(found, time.Now())
	}
	counts.report(out)
}
