// Package sandboxtest gives tests real clusters, stock clients and a way to wait.
package sandboxtest

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// Options are those of clusters.Start. An empty Dir means a temporary folder.
type Options = clusters.Options

// Start runs clusters until the test ends, and fails it if a server dies.
func Start(t testing.TB, opts Options) *clusters.Set {
	t.Helper()
	if opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	set, err := start(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := stop(set); err != nil {
			t.Error(err)
		}
	})
	return set
}

// Main runs a package's tests against one set of clusters, which it stores in
// shared, and returns the exit code:
//
//	var fleet *clusters.Set
//
//	func TestMain(m *testing.M) {
//		os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1}, &fleet))
//	}
//
// The setup functions run in between, with a context that ends after the last
// test and before the clusters stop.
func Main(m *testing.M, opts Options, shared **clusters.Set, setup ...func(context.Context, *clusters.Set) error) int {
	if opts.Dir == "" {
		dir, err := os.MkdirTemp("", "trellis-test-")
		if err != nil {
			return fail(err)
		}
		defer func() { _ = os.RemoveAll(dir) }()
		opts.Dir = dir
	}
	set, err := start(context.Background(), opts)
	if err != nil {
		return fail(err)
	}
	*shared = set
	code := run(m, set, setup)
	if err := stop(set); err != nil {
		return fail(err)
	}
	return code
}

func run(m *testing.M, set *clusters.Set, setup []func(context.Context, *clusters.Set) error) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for _, step := range setup {
		if err := step(ctx, set); err != nil {
			return fail(err)
		}
	}
	return m.Run()
}

func start(ctx context.Context, opts Options) (*clusters.Set, error) {
	opts.NoSync = true
	if opts.Progress == nil {
		opts.Progress = os.Stderr // A first run may build for minutes.
	}
	return clusters.Start(ctx, opts)
}

// stop returns the failure of a server, unless the test has received it itself.
func stop(set *clusters.Set) error {
	set.Stop()
	select {
	case err := <-set.Failed():
		return err
	default:
		return nil
	}
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "sandbox:", err)
	return 1
}
