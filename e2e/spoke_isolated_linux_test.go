//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestSpokeServesAShootThatTheHubCannotReach(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, HubStopped: true, Gateway: true})
	cluster, island := f.Shoots[0], f.Hub.Isolate(t)
	defer f.Hub.Kill()
	f.Hub.Start(t)
	if conn, err := island.Dial(strings.TrimPrefix(cluster.Config().Host, "https://")); err == nil {
		t.Fatalf("the hub has a route to %s", conn.RemoteAddr())
	}
	direct := writeShoot(t, f, "direct", adminKubeconfig(t, cluster))
	harness.Contains(t, f.AwaitNotReady(t, direct, "Unreachable").Message, "connection refused")

	joinThroughSpoke(t, f, cluster)
	cluster.AwaitExists(t, installExampleOn(t, f, "web", cluster.Name))

	kubeconfig := f.MustTrellis(t, "access", cluster.Name, "--cluster-role", "view", "--ttl", "1h").Stdout
	harness.Contains(t, kubeconfig, "server: "+f.Hub.GatewayURL+"/shoots/default/shoot-1")
	kubectl := func(args ...string) harness.Result {
		env := []string{"KUBECONFIG=" + harness.WriteFile(t, "kubeconfig", kubeconfig), "KUBECACHEDIR=" + t.TempDir()}
		return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: args, Env: env})
	}
	harness.Contains(t, kubectl("get", "deployments", "-A").Must(t).Stdout, "web")
	harness.Contains(t, kubectl("get", "--raw", "/version").Must(t).Stdout, "gitVersion")
	kubectl("get", "secrets", "-n", spokeRelease).MustFail(t, "Forbidden", "system:serviceaccount:trellis-access:")
}
