// Package registry owns the hub's connections to shoots, one for each. It is
// the multicluster-runtime provider; cluster names are namespace/name.
package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"
)

// ErrNotConnected is the immediate answer for a shoot that cannot be used now.
var ErrNotConnected = fmt.Errorf("the shoot is not connected: %w", multicluster.ErrClusterNotFound)

// ErrReadOnly is the answer to a write that the hub does not send.
var ErrReadOnly = errors.New("the Shoot is read-only, so the hub sends it no write")

// ReasonUnreachable is the reason of a Shoot that does not answer.
const ReasonUnreachable = "Unreachable"

// Endpoint is what a connection type yields.
type Endpoint struct {
	// Config has an http:// host only if its dialer leads through a tunnel, whose far end speaks HTTP/2.
	Config *rest.Config
	// Version changes when Config does, which replaces the connection.
	Version string
	// Outside says where other programs reach the shoot, if not where the hub does.
	Outside func() *rest.Config
	// Place is what messages call the endpoint, if not Config.Host.
	Place string
	// IfRefused is the next step when the shoot refuses the credential.
	IfRefused string
	// ReadOnly makes the transport refuse every write, whatever the credential allows. A change replaces the connection.
	ReadOnly bool
}

// ForOthers returns the address and the CA for a kubeconfig that is handed out. Only those fields may be used.
func (e Endpoint) ForOthers() *rest.Config {
	if e.Outside != nil {
		return e.Outside()
	}
	return e.Config
}

// Observation is the latest result of probing an endpoint. It is zero until there is one.
type Observation struct {
	// Err is why the shoot cannot be used, if it cannot.
	Err error
	// ClusterID and KubernetesVersion are known once the endpoint has answered.
	ClusterID, KubernetesVersion string
	// Engaged means that controllers can use the shoot.
	Engaged bool
}

func (o Observation) equal(other Observation) bool {
	return sameFailure(o.Err, other.Err) && o.ClusterID == other.ClusterID && o.KubernetesVersion == other.KubernetesVersion && o.Engaged == other.Engaged
}

// Ownership says which shoots this replica may touch.
type Ownership interface {
	Owns(shoot types.NamespacedName) bool
	OnChange(listener func())
}

// Registry connects, probes and reconnects in goroutines of its own, so none of its methods waits for a shoot.
type Registry struct {
	Ownership

	scheme  *runtime.Scheme
	logger  logr.Logger
	started chan struct{}
	running sync.WaitGroup

	mu        sync.Mutex
	lifetime  context.Context
	aware     multicluster.Aware
	links     map[types.NamespacedName]*link
	holders   map[string]types.NamespacedName
	held      map[types.NamespacedName]string
	listeners []func(types.NamespacedName)
}

// New returns a registry, which works once its manager has started it.
func New(scheme *runtime.Scheme, ownership Ownership, logger logr.Logger) *Registry {
	r := &Registry{
		Ownership: ownership,
		scheme:    scheme,
		logger:    logger,
		started:   make(chan struct{}),
		links:     map[types.NamespacedName]*link{},
		holders:   map[string]types.NamespacedName{},
		held:      map[types.NamespacedName]string{},
	}
	ownership.OnChange(r.fence)
	return r
}

// Start runs until ctx ends, and then closes every connection.
func (r *Registry) Start(ctx context.Context, aware multicluster.Aware) error {
	r.mu.Lock()
	r.lifetime, r.aware = ctx, aware
	r.mu.Unlock()
	close(r.started)
	<-ctx.Done()
	// Once the lock has been free, no Connect can add to running.
	r.mu.Lock()
	clear(r.links)
	r.mu.Unlock()
	r.running.Wait()
	return nil
}

// OnObservation registers a function to call, before Start, when a shoot's
// observation changes, or the cluster that it leads to is no longer claimed by another.
func (r *Registry) OnObservation(listener func(shoot types.NamespacedName)) {
	r.listeners = append(r.listeners, listener)
}

func (r *Registry) notify(shoot types.NamespacedName) {
	for _, listener := range r.listeners {
		listener(shoot)
	}
}

