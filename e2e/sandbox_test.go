//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// startSandboxCommand returns once `trellis sandbox` has printed that it is ready.
func startSandboxCommand(t *testing.T, dir string, flags ...string) *process.Process {
	t.Helper()
	p, _ := startUntil(t, exec.Command(harness.Binary(t), append([]string{"sandbox", "--dir", dir, "--shoots", "1"}, flags...)...), "\nsandbox ready\n")
	return p
}

// startUntil returns once a command has printed a text, with all that it has printed.
func startUntil(t *testing.T, cmd *exec.Cmd, awaited string) (_ *process.Process, printed string) {
	t.Helper()
	group, err := process.NewGroup()
	harness.Check(t, err)
	t.Cleanup(group.Close)
	output := filepath.Join(t.TempDir(), "output")
	p, err := group.Start("sandbox", cmd, output)
	harness.Check(t, err)
	harness.Eventually(t, func() error {
		select {
		case <-p.Done():
			t.Fatal(p.ExitError())
		default:
		}
		text, err := os.ReadFile(output)
		if printed = string(text); err == nil && !strings.Contains("\n"+printed, awaited) {
			return fmt.Errorf("it has printed only:\n%s", text)
		}
		return err
	})
	return p, printed
}

// processesUsing returns the command lines that name a folder.
func processesUsing(t *testing.T, dir string) (lines []string) {
	t.Helper()
	for line := range strings.Lines(harness.Run(t, harness.Command{Path: "ps", Args: []string{"-A", "-ww", "-o", "args="}}).Must(t).Stdout) {
		if strings.Contains(line, dir) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestSandboxCommand(t *testing.T) {
	t.Parallel()
	checkout := builtCheckout(t)
	dir := filepath.Join(checkout, ".sandbox")
	on := func(t *testing.T, program, kubeconfig string, args ...string) harness.Result {
		env := []string{"KUBECONFIG=" + filepath.Join(dir, kubeconfig), "KUBECACHEDIR=" + t.TempDir()}
		return harness.Run(t, harness.Command{Path: program, Args: args, Env: env})
	}
	trellis := func(t *testing.T, args ...string) harness.Result {
		return on(t, harness.Binary(t), "platform.kubeconfig", args...)
	}
	kubectl := sandboxtest.Kubectl(t)
	deploymentUID := func(t *testing.T) string {
		return on(t, kubectl, "shoots/shoot-1.kubeconfig", "get", "deployment", "early", "-n", "early", "-o", "jsonpath={.metadata.uid}").Must(t).Stdout
	}
	var uid string

	harness.Step(t, "it refuses a folder that it did not make", func(t *testing.T) {
		file := harness.WriteFile(t, "thesis.tex", "mine")
		harness.Run(t, harness.Command{Path: harness.Binary(t), Args: []string{"sandbox", "--dir", filepath.Dir(file)}}).MustFail(t, filepath.Dir(file))
		if entries, err := os.ReadDir(filepath.Dir(file)); err != nil || len(entries) != 1 {
			t.Errorf("the folder now has %v (error: %v)", entries, err)
		}
	})
	harness.Step(t, "--bare gives clusters only, and SIGTERM ends them", func(t *testing.T) {
		p := startSandboxCommand(t, dir, "--bare")
		identities := map[string]bool{}
		for _, kubeconfig := range []string{"platform.kubeconfig", "onboarding.kubeconfig", "shoots/shoot-1.kubeconfig"} {
			identities[on(t, kubectl, kubeconfig, "get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}").Must(t).Stdout] = true
		}
		if len(identities) != 3 {
			t.Errorf("the kubeconfigs lead to %v, want three clusters", identities)
		}
		trellis(t, "status").MustFail(t, "does not have Trellis's CRDs")
		p.Terminate(time.Minute)
		harness.Check(t, p.Wait(t.Context()))
		if left := processesUsing(t, dir); len(left) > 0 {
			t.Errorf("left running: %v", left)
		}
	})
	harness.Step(t, "it is ready when its shoots are, and SIGKILL leaves nothing", func(t *testing.T) {
		p := startSandboxCommand(t, dir, "--spokes", "1")
		harness.Contains(t, on(t, kubectl, "platform.kubeconfig", "get", "shoot", "shoot-1", "-o", "jsonpath={.spec.connection}").Must(t).Stdout, "spoke")
		var status struct {
			Ready  bool
			Shoots []struct{ Name, State, KubernetesVersion string }
		}
		harness.Check(t, json.Unmarshal([]byte(trellis(t, "status", "-o", "json").Must(t).Stdout), &status))
		if !status.Ready || len(status.Shoots) != 1 || status.Shoots[0].Name != "shoot-1" || status.Shoots[0].KubernetesVersion == "" {
			t.Errorf("status is %+v", status)
		}
		trellis(t, "install", "early", exampleChartPath, "--wait", "--timeout", "2m").Must(t)
		harness.Contains(t, trellis(t, "status").Must(t).Stdout, "shoot-1", "env=prod", "early", "1/1")
		uid = deploymentUID(t)
		trellis(t, "sandbox", "--dir", dir).MustFail(t, dir)

		if running := processesUsing(t, dir); len(running) < 4 {
			t.Fatalf("ps does not show the servers: %v", running)
		}
		p.Kill()
		harness.Eventually(t, func() error {
			if left := processesUsing(t, dir); len(left) > 0 {
				return errors.New("left running: " + strings.Join(left, ""))
			}
			return nil
		})
	})
	harness.Step(t, "it resumes under `make run`, where the README's quick start works", func(t *testing.T) {
		p, dashboard := makeRun(t, checkout)
		trellis(t, "install", "early", exampleChartPath, "--set", "message=resumed", "--wait", "--timeout", "2m").Must(t)
		if now := deploymentUID(t); now != uid {
			t.Errorf("the Deployment's UID was %s and is %s", uid, now)
		}

		harness.Contains(t, runQuickStart(t, checkout), "shoot-3", "3 to change", "RolledBack")
		message := on(t, kubectl, "view.kubeconfig", "get", "configmap", "hello", "-n", "hello", "-o", "jsonpath={.data}").Must(t).Stdout
		harness.Contains(t, message, "Hello from shoot-1")
		page, err := harness.Get(t, dashboard)
		harness.Check(t, err)
		harness.Contains(t, page, "shoot-3", "hello")
		port, err := os.ReadFile(filepath.Join(dir, "state", "metrics.port"))
		harness.Check(t, err)
		metrics, err := harness.Get(t, "http://127.0.0.1:"+string(port)+"/metrics")
		harness.Check(t, err)
		harness.Contains(t, metrics, "trellis_onboarding_up 1")

		terminateChildren(t, p)
		harness.Check(t, p.Wait(t.Context()))
	})
}

func TestVersionCommand(t *testing.T) {
	t.Parallel()
	version := func(args ...string) string {
		return harness.Run(t, harness.Command{Path: harness.Binary(t), Args: append([]string{"version"}, args...)}).Must(t).Stdout
	}
	var info struct{ Version, Platform string }
	harness.Check(t, json.Unmarshal([]byte(version("-o", "json")), &info))
	if info.Version == "" || info.Platform != runtime.GOOS+"/"+runtime.GOARCH {
		t.Errorf("the version is %+v", info)
	}
	harness.Contains(t, version(), "trellis "+info.Version)
}
