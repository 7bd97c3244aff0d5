package clusters_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// victimDirEnv turns the test binary into a sandbox that prints its servers' ids and waits to be killed.
const victimDirEnv = "TRELLIS_TEST_VICTIM_DIR"

func runVictim(dir string) int {
	set, err := clusters.Start(context.Background(), clusters.Options{Dir: dir, SkipOnboarding: true})
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(set.PIDs())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // Ends with the test, should that die first.
	return 0
}

func startVictim(t *testing.T, dir string) (victim *exec.Cmd, servers []int) {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	victim = exec.CommandContext(t.Context(), self)
	victim.Env = append(victim.Environ(), victimDirEnv+"="+dir)
	victim.Stderr = os.Stderr
	_, err = victim.StdinPipe()
	check(t, err)
	output, err := victim.StdoutPipe()
	check(t, err)
	check(t, victim.Start())
	t.Cleanup(func() { _ = victim.Wait() })
	check(t, json.NewDecoder(output).Decode(&servers))
	return victim, servers
}

func allEnded(pids []int) error {
	for _, pid := range pids {
		// In a container without an init process, an orphan stays a zombie.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if !bytes.Contains(stat, []byte(") Z ")) && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			return fmt.Errorf("process %d still runs", pid)
		}
	}
	return nil
}

func portOf(t *testing.T, listener net.Listener) int {
	t.Helper()
	address, err := netip.ParseAddrPort(listener.Addr().String())
	check(t, err)
	return int(address.Port())
}

func occupy(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestResumeAfterSIGKILL(t *testing.T) {
	t.Parallel()
	// The name is longer than a socket's path may be, and needs quoting.
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), strings.Repeat("a folder, ", 12))
	victim, servers := startVictim(t, dir)
	stored, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "platform.kubeconfig"))
	check(t, err)
	core := connect(t, stored).CoreV1()
	_, err = core.ConfigMaps(metav1.NamespaceDefault).Create(ctx, configMap("kept"), create)
	check(t, err)
	token, err := core.ServiceAccounts(metav1.NamespaceDefault).CreateToken(ctx, "default", &authenticationv1.TokenRequest{}, create)
	check(t, err)

	_, err = clusters.Start(ctx, clusters.Options{Dir: dir})
	wantError(t, err, "another sandbox is running in "+dir)

	check(t, victim.Process.Kill())
	sandboxtest.Eventually(t, func() error { return allEnded(servers) })

	set := sandboxtest.Start(t, sandboxtest.Options{Dir: dir, Shoots: 1, SkipOnboarding: true, SkipControllers: true})
	if set.Platform.PortChanged || set.Shoots[0].PortChanged {
		t.Error("a port is reported as changed")
	}
	_, err = core.ConfigMaps(metav1.NamespaceDefault).Get(ctx, "kept", get)
	check(t, err)
	account := rest.AnonymousClientConfig(stored)
	account.BearerToken = token.Status.Token
	_, err = connect(t, account).ServerGroups()
	check(t, err)

	servers = set.PIDs()
	set.Stop()
	check(t, allEnded(servers))
	wantError(t, set.Platform.Start(ctx), "the sandbox is stopped")
}

func TestTakenPorts(t *testing.T) {
	t.Parallel()
	opts := sandboxtest.Options{Dir: t.TempDir(), SkipOnboarding: true, SkipControllers: true}

	// This port is taken after it was chosen.
	first := sandboxtest.Start(t, opts.WithPorts(portOf(t, occupy(t, "127.0.0.1:0"))))
	namespace := newNamespace(t, connect(t, first.Platform.Config()))
	if first.Platform.PortChanged {
		t.Error("a new cluster reports a changed port")
	}
	first.Stop()

	// This one is taken between two runs.
	occupy(t, strings.TrimPrefix(first.Platform.Config().Host, "https://"))
	second := sandboxtest.Start(t, opts).Platform
	if !second.PortChanged {
		t.Error("the changed port is not reported")
	}
	config, err := clientcmd.BuildConfigFromFlags("", second.KubeconfigPath)
	check(t, err)
	_, err = connect(t, config).CoreV1().Namespaces().Get(t.Context(), namespace, get)
	check(t, err)
}

func TestDeathIsReported(t *testing.T) {
	t.Parallel()
	set := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true})
	check(t, syscall.Kill(set.Platform.APIServerPID(), syscall.SIGKILL))
	err := <-set.Failed()
	wantError(t, err, "platform-apiserver ended (signal: killed)")
	if _, tail, _ := strings.Cut(err.Error(), "ends with:\n"); tail == "" {
		t.Errorf("the error lacks the log: %v", err)
	}
}

func TestFailedStartNamesTheServerAndFreesTheFolder(t *testing.T) {
	assets, dir := t.TempDir(), t.TempDir()
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		check(t, os.WriteFile(filepath.Join(assets, name), []byte("#!/bin/sh\necho disk full; exit 1\n"), 0o755))
	}
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	for range 2 {
		_, err := clusters.Start(t.Context(), clusters.Options{Dir: dir})
		wantError(t, err, "etcd ended (exit status 1)")
		wantError(t, err, "disk full")
	}
}

func TestBadOptionsChangeNothing(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "thesis.txt")
	check(t, os.WriteFile(file, nil, 0o600))
	for want, opts := range map[string]clusters.Options{
		"is not empty (it holds thesis.txt)": {Dir: dir},
		"not a directory":                    {Dir: file},
		"needs a folder":                     {},
		"must be 0 or more":                  {Dir: filepath.Join(dir, "new"), Shoots: -1},
	} {
		_, err := clusters.Start(t.Context(), opts)
		wantError(t, err, want)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("the folder now holds %v (%v), want only its file", entries, err)
	}
}
