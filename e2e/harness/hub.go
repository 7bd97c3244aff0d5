package harness

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// Hub is a Pod of the hub's chart, which can be started again after it has ended.
type Hub struct {
	// Identity is the Pod's name, and so its name in the Lease. It is fixed, so a restart leads at once.
	Identity string
	// Flags are the chart's extraArgs, and Values its other values as helm's --set takes them.
	// A change upgrades the release at the next Start.
	Flags, Values []string
	// These URLs have no path, and can change with each Start.
	HealthURL, MetricsURL, DashboardURL string
	// GatewayAddr is where the gateway listens, and GatewayURL what the hub says it is.
	// They are empty without Options.Gateway, and never change.
	GatewayAddr, GatewayURL string

	fleet                                                         *Fleet
	pod                                                           *Pod
	healthPort, metricsPort, dashboardPort, peerPort, gatewayPort int
	// installed holds helm's arguments for the Deployment that pod was made from.
	installed []string
	// refusedReads counts the 403s of the runs that have ended.
	refusedReads map[*Cluster]int
}

// NewHub describes another hub for the fleet's platform, without starting it.
// It has the first hub's values and GatewayURL, and listens on ports of its own.
func (f *Fleet) NewHub(t testing.TB, identity string, flags ...string) *Hub {
	t.Helper()
	h := f.newHub(t, identity, flags)
	t.Cleanup(h.Kill)
	h.pod.showLogOnFailure(t)
	return h
}

func (f *Fleet) newHub(t testing.TB, identity string, flags []string) *Hub {
	t.Helper()
	h := &Hub{
		Identity: identity, Flags: flags, Values: slices.Clone(f.options.HubValues), fleet: f, healthPort: FreePort(t), metricsPort: FreePort(t), peerPort: FreePort(t),
		dashboardPort: FreePort(t),
		refusedReads:  map[*Cluster]int{},
		pod:           f.newPod(f.Platform, common.HubNamespace, hubRelease, PodOptions{Name: identity, InCluster: f.options.HubInCluster}),
	}
	h.pod.stdoutApart = true
	if f.options.Gateway {
		h.gatewayPort = FreePort(t)
		h.GatewayAddr = loopbackAddress(h.gatewayPort)
		if f.options.GatewayURL == "" {
			f.options.GatewayURL = "https://" + h.GatewayAddr
		}
		h.GatewayURL = f.options.GatewayURL
	}
	f.hubs = append(f.hubs, h)
	return h
}

// Start returns once /readyz says so. The hub need not lead by then.
func (h *Hub) Start(t testing.TB) {
	t.Helper()
	h.launch(t)
	Eventually(t, func() error {
		select {
		case <-h.Process().Done():
			if !strings.Contains(h.Process().Tail(), "address already in use") {
				t.Fatal(h.Process().ExitError())
			}
			// Somebody took a port before the hub did.
			h.healthPort, h.metricsPort, h.dashboardPort, h.peerPort = FreePort(t), FreePort(t), FreePort(t), FreePort(t)
			h.launch(t)
		default:
		}
		if _, err := Get(t, h.pod.ReadyURL); err != nil {
			return err
		}
		_, err := Get(t, h.MetricsURL+"/metrics")
		return err
	})
}

func (h *Hub) launch(t testing.TB) {
	t.Helper()
	h.install(t)
	h.pod.run(t)
	h.HealthURL, h.MetricsURL = h.pod.HealthURL, "http://"+h.pod.Addr(t, "metrics")
	h.DashboardURL = "http://" + loopbackAddress(h.dashboardPort)
}

// Stop sends SIGTERM, and fails the test unless the hub then exits with 0.
func (h *Hub) Stop(t testing.TB) {
	t.Helper()
	h.noteRefusedReads()
	h.pod.Stop(t)
}

// Kill sends SIGKILL, and waits for the end.
func (h *Hub) Kill() {
	h.noteRefusedReads()
	h.pod.Kill()
}

// Process returns the latest process.
func (h *Hub) Process() *process.Process { return h.pod.Process() }

// Log returns what all of this hub's runs have logged.
func (h *Hub) Log() string { return h.pod.Log() }

// AuditStream returns the whole lines that all of this hub's runs have written to standard output.
func (h *Hub) AuditStream() string {
	data, _ := os.ReadFile(h.pod.stdoutPath()) // There is none before the first start.
	return string(data[:bytes.LastIndexByte(data, '\n')+1])
}

// Metrics returns the hub's metrics as text.
func (h *Hub) Metrics(t testing.TB) string {
	t.Helper()
	text, err := Get(t, h.MetricsURL+"/metrics")
	Check(t, err)
	return text
}

// Metric adds up the samples of a metric that have all the labels, each written as name="value".
func (h *Hub) Metric(t testing.TB, name string, labels ...string) float64 {
	t.Helper()
	var sum float64
	for line := range strings.Lines(h.Metrics(t)) {
		matches := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		for _, label := range labels {
			matches = matches && strings.Contains(line, label)
		}
		if matches {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			Check(t, err)
			sum += value
		}
	}
	return sum
}

// AwaitMetric waits until Metric has a value.
func (h *Hub) AwaitMetric(t testing.TB, want float64, name string, labels ...string) {
	t.Helper()
	Eventually(t, func() error {
		if have := h.Metric(t, name, labels...); have != want {
			return fmt.Errorf("%s%v of %s is %v, want %v", name, labels, h.Identity, have, want)
		}
		return nil
	})
}

// Get returns the body at a URL, or an error unless the status is 200.
func Get(t testing.TB, url string) (string, error) {
	t.Helper()
	return get(t.Context(), url)
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}