// Connect keeps probing an endpoint for a shoot, and returns what is known so far.
func (r *Registry) Connect(ctx context.Context, shoot types.NamespacedName, endpoint Endpoint) Observation {
	select {
	case <-r.started:
	case <-ctx.Done():
		return Observation{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lifetime.Err() != nil || !r.Owns(shoot) {
		return Observation{}
	}
	if current := r.links[shoot]; current != nil {
		if current.endpoint.Version == endpoint.Version && current.endpoint.ReadOnly == endpoint.ReadOnly {
			return current.observed()
		}
		current.stop()
	}
	lifetime, stop := context.WithCancel(r.lifetime)
	l := newLink(r, shoot, endpoint, stop)
	r.links[shoot] = l
	r.running.Go(func() { l.run(lifetime) })
	return Observation{}
}

// Claim reserves a cluster for a shoot, unless another holds it. It returns the holder.
func (r *Registry) Claim(shoot types.NamespacedName, clusterID string) types.NamespacedName {
	r.mu.Lock()
	defer r.mu.Unlock()
	if holder, taken := r.holders[clusterID]; taken {
		return holder
	}
	r.release(shoot)
	r.holders[clusterID], r.held[shoot] = shoot, clusterID
	return shoot
}

// Retain ends a shoot's claim on, and use of, any cluster but the given one.
func (r *Registry) Retain(shoot types.NamespacedName, clusterID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held[shoot] != clusterID {
		r.release(shoot)
	}
}

// Retry makes a shoot that is not connected try again now.
func (r *Registry) Retry(shoot types.NamespacedName) {
	if l := r.link(shoot); l != nil {
		signal(l.retry)
	}
}

// Holder returns the shoot that has claimed a cluster.
func (r *Registry) Holder(clusterID string) (types.NamespacedName, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	holder, taken := r.holders[clusterID]
	return holder, taken
}

// Admit lets controllers use a shoot while its endpoint leads to the given cluster. An empty ID admits none.
func (r *Registry) Admit(shoot types.NamespacedName, clusterID string) {
	if l := r.link(shoot); l != nil {
		l.admit(clusterID)
	}
}

// Disconnect closes a shoot's transport, which fails every request in flight, and drops its claim.
func (r *Registry) Disconnect(shoot types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disconnect(shoot)
}

func (r *Registry) disconnect(shoot types.NamespacedName) {
	if l := r.links[shoot]; l != nil {
		l.stop()
		delete(r.links, shoot)
	}
	r.release(shoot)
}

func (r *Registry) release(shoot types.NamespacedName) {
	clusterID, held := r.held[shoot]
	if !held {
		return
	}
	delete(r.holders, clusterID)
	delete(r.held, shoot)
	for key, l := range r.links {
		if key == shoot {
			l.admit("")
		} else if l.observed().ClusterID == clusterID {
			r.notify(key)
		}
	}
}

// fence disconnects the shoots that this replica has lost.
func (r *Registry) fence() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for shoot := range r.links {
		if !r.Owns(shoot) {
			r.disconnect(shoot)
			// Its objects then wait at their gates, to be woken if the shoot comes back.
			r.notify(shoot)
		}
	}
}

func (r *Registry) link(shoot types.NamespacedName) *link {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.links[shoot]
}

// Connection returns a shoot's connection, or ErrNotConnected.
func (r *Registry) Connection(shoot types.NamespacedName) (*Connection, error) {
	if l := r.link(shoot); l != nil {
		if connection := l.engaged(); connection != nil {
			return connection, nil
		}
	}
	return nil, ErrNotConnected
}

// Impersonate returns a configuration that acts as user over the shoot's one
// transport. It is the same pointer for as long as the connection lasts.
func (r *Registry) Impersonate(shoot types.NamespacedName, user string) (*rest.Config, error) {
	connection, err := r.Connection(shoot)
	if err != nil {
		return nil, err
	}
	return connection.impersonate(user), nil
}

// Get implements multicluster.Provider.
func (r *Registry) Get(_ context.Context, name multicluster.ClusterName) (cluster.Cluster, error) {
	namespace, shoot, _ := strings.Cut(name.String(), string(types.Separator))
	connection, err := r.Connection(types.NamespacedName{Namespace: namespace, Name: shoot})
	if err != nil {
		return nil, err
	}
	return connection, nil
}

// IndexField implements multicluster.Provider.
func (*Registry) IndexField(context.Context, client.Object, string, client.IndexerFunc) error {
	return errors.New("a shoot's cache has no indexes")
}
