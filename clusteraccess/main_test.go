package clusteraccess_test

import (
	"context"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/register"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

var (
	set *clusters.Set
	// platform reaches a cluster on which a hub runs and the Shoot eu1 is registered.
	platform client.Client
	eu1      = types.NamespacedName{Namespace: "default", Name: "eu-1"}
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1, SkipOnboarding: true}, &set, startHub, registerShoot))
}

func startHub(ctx context.Context, set *clusters.Set) error {
	ready, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		stopped <- hub.Run(ctx, hub.Config{Platform: set.Platform.Config(), OnReady: func() { close(ready) }})
	}()
	select {
	case <-ready:
		return nil
	case err := <-stopped:
		return err
	}
}

func registerShoot(ctx context.Context, set *clusters.Set) error {
	from, err := kubeconfigfile.Load(set.Shoots[0].KubeconfigPath, "", nil)
	if err != nil {
		return err
	}
	if platform, err = client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
		return err
	}
	_, err = register.Register(ctx, platform, register.Request{Shoot: eu1, From: from})
	return err
}
