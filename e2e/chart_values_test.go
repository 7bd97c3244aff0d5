//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func renderChart(t *testing.T, chart, namespace string, flags ...string) harness.Result {
	t.Helper()
	args := append([]string{"template", chart, harness.Chart(chart), "--namespace", namespace}, flags...)
	return harness.Run(t, harness.Command{Path: sandboxtest.Helm(t), Args: args})
}

func TestChartsRefuseBadValues(t *testing.T) {
	t.Parallel()
	const hub, spoke = "trellis-hub", "trellis-spoke"
	namespaces := map[string]string{hub: common.HubNamespace, spoke: spoke}
	for _, row := range []struct{ why, chart, set, want string }{
		{"a misspelt key", hub, "replica=2", "replica"},
		{"a misspelt nested key", hub, "gateway.service.typ=NodePort", "typ"},
		{"a misspelt part", hub, "enable={cluster-profile}", "cluster-profiles"},
		{"a gateway that nobody could find", hub, "gateway.enabled=true", "needs gateway.url"},
		{"a gateway without TLS", hub, "gateway.enabled=true,gateway.url=http://gateway.test", "/gateway/url"},
		{"an identity that two Pods would share", hub, "extraArgs={--identity=hub}", "each would take the whole fleet"},
		{"a part without its rights", hub, "extraArgs={--enable=cluster-profiles}", "bring the rights"},
		{"one port for two listeners", hub, "ports.health=8080", "must differ"},
		{"a dashboard that is off and exposed", hub, "dashboard.enabled=false,dashboard.expose=true", "dashboard.expose needs dashboard.enabled"},
		{"a dashboard without the right to check tokens", hub, "extraArgs={--dashboard-require-token}", "use the values"},
		{"a port that needs root", hub, "ports.gateway=443", "/ports/gateway"},
		{"an audit log that is no absolute path", hub, "audit.log=stdout", "/audit/log"},
		{"root", hub, "podSecurityContext.runAsUser=0", "runAsUser"},
		{"a misspelt token key", spoke, "jointoken=x", "jointoken"},
		{"two tokens", spoke, "joinToken=x,existingJoinTokenSecret=y", "not both"},
		{"two proxies", spoke, "proxy.httpsProxy=http://proxy.test,proxy.existingSecret=y", "not both"},
		{"a tag that YAML made a number", spoke, "image.tag=1", "/image/tag"},
	} {
		t.Run(row.why, func(t *testing.T) {
			renderChart(t, row.chart, namespaces[row.chart], "--set", row.set).MustFail(t, row.want)
		})
	}
	renderChart(t, hub, "default").MustFail(t, "install with --namespace trellis-system")
	renderChart(t, spoke, "trellis-access").MustFail(t, "install with --namespace trellis-spoke")
}

func TestChartsLeaveOptionalObjectsOut(t *testing.T) {
	t.Parallel()
	plain := renderChart(t, "trellis-hub", common.HubNamespace).Must(t).Stdout
	for _, text := range []string{"ServiceMonitor", "NetworkPolicy", "gateway", "clusterprofiles"} {
		if strings.Contains(plain, text) {
			t.Errorf("the default hub has %s", text)
		}
	}
	unaudited := renderChart(t, "trellis-hub", common.HubNamespace, "--set", "audit.log=0,audit.policy=false").Must(t).Stdout
	if harness.Contains(t, unaudited, `"--audit-log=0"`); strings.Contains(unaudited, "kind: ValidatingAdmissionPolicy") {
		t.Error("audit.policy=false leaves the policy")
	}
	monitored := renderChart(t, "trellis-hub", common.HubNamespace, "--set", "serviceMonitor.enabled=true", "--set-string", "serviceMonitor.labels.release=1").Must(t)
	harness.Contains(t, monitored.Stdout, "kind: ServiceMonitor", `release: "1"`, "port: metrics")
	for chart, namespace := range map[string]string{"trellis-hub": common.HubNamespace, "trellis-spoke": "trellis-spoke"} {
		harness.Run(t, harness.Command{Path: sandboxtest.Helm(t), Args: []string{"lint", "--strict", harness.Chart(chart), "--namespace", namespace}}).Must(t)
	}
}
