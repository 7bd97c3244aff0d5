package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var host = platform{runtime.GOOS, runtime.GOARCH}

// smallTree has the layout of the real one, and builds in a moment.
var smallTree = map[string]string{
	"go.mod":                        "module github.com/trellis-hub/trellis\n\ngo 1.26\n\nrequire example.org/library v0.0.0\n\nreplace example.org/library => ./library\n",
	"cmd/trellis/main.go":           "package main\n\nimport (\n_ \"example.org/library\"\n\"github.com/trellis-hub/trellis/internal/cli\"\n)\n\nfunc main() { cli.Print() }\n",
	"internal/cli/version.go":       "package cli\n\nvar version, commit string\n\nfunc Print() { println(version, commit) }\n",
	"library/go.mod":                "module example.org/library\n",
	"library/license.go":            "package library\n",
	"library/LICENSE.txt":           "the library's terms",
	".gitignore":                    "*.kubeconfig\n",
	"LICENSE":                       "our terms",
	"README.md":                     "read me",
	"docs/größe und mehr.md":        "a page",
	"clusteraccess/example_test.go": "package clusteraccess",
	"internal/sandbox/clusterapi/template.yaml": "kind: Cluster",
	"examples/shoot.yaml":                       "kind: Shoot",
	"charts/trellis-hub/Chart.yaml":             "name: trellis-hub\nversion: 0.1.0\nappVersion: \"0.1.0\"\ndependencies:\n- name: other\n  version: 7.0.0\n",
	"charts/trellis-hub/values.yaml":            "version: kept",
	"charts/trellis-spoke/Chart.yaml":           "name: trellis-spoke\nversion: 0.1.0\nappVersion: \"0.1.0\"\n",
}

// repository is a scratch checkout whose commits all have one time.
type repository struct {
	*testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	t.Helper()
	r := repository{t, t.TempDir()}
	for name, content := range smallTree {
		r.write(name, content)
	}
	r.git("init")
	r.commit()
	return r
}

func (r repository) write(name, content string) {
	r.Helper()
	path := filepath.Join(r.dir, name)
	check(r.T, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func (r repository) git(args ...string) string {
	r.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org"}, args...)...)
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_COMMITTER_DATE=2026-03-04T07:06:07+02:00")
	return mustRun(r.T, cmd)
}

func (r repository) commit() {
	r.Helper()
	r.git("add", ".")
	r.git("commit", "--allow-empty", "--message", "change")
}

func (r repository) dist(out, version string) error {
	return run(r.Context(), options{checkout: r.dir, out: out, version: version, platforms: host.String()}, io.Discard)
}

func mustRun(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

// unpack returns the content of an archive's files by name.
func unpack(t *testing.T, path string) map[string]string {
	t.Helper()
	zipped, err := gzip.NewReader(strings.NewReader(readFile(t, path)))
	check(t, err)
	files := map[string]string{}
	for entries := tar.NewReader(zipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check(t, err)
		data, err := io.ReadAll(entries)
		check(t, err)
		files[header.Name] = string(data)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}
