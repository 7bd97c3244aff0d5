package compat

import (
	"context"
	"os"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// One API server, with every CRD, is platform, onboarding cluster and shoot. Snapshots use the same names, so tests run in turn.
var (
	servers *clusters.Set
	admin   client.Client
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &servers, func(ctx context.Context, set *clusters.Set) (err error) {
		if admin, err = client.New(set.Platform.Config(), client.Options{Scheme: kinds}); err != nil {
			return err
		}
		for _, cluster := range []crds.Cluster{crds.Platform, crds.Onboarding} {
			if err := cluster.Apply(ctx, admin, []string{"bosh", "cluster-api", "crossplane"}); err != nil {
				return err
			}
		}
		if err := crds.ApplyToShoot(ctx, admin); err != nil {
			return err
		}
		return admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}})
	}))
}
