// Package directors holds what the controllers of operators' and tenants' BOSH kinds
// share: a connection for each Director, and the platform's record of who has joined it.
package directors

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const (
	// seats bounds the workers of tenants' controllers that one Director can hold.
	seats       = 6
	longestPoll = 3 * time.Second
)

// Pool has a connection for each Director.
type Pool struct {
	references *referenced.Reader
	// OnSilence hears of each Director that leaves a request unanswered. Set it before the first use.
	OnSilence func(name string)

	mu          sync.Mutex
	connections map[string]*Connection
}

// Connection is that to one Director.
type Connection struct {
	*director.Endpoint
	config director.Config
	seats  chan struct{}
}

// NewPool reads the hub's and the teams' secrets through references.
func NewPool(references *referenced.Reader) *Pool {
	return &Pool{references: references, connections: map[string]*Connection{}}
}

// Connect makes no request. Its error says what is wrong with the spec.
func (p *Pool) Connect(d *bosh.Director) (*Connection, error) {
	config := director.Config{URL: d.Spec.URL, CACert: d.Spec.CACert, UAAURL: d.Spec.UAAURL, UAACACert: d.Spec.UAACACert, Timeout: d.Spec.RequestTimeout.Duration}
	p.mu.Lock()
	defer p.mu.Unlock()
	held, name := p.connections[d.Name], d.Name
	if held != nil && held.config == config {
		return held, nil
	}
	endpoint, err := director.NewEndpoint(config, func() { p.OnSilence(name) })
	if err != nil {
		return nil, err
	}
	if held != nil {
		held.Close()
	}
	p.connections[name] = &Connection{endpoint, config, make(chan struct{}, seats)}
	return p.connections[name], nil
}

// Forget drops a deleted Director's connection.
func (p *Pool) Forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if held := p.connections[name]; held != nil {
		held.Close()
	}
	delete(p.connections, name)
}

// Enter takes a seat if one is free. It never waits, so a Director that hangs keeps no worker from another.
func (c *Connection) Enter() (leave func(), admitted bool) {
	select {
	case c.seats <- struct{}{}:
		return func() { <-c.seats }, true
	default:
		return nil, false
	}
}

// AsHub returns a client with the hub's own identity.
func (p *Pool) AsHub(ctx context.Context, d *bosh.Director) (*director.Client, error) {
	connection, err := p.Connect(d)
	if err != nil {
		return nil, err
	}
	ref := d.Spec.UAAClientSecretRef
	secret, err := p.references.Get(ctx, install.KindSecret, types.NamespacedName{Namespace: common.HubNamespace, Name: ref.Name})
	if err != nil {
		return nil, err
	}
	// A secret from a file ends in a newline.
	value := strings.TrimRight(string(secret.Data[ref.Key]), "\r\n")
	if value == "" {
		return nil, fmt.Errorf("the key %s of Secret %s/%s %w", ref.Key, common.HubNamespace, ref.Name, referenced.ErrMissing)
	}
	return connection.As(d.Spec.UAAClient, value), nil
}

// Find returns a Director, which must not be changed, or nil if there is none.
func Find(ctx context.Context, cache client.Reader, name string) (*bosh.Director, error) {
	return lookup.Find[bosh.Director](ctx, cache, client.ObjectKey{Name: name}, client.UnsafeDisableDeepCopy)
}

// Usable reports whether a Director may be called. Only its own controller calls one that is not.
func Usable(d *bosh.Director) bool {
	return d != nil && reconciler.IsTrue(d, common.ConditionReady) && !reconciler.IsPaused(d) && metav1.HasAnnotation(d.ObjectMeta, bosh.AnnotationDirectorUUID)
}

// PollInterval is the wait between looks at a task.
func PollInterval(d *bosh.Director) time.Duration {
	return min(d.Spec.CheckInterval.Duration, longestPoll)
}

// Grace is how long a request that got no answer may yet make a task.
func Grace(d *bosh.Director) time.Duration {
	// The times that it is counted from are stored in whole seconds.
	return 2*d.Spec.RequestTimeout.Duration + time.Second
}

// QueuedAge rounds the age of a task that is flagged, so that status does not change with each poll.
func QueuedAge(d *bosh.Director, age time.Duration) time.Duration {
	return age.Truncate(min(max(d.Spec.QueuedWarningAfter.Duration, time.Second), time.Minute))
}
