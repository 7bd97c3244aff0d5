package harness

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/onboarding"
)

// hubRelease names the release, and also its Deployment and ServiceAccount.
const hubRelease = "trellis-hub"

// Chart returns the folder of trellis-hub or trellis-spoke.
func Chart(name string) string { return filepath.Join(repository(), "charts", name) }

func repository() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// initOnboarding passes the parts of a value enable={a,b} on.
func (f *Fleet) initOnboarding(t testing.TB) {
	t.Helper()
	args := []string{"init", "--onboarding-kubeconfig", f.Onboarding.KubeconfigPath}
	for _, value := range f.options.HubValues {
		if parts, found := strings.CutPrefix(value, "enable="); found {
			args = append(args, "--enable", strings.Trim(parts, "{}"))
		}
	}
	f.MustTrellis(t, args...)
}

// install makes the release and the hub's Pod match its settings, unless they have not changed.
// A fleet's hubs share the release, and each keeps the Pod of its own revision.
func (h *Hub) install(t testing.TB) {
	t.Helper()
	extraArgs, err := json.Marshal(append([]string{}, h.Flags...))
	Check(t, err)
	values := []string{fmt.Sprintf("ports.health=%d,ports.metrics=%d,ports.dashboard=%d,ports.peer=%d", h.healthPort, h.metricsPort, h.dashboardPort, h.peerPort)}
	if h.fleet.Onboarding != nil {
		values = append(values, "onboarding.kubeconfigSecret="+onboarding.DefaultSecret)
	}
	if h.GatewayAddr != "" {
		values = append(values, fmt.Sprintf("gateway.enabled=true,gateway.url=%s,ports.gateway=%d", h.GatewayURL, h.gatewayPort))
	}
	args := []string{
		"upgrade", "--install", hubRelease, Chart(hubRelease), "--namespace", common.HubNamespace, "--create-namespace",
		// The server refuses unknown fields itself, and fetching its schema is most of what helm would cost.
		"--disable-openapi-validation", "--set-json", "extraArgs=" + string(extraArgs),
	}
	for _, value := range append(values, h.Values...) {
		args = append(args, "--set", value)
	}
	if slices.Equal(args, h.installed) {
		return
	}
	h.fleet.Platform.Helm(t, args...).Must(t)
	h.installed = args
	h.pod.schedule(t)
}
