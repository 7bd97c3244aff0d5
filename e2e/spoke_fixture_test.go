//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/shell"
)

const spokeRelease = "trellis-spoke"

// runJoinCommand gives a printed helm command to a shell, as a user would, with more values.
func runJoinCommand(t *testing.T, cluster *harness.Cluster, command string, values ...string) {
	t.Helper()
	values = append(values, fmt.Sprint("ports.health=", harness.FreePort(t)))
	script := "PATH=" + shell.Quote(filepath.Dir(sandboxtest.Helm(t))) + ":$PATH; " + strings.TrimSpace(command) + " " + shell.Join("--set", strings.Join(values, ","))
	harness.Run(t, harness.Command{Path: "sh", Args: []string{"-c", script}, Dir: "..", Env: []string{"KUBECONFIG=" + cluster.KubeconfigPath, "HOME=" + t.TempDir()}}).Must(t)
}

// joinThroughSpoke makes a cluster the Shoot of its own name, and returns once that is Ready.
func joinThroughSpoke(t *testing.T, f *harness.Fleet, cluster *harness.Cluster, values ...string) (*fleet.Shoot, *harness.Pod) {
	t.Helper()
	runJoinCommand(t, cluster, f.MustTrellis(t, "join-token", cluster.Name, "-l", "name="+cluster.Name).Stdout, values...)
	pod := f.NewPod(t, cluster, spokeRelease, spokeRelease, harness.PodOptions{})
	pod.Start(t)
	shoot := harness.Named[fleet.Shoot](harness.Namespace, cluster.Name)
	f.AwaitReady(t, shoot)
	return shoot, pod
}

func awaitPodLog(t *testing.T, pod *harness.Pod, from int, text string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if !strings.Contains(pod.Log()[from:], text) {
			return fmt.Errorf("the log of %s lacks %q", pod.Name, text)
		}
		return nil
	})
}
