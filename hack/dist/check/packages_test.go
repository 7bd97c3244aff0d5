//go:build e2e

// Package check uses what `make dist` wrote, and go install, as a user without a checkout does. `make dist-test` runs it.
package check

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const module = "github.com/trellis-hub/trellis"

var (
	// A hint's path, but not the end of a URL or of an import path.
	hintedPath   = regexp.MustCompile(`(?:^|[\s(])(?:\./)?((?:charts/trellis-|docs/|examples/)[\w./-]*\w)`)
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	markdownCode = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

func TestArchive(t *testing.T) {
	dist := filepath.Join(checkout(t), "dist")
	suffix := "_" + runtime.GOOS + "_" + runtime.GOARCH
	archives, err := filepath.Glob(filepath.Join(dist, "trellis_*"+suffix+".tar.gz"))
	if err != nil || len(archives) != 1 {
		t.Fatalf("want one archive for this machine from `make dist`, have %v (error: %v)", archives, err)
	}
	name := strings.TrimSuffix(filepath.Base(archives[0]), ".tar.gz")
	number := strings.TrimSuffix(strings.TrimPrefix(name, "trellis_"), suffix)
	run(t, dist, nil, "shasum", "-a", "256", "-c", "SHA256SUMS")
	home := t.TempDir()
	run(t, home, nil, "tar", "-xzf", archives[0])
	u := user{program: "./trellis", dir: filepath.Join(home, name)}

	t.Run("version", func(t *testing.T) {
		commit := strings.TrimSpace(run(t, checkout(t), nil, "git", "rev-parse", "HEAD"))
		if got := u.version(t); got.Version != "v"+number || !strings.HasPrefix(got.Commit, commit) {
			t.Errorf("it reports %+v, want v%s and %s", got, number, commit)
		}
	})
	t.Run("stock helm reads the charts", func(t *testing.T) {
		for chart, flags := range map[string][]string{"trellis-hub": {"--namespace", "trellis-system"}, "trellis-spoke": {"--set", "joinToken=token"}} {
			render := func(path string) string {
				run(t, u.dir, nil, sandboxtest.Helm(t), append([]string{"lint", "--strict", path}, flags...)...)
				harness.Contains(t, run(t, u.dir, nil, sandboxtest.Helm(t), "show", "chart", path), "\nversion: "+number+"\n", "appVersion: "+number+"\n")
				return run(t, u.dir, nil, sandboxtest.Helm(t), append([]string{"template", chart, path}, flags...)...)
			}
			packaged := render(filepath.Join(dist, chart+"-"+number+".tgz"))
			harness.Contains(t, packaged, `image: "trellis:`+number+`"`)
			if packaged != render("./charts/"+chart) {
				t.Errorf("the package of %s renders otherwise than its folder", chart)
			}
		}
	})
	t.Run("links lead to files of the archive", func(t *testing.T) {
		pages := strings.Split(strings.TrimSpace(run(t, u.dir, nil, "find", "README.md", "docs", "-name", "*.md")), "\n")
		for _, page := range pages {
			text, err := os.ReadFile(filepath.Join(u.dir, page))
			harness.Check(t, err)
			for _, link := range relativeLink.FindAllStringSubmatch(markdownCode.ReplaceAllString(string(text), ""), -1) {
				if _, err := os.Stat(filepath.Join(u.dir, filepath.Dir(page), link[1])); err != nil {
					t.Errorf("%s links to %s", page, link[1])
				}
			}
		}
	})
	t.Run("sandbox", func(t *testing.T) {
		guide := u.installInSandbox(t, "examples/charts/hello", "--bosh", "--spokes", "1")
		hints := guide + u.trellis(t, "join-token", "elsewhere")
		var paths []string
		for _, match := range hintedPath.FindAllStringSubmatch(hints, -1) {
			paths = append(paths, match[1])
			if _, err := os.Stat(filepath.Join(u.dir, match[1])); err != nil {
				t.Errorf("a hint names %s, which the archive lacks", match[1])
			}
		}
		if !slices.Contains(paths, "charts/trellis-spoke") {
			t.Errorf("the spoke's chart is not among the hinted paths %v", paths)
		}
	})
}

// TestGoInstall installs the last commit, so it does not see uncommitted changes.
func TestGoInstall(t *testing.T) {
	const version = "v0.1.0"
	home := t.TempDir()
	origin, gitConfig := filepath.Join(home, "origin.git"), filepath.Join(home, "gitconfig")
	run(t, checkout(t), nil, "go", "mod", "download")
	downloads := filepath.Join(strings.TrimSpace(run(t, home, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	env := []string{
		// Our module comes from the clone, and the others from the user's module cache, which is only read.
		"GIT_CONFIG_GLOBAL=" + gitConfig, "GIT_ALLOW_PROTOCOL=file", "GOPRIVATE=github.com/trellis-hub", "GONOPROXY=github.com/trellis-hub",
		"GOPROXY=file://" + downloads, "GOSUMDB=off", "GOMODCACHE=" + filepath.Join(home, "modules"), "GOBIN=" + filepath.Join(home, "bin"),
		// With the flags of `make dist`, the dependencies are compiled already.
		"GOFLAGS=-modcacherw -trimpath -gcflags=all=-dwarf=false", "CGO_ENABLED=0",
	}
	run(t, home, env, "git", "clone", "--bare", "--no-tags", checkout(t), origin)
	run(t, origin, env, "git", "tag", "--force", version, "HEAD")
	run(t, home, env, "git", "config", "--global", "url.file://"+origin+".insteadOf", "https://"+module)
	run(t, home, env, "go", "install", module+"/cmd/trellis@"+version)

	u := user{program: filepath.Join(home, "bin", "trellis"), dir: t.TempDir()}
	if got := u.version(t); got.Version != version {
		t.Errorf("it reports %+v, want %s", got, version)
	}
	source := strings.TrimSpace(run(t, u.dir, env, "go", "list", "-m", "-f", "{{.Dir}}", module+"@"+version))
	u.installInSandbox(t, filepath.Join(source, "examples", "charts", "hello"))
}

// user has a trellis program, and works in a folder outside the checkout.
type user struct{ program, dir string }

func (u user) trellis(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, u.dir, []string{"KUBECONFIG=" + filepath.Join(u.dir, ".sandbox", "platform.kubeconfig")}, u.program, args...)
}

func (u user) version(t *testing.T) (info struct{ Version, Commit string }) {
	t.Helper()
	harness.Check(t, json.Unmarshal([]byte(u.trellis(t, "version", "-o", "json")), &info))
	harness.Contains(t, u.trellis(t, "version"), "trellis "+info.Version+" ")
	return info
}

// installInSandbox returns what the sandbox has printed. The sandbox runs until the test ends.
func (u user) installInSandbox(t *testing.T, chart string, flags ...string) string {
	t.Helper()
	group, err := process.NewGroup()
	harness.Check(t, err)
	t.Cleanup(group.Close)
	cmd := exec.Command(u.program, append([]string{"sandbox", "--shoots", "1"}, flags...)...)
	cmd.Dir = u.dir
	log := filepath.Join(t.TempDir(), "output")
	sandbox, err := group.Start("sandbox", cmd, log)
	harness.Check(t, err)
	t.Cleanup(func() { sandbox.Terminate(time.Minute) })
	var output []byte
	harness.Eventually(t, func() (err error) {
		select {
		case <-sandbox.Done():
			t.Fatal(sandbox.ExitError())
		default:
		}
		if output, err = os.ReadFile(log); err == nil && !strings.Contains(string(output), "Ctrl-C stops the sandbox") {
			return fmt.Errorf("it has printed only:\n%s", output)
		}
		return err
	})

	u.trellis(t, "install", "hello", chart, "--set", "message=far from the checkout", "--wait", "--timeout", "2m")
	shoot := []string{"KUBECONFIG=" + filepath.Join(u.dir, ".sandbox", "shoots", "shoot-1.kubeconfig"), "KUBECACHEDIR=" + t.TempDir()}
	harness.Contains(t, run(t, u.dir, shoot, sandboxtest.Kubectl(t), "get", "configmap", "hello", "-n", "hello", "-o", "yaml"), "far from the checkout")
	return string(output)
}

func checkout(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs("../../..")
	harness.Check(t, err)
	return dir
}

// run has no time limit of its own, unlike harness.Run: a cold go install takes many minutes.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	// No default may lead to the developer's own cluster.
	cmd.Env = slices.Concat(cmd.Environ(), []string{"KUBECONFIG=" + filepath.Join(dir, "no-kubeconfig")}, env)
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}
