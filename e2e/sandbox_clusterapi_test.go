//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestSandboxWithClusterAPI(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "sandbox")
	env := []string{"KUBECONFIG=" + filepath.Join(dir, "platform.kubeconfig"), "KUBECACHEDIR=" + t.TempDir()}
	kubectl := func(args ...string) string {
		return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: append(args, "-n", "metal"), Env: env}).Must(t).Stdout
	}
	awaitMachines := func(count int) {
		harness.Eventually(t, func() error {
			return sameAs("the machines", kubectl("get", "machines", "-o", "jsonpath={range .items[*]}{.status.phase} {end}"), strings.Repeat("Running ", count))
		})
	}

	running := startSandboxCommand(t, dir, "--cluster-api", "--shoots", "0")
	kubectl("apply", "--validate=false", "-f", filepath.Join(dir, "edge.yaml"))
	awaitMachines(3)

	running.Kill()
	harness.Eventually(t, func() error { return sameAs("what has survived", fmt.Sprint(processesUsing(t, dir)), "[]") })

	// A further machine needs the webhooks, all three managers, the hub and the cluster itself.
	startSandboxCommand(t, dir, "--cluster-api", "--shoots", "0")
	kubectl("scale", "machinedeployment", "edge-workers", "--replicas", "3")
	awaitMachines(4)
	kubectl("wait", "shoot", "edge", "--for", "condition=Ready", "--timeout", "2m")
}
