package sandbox

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/scheme"
)

var errSeen = errors.New("seen enough")

// seen is what one run of a sandbox held when it was ready.
type seen struct {
	hosts, kubeconfigs []string
}

func visit(t *testing.T, opts Options) (s seen) {
	t.Helper()
	err := Run(t.Context(), opts, func(ctx context.Context, sandbox *Sandbox) error {
		platform, err := client.New(sandbox.Platform.Config(), client.Options{Scheme: scheme.New()})
		if err != nil {
			return err
		}
		for _, cluster := range sandbox.Shoots {
			key := client.ObjectKey{Namespace: "default", Name: cluster.Name}
			var shoot fleet.Shoot
			var secret corev1.Secret
			if err := errors.Join(platform.Get(ctx, key, &shoot), platform.Get(ctx, key, &secret)); err != nil {
				return err
			}
			if !shoot.Status.IsTrue(common.ConditionReady, shoot.Generation) || shoot.Labels["env"] == "" {
				t.Errorf("%s has the labels %v and the status %+v", shoot.Name, shoot.Labels, shoot.Status)
			}
			s.hosts = append(s.hosts, cluster.Config().Host)
			s.kubeconfigs = append(s.kubeconfigs, string(secret.Data[fleet.KubeconfigKey]))
		}
		return errSeen
	})
	if !errors.Is(err, errSeen) {
		t.Fatalf("Run returned %v", err)
	}
	return s
}

func TestResumeRegistersOnlyWhatMoved(t *testing.T) {
	opts := Options{Dir: t.TempDir(), Shoots: 2, Progress: t.Output()}
	first := visit(t, opts)
	if log, err := os.ReadFile(filepath.Join(opts.Dir, HubLog)); err != nil || len(log) == 0 {
		t.Errorf("the hub's log has %d bytes: %v", len(log), err)
	}

	address, err := url.Parse(first.hosts[1])
	if err != nil {
		t.Fatal(err)
	}
	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = squatter.Close() }()

	second := visit(t, opts)
	for i, host := range second.hosts {
		moved, registeredAgain := host != first.hosts[i], second.kubeconfigs[i] != first.kubeconfigs[i]
		if moved != registeredAgain || i == 1 && !moved {
			t.Errorf("shoot %d: moved is %t, and registered again is %t", i+1, moved, registeredAgain)
		}
	}
}
