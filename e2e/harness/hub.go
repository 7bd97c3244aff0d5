package harness

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

const (
	stopGrace    = time.Minute
	shownLogSize = 12 << 10
)

// Hub is a `trellis hub` process, which can be started again after it has ended.
type Hub struct {
	// Identity is its name in the Lease. It is fixed, so a restart leads at once.
	Identity string
	// Flags are added to those of the next Start.
	Flags []string
	// HealthURL and MetricsURL have no path, and change with each Start.
	HealthURL, MetricsURL string

	fleet   *Fleet
	logPath string
	process *process.Process
}

// NewHub describes another hub for the fleet's platform, without starting it.
func (f *Fleet) NewHub(t testing.TB, identity string, flags ...string) *Hub {
	t.Helper()
	h := f.newHub(identity, flags)
	t.Cleanup(h.Kill)
	h.showLogOnFailure(t)
	return h
}

func (f *Fleet) newHub(identity string, flags []string) *Hub {
	return &Hub{Identity: identity, Flags: flags, fleet: f, logPath: filepath.Join(f.dir, identity+".log")}
}

// Start returns once /readyz says so. The hub need not lead by then.
func (h *Hub) Start(t testing.TB) {
	t.Helper()
	h.launch(t)
	Eventually(t, func() error {
		select {
		case <-h.process.Done():
			if !strings.Contains(h.process.Tail(), "address already in use") {
				t.Fatal(h.process.ExitError())
			}
			h.launch(t) // Somebody took a port before the hub did.
		default:
		}
		if _, err := Get(t, h.HealthURL+"/readyz"); err != nil {
			return err
		}
		_, err := Get(t, h.MetricsURL+"/metrics")
		return err
	})
}

func (h *Hub) launch(t testing.TB) {
	t.Helper()
	health, metrics := freeAddress(t), freeAddress(t)
	h.HealthURL, h.MetricsURL = "http://"+health, "http://"+metrics
	args := []string{
		"hub", "--platform-kubeconfig", h.fleet.Platform.KubeconfigPath, "--identity", h.Identity,
		"--health-addr", health, "--metrics-addr", metrics,
	}
	if h.fleet.Onboarding != nil {
		args = append(args, "--onboarding-kubeconfig", h.fleet.Onboarding.KubeconfigPath)
	}
	var err error
	h.process, err = h.fleet.group.Start(h.Identity, exec.Command(Binary(t), append(args, h.Flags...)...), h.logPath)
	Check(t, err)
}

// Stop sends SIGTERM, and fails the test unless the hub then exits with 0.
func (h *Hub) Stop(t testing.TB) {
	t.Helper()
	h.process.Terminate(stopGrace)
	Check(t, h.process.Wait(t.Context()))
}

// Kill sends SIGKILL, and waits for the end.
func (h *Hub) Kill() {
	if h.process != nil {
		h.process.Kill()
	}
}

// Process returns the latest process.
func (h *Hub) Process() *process.Process { return h.process }

// crash returns how the hub ended, if it did so by itself. A test that expects that calls Kill afterwards.
func (h *Hub) crash() error {
	if h.process == nil || h.process.Stopped() {
		return nil
	}
	select {
	case <-h.process.Done():
		return h.process.ExitError()
	default:
		return nil
	}
}

// Log returns what all of this hub's runs have logged.
func (h *Hub) Log() string {
	data, _ := os.ReadFile(h.logPath) // There is none before the first start.
	return string(data)
}

func (h *Hub) showLogOnFailure(t testing.TB) {
	from := len(h.Log())
	t.Cleanup(func() {
		if log := h.Log(); t.Failed() {
			t.Logf("the log of %s ends with:\n%s", h.Identity, log[max(from, len(log)-shownLogSize):])
		}
	})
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
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	Check(t, err)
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

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Check(t, err)
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}
