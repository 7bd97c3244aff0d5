package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/registry"
)

const (
	requestTimeout = 30 * time.Second
	off            = "0"
)

// managers are two of the hub's three. The shoot manager runs on every replica, for the shoots that it owns.
// The fleet manager runs on the leader, and starts the third, for the onboarding cluster.
type managers struct {
	shoot, fleet mcmanager.Manager
	registry     *registry.Registry
	*replica
}

func newManagers(ctx context.Context, config Config, kinds *runtime.Scheme) (*managers, error) {
	self, err := newReplica(&config)
	if err != nil {
		return nil, err
	}
	m := &managers{replica: self, registry: registry.New(kinds, self.owner, config.Logger.WithName("registry"))}

	options := baseOptions(config, kinds, "shoot")
	options.HealthProbeBindAddress, options.Metrics.BindAddress = cmp.Or(config.HealthAddr, off), cmp.Or(config.MetricsAddr, off)
	if m.shoot, err = mcmanager.New(config.Platform, m.registry, options); err != nil {
		return nil, err
	}
	platform := m.shoot.GetLocalManager()
	if err := index.Setup(ctx, platform.GetCache()); meta.IsNoMatchError(err) {
		return nil, errors.New("the platform cluster lacks Trellis's CRDs; apply them, or start the hub without --skip-crds")
	} else if err != nil {
		return nil, err
	}

	options = baseOptions(config, kinds, "fleet")
	options.NewCache = func(*rest.Config, cache.Options) (cache.Cache, error) { return borrowedCache{platform.GetCache()}, nil }
	if m.election != nil {
		m.election.configure(&options)
	}
	if m.fleet, err = mcmanager.New(config.Platform, nil, options); err != nil {
		return nil, err
	}
	if err := m.join(ctx, platform, config.PeerAddr); err != nil {
		return nil, err
	}
	return m, errors.Join(addProbes(platform, config.OnReady), m.addControllers(ctx, config), m.addDashboard(ctx, config))
}

func baseOptions(config Config, kinds *runtime.Scheme, name string) manager.Options {
	return manager.Options{
		Scheme:  kinds,
		Logger:  config.Logger.WithName(name),
		Metrics: metricsserver.Options{BindAddress: off},
		Cache:   cache.Options{DefaultTransform: trim},
		// Only their metadata is watched, and that is read from the cache directly.
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}},
	}
}

// trim keeps out of the cache what nothing reads. kubectl's annotation would also hold a Secret's content.
func trim(item any) (any, error) {
	if object, ok := item.(metav1.Object); ok && object.GetManagedFields() != nil {
		object.SetManagedFields(nil)
	}
	if object, ok := item.(*metav1.PartialObjectMetadata); ok {
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	return item, nil
}

// borrowedCache lets the fleet manager read the platform through the shoot manager's cache, rather than hold it twice.
type borrowedCache struct{ cache.Cache }

func (borrowedCache) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}
