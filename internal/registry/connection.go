package registry

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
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
	own          *ownObjects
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

// engage hands the shoot to the controllers.
func (l *link) engage(ctx context.Context, transport *transport) (*Connection, error) {
	own := &ownObjects{}
	shoot, err := cluster.New(transport.config(), func(o *cluster.Options) {
		o.Scheme = l.registry.scheme
		o.Logger = l.registry.logger.WithValues("shoot", l.shoot.String())
		o.HTTPClient = &http.Client{Transport: transport}
		// The cluster's informer cache is never started: own is far smaller.
		o.Client.Cache = &client.CacheOptions{Reader: own}
		o.MapperProvider = func(config *rest.Config, httpClient *http.Client) (meta.RESTMapper, error) {
			discovered, err := apiutil.NewDynamicRESTMapper(config, httpClient)
			return meta.FirstHitRESTMapper{MultiRESTMapper: meta.MultiRESTMapper{commonKinds, discovered}}, err
		}
	})
	if err != nil {
		return nil, err
	}
	connection := &Connection{Cluster: shoot, Shoot: l.shoot, Endpoint: l.endpoint, lifetime: ctx, own: own, impersonated: map[string]*rest.Config{}}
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
