package crds

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const snapshots = "../compat/testdata"

var (
	servers *clusters.Set
	admin   client.Client
)

// One API server has every CRD, as a platform does that is its own onboarding cluster and a shoot too.
func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &servers, func(ctx context.Context, set *clusters.Set) (err error) {
		if admin, err = client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
			return err
		}
		if err := apply(ctx, admin, "*.yaml", func(string) bool { return true }); err != nil {
			return err
		}
		return ApplyToShoot(ctx, admin)
	}))
}

func everyCRD(t *testing.T) []Definition {
	t.Helper()
	all, err := Definitions()
	must(t, err)
	return all
}

// kubectl fails on a warning too, such as the one for an ambiguous short name.
func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), sandboxtest.Kubectl(t), append([]string{"--kubeconfig", servers.Platform.KubeconfigPath, "--cache-dir", t.TempDir()}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
