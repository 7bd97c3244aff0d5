package harness

import (
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// Cluster is a control plane with an administrator's uncached clients, which know Trellis's kinds.
type Cluster struct {
	*clusters.Cluster
	client.WithWatch
	Clientset kubernetes.Interface

	fleet *Fleet
	// home keeps helm and kubectl out of the user's own folders.
	home string
	// starts holds the bounds, among its writes, of those that came while it was starting again.
	starts [][2]int
}

func (f *Fleet) newCluster(t testing.TB, cluster *clusters.Cluster) *Cluster {
	t.Helper()
	c, err := clusterapi.NewClient(cluster.Config())
	Check(t, err)
	clientset, err := kubernetes.NewForConfig(cluster.Config())
	Check(t, err)
	return &Cluster{Cluster: cluster, WithWatch: c, Clientset: clientset, fleet: f, home: filepath.Join(f.dir, "home", cluster.Name)}
}

func (c *Cluster) env() []string {
	env := []string{"KUBECONFIG=" + c.KubeconfigPath}
	for _, name := range []string{"KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		env = append(env, name+"="+filepath.Join(c.home, name))
	}
	return env
}

// Helm runs stock helm against the cluster.
func (c *Cluster) Helm(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, Command{Path: sandboxtest.Helm(t), Args: args, Env: c.env()})
}

// Kubectl runs stock kubectl against the cluster.
func (c *Cluster) Kubectl(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, Command{Path: sandboxtest.Kubectl(t), Args: args, Env: c.env()})
}

// Shell runs a script in a folder, where kubectl leads to the cluster. It ends at the first command that fails.
func (c *Cluster) Shell(t testing.TB, dir, script string) Result {
	t.Helper()
	path := "PATH=" + filepath.Dir(sandboxtest.Kubectl(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	return Run(t, Command{Path: "/bin/sh", Args: []string{"-ec", script}, Env: append(c.env(), path), Dir: dir})
}

// ApplyYAML runs `kubectl apply` on YAML.
func (c *Cluster) ApplyYAML(t testing.TB, yaml string, flags ...string) Result {
	t.Helper()
	return Run(t, Command{Path: sandboxtest.Kubectl(t), Args: append([]string{"apply", "-f", "-"}, flags...), Env: c.env(), Stdin: yaml})
}

// HubWrites lists the writes of all but the sandbox's own users, oldest first. Those are the hub's,
// on the platform too, and those of accounts that the test itself uses.
// The list only grows: later[len(earlier):] is what happened between two calls.
func (c *Cluster) HubWrites(t testing.TB) []clusters.Write {
	t.Helper()
	all, err := c.Writes(t.Context())
	Check(t, err)
	var writes []clusters.Write
	for _, write := range all {
		switch write.User {
		case clusters.AdminUser, clusters.ControllerManagerUser, clusters.SimulatorUser:
		default:
			writes = append(writes, write)
		}
	}
	return writes
}
