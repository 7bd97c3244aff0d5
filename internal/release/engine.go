// Package release installs, upgrades, repairs and removes Helm releases.
//
// Helm's own actions decide what happens, so hooks, subcharts and history are as in Helm.
// This package stands in for the client and storage beneath them, where most of Helm's cost is.
package release

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"net/http"
	"sync"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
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

type clients struct {
	config   *rest.Config
	http     *http.Client
	core     corev1client.CoreV1Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
}

func newClients(config *rest.Config, transport http.RoundTripper) (c clients, err error) {
	c.config, c.http = config, &http.Client{Transport: transport}
	binary := rest.CopyConfig(config)
	binary.ContentType = runtime.ContentTypeProtobuf
	if c.core, err = corev1client.NewForConfigAndClient(binary, c.http); err != nil {
		return c, err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, c.http); err != nil {
		return c, err
	}
	c.metadata, err = metadata.NewForConfigAndClient(config, c.http)
	return c, err
}

func (c clients) resource(id ObjectID) dynamic.ResourceInterface {
	return c.dynamic.Resource(id.Resource).Namespace(id.Namespace)
}

func (c clients) readRecord(ctx context.Context, record Record) (*releasev1.Release, error) {
	secret, err := c.core.Secrets(record.namespace).Get(ctx, record.secret, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading a release record: %w", err)
	}
	release, err := decodeRecord(secret.Data[recordKey])
	if err != nil {
		return nil, fmt.Errorf("the release record in Secret %s/%s is damaged (%w); delete that Secret", record.namespace, record.secret, err)
	}
	release.Labels = map[string]string{}
	maps.Copy(release.Labels, secret.Labels)
	return release, nil
}
