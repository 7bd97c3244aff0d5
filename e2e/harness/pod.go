package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

const (
	stopGrace    = time.Minute
	shownLogSize = 12 << 10
)

// PodOptions adjust a Pod.
type PodOptions struct {
	// Name is the Deployment's by default.
	Name string
	// Env is added to the container's environment, as NAME=VALUE, and wins.
	Env []string
	// Wrapper is a command that runs the rest of its arguments, such as nsenter.
	Wrapper []string
	// InCluster runs the process in a mount namespace, with the account and the volumes
	// at their true paths, which must be under /var/run. See RequireMountNamespaces.
	InCluster bool
}

// Pod runs the one container of a Deployment as a process of the trellis binary, with the arguments,
// environment, files and ServiceAccount that a kubelet would give it. It differs from a real Pod in that:
//
//   - its address is 127.0.0.1, so its ports must be free there: see FreePort;
//   - it has PATH from the test, and no limits or security context;
//   - it is not restarted, and its files change only at a start;
//   - without InCluster, its volumes lie in a temporary folder, mount paths in arguments and variables
//     are rewritten to match, and KUBECONFIG names a file that leads to the account's token file.
type Pod struct {
	PodOptions
	// HealthURL has no path, and ReadyURL is the readiness probe's. Each start sets them.
	HealthURL, ReadyURL string

	fleet      *Fleet
	cluster    *Cluster
	deployment client.ObjectKey
	dir        string
	template   corev1.PodTemplateSpec
	process    *process.Process
	// stdoutApart keeps standard output out of the log.
	stdoutApart bool
}

// NewPod describes a Pod of a Deployment, without starting it. It ends with the test.
func (f *Fleet) NewPod(t testing.TB, cluster *Cluster, namespace, deployment string, options PodOptions) *Pod {
	t.Helper()
	p := f.newPod(cluster, namespace, deployment, options)
	p.dir = t.TempDir()
	t.Cleanup(p.Kill)
	p.showLogOnFailure(t)
	return p
}

func (f *Fleet) newPod(cluster *Cluster, namespace, deployment string, options PodOptions) *Pod {
	options.Name = cmp.Or(options.Name, deployment)
	return &Pod{
		PodOptions: options, fleet: f, cluster: cluster, deployment: client.ObjectKey{Namespace: namespace, Name: deployment},
		dir: filepath.Join(f.dir, "pods", options.Name),
	}
}

// Launch starts a process from the Deployment as it is now, and does not wait for it.
func (p *Pod) Launch(t testing.TB) {
	t.Helper()
	p.schedule(t)
	p.run(t)
}

// Start is Launch, and returns once the liveness probe passes.
func (p *Pod) Start(t testing.TB) {
	t.Helper()
	p.Launch(t)
	probe := p.container().LivenessProbe.HTTPGet
	p.await(t, "http://"+p.address(t, probe.Port)+probe.Path)
}

// AwaitReady returns once the readiness probe passes.
func (p *Pod) AwaitReady(t testing.TB) {
	t.Helper()
	p.await(t, p.ReadyURL)
}

func (p *Pod) await(t testing.TB, url string) {
	t.Helper()
	Eventually(t, func() error {
		if !p.running() {
			t.Fatal(p.process.ExitError())
		}
		_, err := Get(t, url)
		return err
	})
}

// schedule takes the Deployment's template for the runs that follow.
func (p *Pod) schedule(t testing.TB) {
	t.Helper()
	deployment := Named[appsv1.Deployment](p.deployment.Namespace, p.deployment.Name)
	Check(t, p.cluster.Refresh(t, deployment))
	p.template = deployment.Spec.Template
	if spec := p.template.Spec; len(spec.Containers) != 1 || len(spec.InitContainers) > 0 || len(p.container().Command) > 0 {
		t.Fatalf("Deployment %s: a Pod here is one container that runs the image's entry point", p.deployment)
	}
	p.cluster.awaitBindings(t, client.ObjectKey{Namespace: p.deployment.Namespace, Name: p.template.Spec.ServiceAccountName})
}

func (p *Pod) run(t testing.TB) {
	t.Helper()
	if p.running() {
		t.Fatalf("Pod %s still runs", p.Name)
	}
	Check(t, os.RemoveAll(p.root()))
	p.writeAccount(t)
	p.writeVolumes(t)
	args, env := p.argsAndEnv(t)
	line := append([]string{Binary(t)}, args...)
	if p.InCluster {
		line = append(inMountNamespace(p.root()), line...)
	} else {
		env = append(env, "KUBECONFIG="+p.writeKubeconfig(t))
	}
	line = slices.Concat(p.Wrapper, line)
	cmd := exec.Command(line[0], line[1:]...)
	// A home of its own keeps the developer's kubeconfig out of reach.
	cmd.Dir, cmd.Env = p.root(), slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.root()}, env, p.Env)

	if p.stdoutApart {
		stdout, err := os.OpenFile(p.stdoutPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		Check(t, err)
		defer func() { _ = stdout.Close() }()
		cmd.Stdout = stdout
	}

	ready := p.container().ReadinessProbe.HTTPGet
	p.HealthURL = "http://" + p.address(t, ready.Port)
	p.ReadyURL = p.HealthURL + ready.Path
	started, err := p.fleet.group.Start(p.Name, cmd, p.logPath())
	Check(t, err)
	p.process = started
}

func (p *Pod) container() *corev1.Container { return &p.template.Spec.Containers[0] }
func (p *Pod) root() string                 { return filepath.Join(p.dir, "root") }
func (p *Pod) logPath() string              { return filepath.Join(p.dir, "log") }
func (p *Pod) stdoutPath() string           { return filepath.Join(p.dir, "stdout") }

// Addr returns the address of a named port, once the Pod has been started.
func (p *Pod) Addr(t testing.TB, port string) string {
	t.Helper()
	return p.address(t, intstr.FromString(port))
}

func (p *Pod) address(t testing.TB, port intstr.IntOrString) string {
	t.Helper()
	for _, declared := range p.container().Ports {
		if port == intstr.FromString(declared.Name) || port == intstr.FromInt32(declared.ContainerPort) {
			return loopbackAddress(int(declared.ContainerPort))
		}
	}
	t.Fatalf("Deployment %s has no port %s", p.deployment, port.String())
	return ""
}

// Stop sends SIGTERM, and fails the test unless the process then exits with 0.
func (p *Pod) Stop(t testing.TB) {
	t.Helper()
	p.process.Terminate(stopGrace)
	Check(t, p.process.Wait(t.Context()))
}

// Kill sends SIGKILL, and waits for the end.
func (p *Pod) Kill() {
	if p.process != nil {
		p.process.Kill()
	}
}

// Process returns the latest process.
func (p *Pod) Process() *process.Process { return p.process }

func (p *Pod) running() bool {
	if p.process == nil {
		return false
	}
	select {
	case <-p.process.Done():
		return false
	default:
		return true
	}
}

// crash returns how the process ended, if it did so by itself. A test that expects that calls Kill afterwards.
func (p *Pod) crash() error {
	if p.process == nil || p.process.Stopped() || p.running() {
		return nil
	}
	return p.process.ExitError()
}

// Log returns what all of this Pod's runs have logged.
func (p *Pod) Log() string {
	data, _ := os.ReadFile(p.logPath()) // There is none before the first start.
	return string(data)
}

func (p *Pod) showLogOnFailure(t testing.TB) {
	from := len(p.Log())
	t.Cleanup(func() {
		if log := p.Log(); t.Failed() {
			t.Logf("the log of %s ends with:\n%s", p.Name, log[max(from, len(log)-shownLogSize):])
		}
	})
}
