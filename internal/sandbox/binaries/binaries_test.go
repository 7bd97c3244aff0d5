package binaries

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// machine is a private cache, and a PATH whose only installers are scripts
// that record their calls and write programs which print their origin.
type machine struct {
	t           *testing.T
	tools, logs string
	cache       string
}

const (
	workingMicromamba = `while [ "$1" != --prefix ]; do shift; done
/bin/mkdir -p "$2/bin"
for name in etcd kube-apiserver kube-controller-manager helm kubectl; do program conda "$2/bin/$name"; done`
	workingGo = `[ -s go.mod ] && [ -s go.sum ] || exit 1
while [ "$1" != -o ]; do shift; done
program source "$2"`
)

func newMachine(t *testing.T) machine {
	m := machine{t: t, tools: t.TempDir(), logs: t.TempDir(), cache: t.TempDir()}
	t.Setenv("PATH", m.tools)
	t.Setenv(cacheDirEnv, m.cache)
	t.Setenv(assetsEnv, "")
	return m
}

func (m machine) tool(name, script string) {
	m.t.Helper()
	writeExecutable(m.t, filepath.Join(m.tools, name), `#!/bin/sh
echo call >> '`+filepath.Join(m.logs, name)+`'
program() { printf '#!/bin/sh\necho %s\n' "$1" > "$2"; /bin/chmod +x "$2"; }
`+script)
}

func (m machine) calls(name string) int {
	log, _ := os.ReadFile(filepath.Join(m.logs, name)) // No log means no call.
	return bytes.Count(log, []byte("\n"))
}

// wantServersFrom finds the servers, checks their origin and returns the progress output.
func (m machine) wantServersFrom(origin string) string {
	m.t.Helper()
	var progress strings.Builder
	servers, err := FindServers(m.t.Context(), &progress)
	if err != nil {
		m.t.Fatal(err)
	}
	wantOrigin(m.t, origin, servers.Etcd, servers.APIServer, servers.ControllerManager)
	return progress.String()
}

func wantOrigin(t *testing.T, origin string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if content, err := os.ReadFile(path); err != nil || !bytes.Contains(content, []byte(origin)) {
			t.Errorf("%s holds %q (%v), want a program from %s", path, content, err, origin)
		}
	}
}

func writeExecutable(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func TestAssetsCountOnlyWhenComplete(t *testing.T) {
	m := newMachine(t)
	m.tool("micromamba", workingMicromamba)
	assets := t.TempDir()
	t.Setenv(assetsEnv, assets)

	writeExecutable(t, etcd.in(assets), "assets")
	writeExecutable(t, apiServer.in(assets), "assets")
	m.wantServersFrom("conda")

	writeExecutable(t, controllerManager.in(assets), "assets")
	m.wantServersFrom("assets")
}

func TestSourceOrder(t *testing.T) {
	for _, tc := range []struct {
		why, micromamba, origin, progress string
	}{
		{"conda-forge is quicker than a build", workingMicromamba, "conda", "from conda-forge"},
		{"Go alone is enough", "", "source", "[3/3] kube-controller-manager"},
		{"a failed download is reported and replaced", "echo no route >&2; exit 1", "source", "no route"},
		{"a package may lack a program", workingMicromamba + `; /bin/rm "$2/bin/etcd"`, "source", "take etcd"},
		{"a program may not run here", workingMicromamba + `; echo 'exit 9' >> "$2/bin/etcd"`, "source", "exit status 9"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			m := newMachine(t)
			m.tool("go", workingGo)
			if tc.micromamba != "" {
				m.tool("micromamba", tc.micromamba)
			}
			if progress := m.wantServersFrom(tc.origin); !strings.Contains(progress, tc.progress) {
				t.Errorf("progress lacks %q:\n%s", tc.progress, progress)
			}
		})
	}
}

func TestCacheComesBeforeInstallers(t *testing.T) {
	m := newMachine(t)
	m.tool("go", workingGo)
	m.wantServersFrom("source")

	m.tool("micromamba", workingMicromamba)
	if progress := m.wantServersFrom("source"); progress != "" || m.calls("micromamba") != 0 {
		t.Errorf("a cached bundle was installed again:\n%s", progress)
	}
}

func TestConcurrentCallersInstallOnce(t *testing.T) {
	m := newMachine(t)
	m.tool("micromamba", workingMicromamba)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			clients, err := FindClients(t.Context(), nil)
			if err != nil {
				t.Error(err)
				return
			}
			wantOrigin(t, "conda", clients.Helm, clients.Kubectl)
		})
	}
	wg.Wait()
	if calls := m.calls("micromamba"); calls != 1 {
		t.Errorf("micromamba ran %d times, want once", calls)
	}
}

// cancelOn ends a context when the progress output reaches a text.
type cancelOn struct {
	text   string
	cancel context.CancelFunc
}

func (c cancelOn) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.text) {
		c.cancel()
	}
	return len(p), nil
}

func TestInterruptedInstallIsNotUsed(t *testing.T) {
	m := newMachine(t)
	m.tool("go", workingGo+"\n"+`case "$2" in *controller-manager) exec /bin/sleep 3600; esac`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := FindServers(ctx, cancelOn{"[3/3]", cancel}); !errors.Is(err, context.Canceled) {
		t.Fatalf("FindServers = %v, want context.Canceled", err)
	}
	// A killed process, unlike a cancelled one, also leaves its workspace behind.
	for _, p := range serverBundle.programs {
		writeExecutable(t, p.in(filepath.Join(m.cache, "servers.partial", "bin")), "truncated")
	}

	m.tool("micromamba", workingMicromamba)
	m.wantServersFrom("conda")
}

func TestDamagedEntryIsReplaced(t *testing.T) {
	m := newMachine(t)
	m.tool("micromamba", workingMicromamba)
	servers, err := FindServers(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(servers.Etcd); err != nil {
		t.Fatal(err)
	}
	m.wantServersFrom("conda")
}

func TestNoSourceNamesEveryWayOut(t *testing.T) {
	newMachine(t)
	_, err := FindServers(t.Context(), nil)
	for _, want := range []string{"micromamba is not on PATH", "go is not on PATH", assetsEnv} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %q lacks %q", err, want)
		}
	}
}

func TestStampedVersionsAreThePinnedOnes(t *testing.T) {
	for _, want := range []string{"k8s.io/kubernetes " + kubernetesVersion, "helm.sh/helm/v4 " + helmVersion} {
		if !strings.Contains(moduleFile, "\t"+want+" ") || !strings.Contains(moduleSums, want+" h1:") {
			t.Errorf("programs.mod and programs.sum do not pin %s", want)
		}
	}
}

func TestCountBuildLog(t *testing.T) {
	modules, packages := countBuildLog("go: downloading example.org/a v1.0.0\nexample.org/a\nexample.org/a/b\n\n# a warning\n")
	if modules != 1 || packages != 2 {
		t.Errorf("got %d modules and %d packages, want 1 and 2", modules, packages)
	}
}
