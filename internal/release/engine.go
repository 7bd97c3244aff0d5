// Package release installs, upgrades, repairs and removes Helm releases.
//
// Helm's own actions decide what happens, so hooks, subcharts and history are as in Helm.
// This package stands in for the client and storage beneath them, where most of Helm's cost is.
package release

import (
	"hash/maphash"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"

	"github.com/trellis-hub/trellis/internal/drift"
)

const (
	fieldManager   = drift.Manager
	cachedCRDFiles = 256
	cachedCatalogs = 64
)

// Engine holds what all shoots share.
type Engine struct {
	codec *recordCodec
	// slots bounds the operations that are using the processor and memory.
	slots    chan struct{}
	seed     maphash.Seed
	crdFiles *lru.Cache
	// catalogs lets shoots that serve the same share one.
	catalogs *lru.Cache
}

// NewEngine returns an engine that works on so many releases at once. One that waits for a hook or a slow shoot does not count.
func NewEngine(concurrency int) *Engine {
	return &Engine{codec: newRecordCodec(), slots: make(chan struct{}, concurrency), seed: maphash.MakeSeed(), crdFiles: lru.New(cachedCRDFiles), catalogs: lru.New(cachedCatalogs)}
}

// Shoot is one cluster, reached as one account.
type Shoot struct {
	clients
	engine *Engine

	catalogMu sync.Mutex
	catalog   *catalog
	etag      string
}

// Shoot returns the engine's view of a cluster. It makes no request.
func (e *Engine) Shoot(config *rest.Config) (*Shoot, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	c, err := newClients(config, transport)
	return &Shoot{clients: c, engine: e}, err
}
