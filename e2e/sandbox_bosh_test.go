//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestSandboxWithBOSH(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "sandbox")
	env := []string{"KUBECONFIG=" + filepath.Join(dir, "tenant.kubeconfig"), "KUBECACHEDIR=" + t.TempDir()}
	kubectl := func(args ...string) string {
		return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: args, Env: env}).Must(t).Stdout
	}
	awaitStatus := func(path string) string {
		kubectl("wait", "bdeploy/zookeeper", "--for", "condition=Ready", "--timeout", "2m")
		return kubectl("get", "bdeploy/zookeeper", "-o", "jsonpath={.status."+path+"}")
	}

	running := startSandboxCommand(t, dir, "--bosh", "--shoots", "0")
	kubectl("apply", "-f", boshTenantExample)
	first := awaitStatus("instances[0].id")

	running.Kill()
	harness.Eventually(t, func() error { return sameAs("what has survived", fmt.Sprint(processesUsing(t, dir)), "[]") })

	// The Director has kept its VMs, and its two uploads and one deploy.
	startSandboxCommand(t, dir, "--bosh", "--shoots", "0")
	kubectl("patch", "bdeploy/zookeeper", "--type=merge", "-p", `{"spec": {"replicas": 4}}`)
	harness.Check(t, sameAs("the task", awaitStatus("task.id"), "4"))
	harness.Contains(t, awaitStatus("instances[*].id"), first)
}
