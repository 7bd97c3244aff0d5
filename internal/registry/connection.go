package registry

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/names"
)

// ownerLabel marks what the hub itself keeps in a shoot. A shoot's cache holds nothing else.
const ownerLabel = "trellis.dev/owner"

const engageTimeout = time.Minute

// Connection is a shoot that controllers may use. Its clients act as the root account.
type Connection struct {
	cluster.Cluster

	// Shoot names the Shoot.
	Shoot types.NamespacedName
	// Endpoint says where the shoot is. Requests use the connection's transport, not this.
	Endpoint Endpoint

	lifetime     context.Context
	mu           sync.Mutex
	impersonated map[string]*rest.Config
}

// Context ends when the connection does.
func (c *Connection) Context() context.Context { return c.lifetime }

// Labels returns the labels that put an object into this connection's cache.
func (c *Connection) Labels() map[string]string { return OwnerLabels(c.Shoot) }

// OwnerLabels are on all that the hub keeps in a shoot for its AccessRequests.
func OwnerLabels(shoot types.NamespacedName) map[string]string {
	return map[string]string{ownerLabel: names.Join(shoot.Namespace, shoot.Name)}
}

func (c *Connection) impersonate(user string) *rest.Config {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.impersonated[user] == nil {
		config := rest.CopyConfig(c.GetConfig())
		config.Transport = clienttransport.NewImpersonatingRoundTripper(clienttransport.ImpersonationConfig{UserName: user}, config.Transport)
		c.impersonated[user] = config
	}
	return c.impersonated[user]
}

// engage starts the shoot's cache and hands the shoot to the controllers.
func (l *link) engage(ctx context.Context, transport *transport) (*Connection, error) {
	shoot, err := cluster.New(transport.config(), func(o *cluster.Options) {
		o.Scheme = l.registry.scheme
		o.Logger = l.registry.logger.WithValues("shoot", l.shoot.String())
		o.HTTPClient = &http.Client{Transport: transport}
		o.Cache.DefaultLabelSelector = labels.SelectorFromSet(OwnerLabels(l.shoot))
		o.Cache.DefaultTransform = cache.TransformStripManagedFields()
		o.Cache.ReaderFailOnMissingInformer = true
	})
	if err != nil {
		return nil, err
	}
	for _, index := range l.registry.indexes {
		if err := shoot.GetFieldIndexer().IndexField(ctx, index.kind, index.field, index.extract); err != nil {
			return nil, err
		}
	}
	l.registry.running.Go(func() {
		if err := shoot.Start(ctx); err != nil {
			l.registry.logger.Error(err, "A shoot's cache stopped", "shoot", l.shoot.String())
		}
	})

	connection := &Connection{Cluster: shoot, Shoot: l.shoot, Endpoint: l.endpoint, lifetime: ctx, impersonated: map[string]*rest.Config{}}
	// The context that Engage gets must outlive it, so the deadline is kept apart. Returning ends that context.
	engaged := make(chan error, 1)
	go func() {
		engaged <- l.registry.aware.Engage(ctx, multicluster.ClusterName(l.shoot.String()), connection)
	}()
	select {
	case err = <-engaged:
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(engageTimeout):
		err = fmt.Errorf("its watches did not start within %s; the credential must be allowed to list and watch ServiceAccounts and RBAC", engageTimeout)
	}
	if err != nil {
		return nil, err
	}
	metrics.ConnectedShoots.Inc()
	context.AfterFunc(ctx, metrics.ConnectedShoots.Dec)
	return connection, nil
}
