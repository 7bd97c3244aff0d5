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
		return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: args, Env: env}).Must(t).Stdout
	}
	trellis := func(args ...string) {
		harness.Run(t, harness.Command{Path: harness.Binary(t), Args: args, Env: env}).Must(t)
	}
	claim := func(args ...string) {
		trellis(append([]string{"--kubeconfig", filepath.Join(dir, "tenant.kubeconfig"), "claim", "lab", "--wait", "--timeout", "2m"}, args...)...)
	}
	awaitMachines := func(count int) {
		harness.Eventually(t, func() error {
			return sameAs("the machines", kubectl("get", "machines", "-A", "-o", "jsonpath={range .items[*]}{.status.phase} {end}"), strings.Repeat("Running ", count))
		})
	}

	running := startSandboxCommand(t, dir, "--cluster-api", "--shoots", "0")
	kubectl("apply", "-n", "metal", "--validate=false", "-f", filepath.Join(dir, "edge.yaml"))
	trellis("install", "network", filepath.Join(dir, "network"), "-l", "env=metal")
	claim("--class", "metal", "--var", "WORKER_MACHINE_COUNT=1")
	awaitMachines(5)

	running.Kill()
	harness.Eventually(t, func() error { return sameAs("what has survived", fmt.Sprint(processesUsing(t, dir)), "[]") })

	// A further machine needs the webhooks, all three managers, the hub and the cluster itself.
	startSandboxCommand(t, dir, "--cluster-api", "--shoots", "0")
	claim("--var", "WORKER_MACHINE_COUNT=2")
	awaitMachines(6)
	kubectl("wait", "-n", "metal", "shoot", "edge", "--for", "condition=Ready", "--timeout", "2m")
}
