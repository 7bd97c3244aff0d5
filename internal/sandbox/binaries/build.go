package binaries

import (
	"context"
	_ "embed" // for the pinned module
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// The pinned module is not named go.mod, which would make this folder a module of its own.
var (
	//go:embed programs.mod
	moduleFile string
	//go:embed programs.sum
	moduleSums string
)

// The versions that programs.mod pins.
const (
	kubernetesVersion = "v1.36.3"
	helmVersion       = "v4.2.4"
)

const reportInterval = 10 * time.Second

// goBuild compiles the programs from the pinned module.
type goBuild struct{}

func (goBuild) name() string { return "source" }

func (goBuild) pin(bundle) string { return moduleFile + linkerFlags() }

func (goBuild) install(ctx context.Context, b bundle, w *workspace) error {
	module, err := newGoModule(w, moduleFile, moduleSums)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.progress, "building %s from source, once; this can take 10 minutes (seconds with micromamba on PATH)\n", b)
	for i, p := range b.programs {
		if err := module.build(ctx, fmt.Sprintf("[%d/%d] %s", i+1, len(b.programs), p.name), p, linkerFlags()); err != nil {
			return err
		}
	}
	return nil
}

// goModule is a workspace that holds a pinned module.
type goModule struct {
	*workspace
	tool string
	env  []string
}

func newGoModule(w *workspace, file, sums string) (goModule, error) {
	tool, err := lookTool("go")
	if err != nil {
		return goModule{}, err
	}
	scratch := filepath.Join(w.dir, "tmp") // Here, a killed build leaves nothing in the system's folder.
	// Without cgo and -trimpath, packages shared with Trellis come from the same build cache.
	env := []string{"CGO_ENABLED=0", "GOWORK=off", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOTMPDIR=" + scratch}
	return goModule{workspace: w, tool: tool, env: env}, errors.Join(
		os.Mkdir(scratch, 0o755),
		os.WriteFile(filepath.Join(w.dir, "go.mod"), []byte(file), 0o644),
		os.WriteFile(filepath.Join(w.dir, "go.sum"), []byte(sums), 0o644),
	)
}

func (m goModule) build(ctx context.Context, label string, p program, linkerFlags string) error {
	return withBuildProgress(m.workspace, label, func() error {
		return m.run(ctx, m.env, m.tool, "build", "-v", "-mod=readonly", "-buildvcs=false", "-ldflags", linkerFlags, "-o", p.in(m.bin), p.goPackage)
	})
}

// linkerFlags stamps the versions in. Unstamped, the API server reports v0.0.0,
// which fails every chart's kubeVersion.
func linkerFlags() string {
	parts := strings.Split(strings.TrimPrefix(kubernetesVersion, "v"), ".")
	return strings.Join([]string{
		"-s", "-w",
		"-X", "k8s.io/component-base/version.gitVersion=" + kubernetesVersion,
		"-X", "k8s.io/component-base/version.gitMajor=" + parts[0],
		"-X", "k8s.io/component-base/version.gitMinor=" + parts[1],
		"-X", "helm.sh/helm/v4/internal/version.version=" + helmVersion,
	}, " ")
}

// withBuildProgress runs build and meanwhile reports what its log shows.
func withBuildProgress(w *workspace, label string, build func() error) error {
	_, _ = fmt.Fprintf(w.progress, "  %s\n", label)
	started := time.Now()
	result := make(chan error, 1)
	go func() { result <- build() }()
	ticker := time.NewTicker(reportInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-result:
			return err
		case <-ticker.C:
			log, _ := os.ReadFile(w.log) // An unreadable log only makes the counts zero.
			modules, packages := countBuildLog(string(log))
			_, _ = fmt.Fprintf(w.progress, "  %s: %s; so far %d modules fetched, %d packages compiled\n",
				label, time.Since(started).Round(time.Second), modules, packages)
		}
	}
}

// countBuildLog reads the output of go build -v.
func countBuildLog(log string) (modules, packages int) {
	for line := range strings.Lines(log) {
		switch {
		case strings.HasPrefix(line, "go: downloading "):
			modules++
		case len(strings.Fields(line)) == 1:
			packages++
		}
	}
	return modules, packages
}
