// Package harness runs the trellis binary as a process against real API servers.
//
// A cluster costs about two seconds of CPU to start, so a test takes the Shared
// fleet if it can, and a Private one if it kills the hub, stops a server or
// counts all writes.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// Namespace holds the Shoots that the harness registers.
const Namespace = "default"

// workDir lasts as long as Main.
var workDir string

// Main runs a package's tests, stops the shared fleet, and returns the exit code.
func Main(m *testing.M) int {
	log.SetLogger(logr.Discard())
	var err error
	if workDir, err = os.MkdirTemp("", "trellis-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, "harness:", err)
		return 1
	}
	defer func() { _ = os.RemoveAll(workDir) }()
	code := m.Run()
	if shared.fleet != nil {
		if err := shared.fleet.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "shared fleet:", err)
			return 1
		}
	}
	return code
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("TRELLIS_BIN"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(workDir, "trellis")
	output, err := exec.Command("go", "build", "-o", path, "github.com/trellis-hub/trellis/cmd/trellis").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building trellis: %w\n%s", err, output)
	}
	return path, nil
})

// Binary returns $TRELLIS_BIN, or else builds the command once.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	Check(t, err)
	return path
}

// Check fails the test at once if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually polls check until it returns nil, and fails the test after two minutes.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	sandboxtest.Eventually(t, check)
}

// WriteFile writes a file into a new temporary folder, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	return filepath.Join(WriteFiles(t, map[string]string{name: content}), name)
}

// WriteFiles writes a tree, such as a chart, into a new temporary folder, which it returns.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Check(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}
