package registry

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"
)

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = time.Minute
	// A request that takes this long asks for a probe, which finds a dead peer sooner than its timeout would.
	slowRequest      = 5 * time.Second
	maxResponseBytes = 128 << 20
	userAgent        = "trellis"
)

var errResponseTooLarge = fmt.Errorf("the shoot's response is over %d MiB", maxResponseBytes>>20)

// transport carries all requests to one shoot, gives each a deadline and a size
// cap, and fails them all once its context ends. That is the fence, because
// Helm goes on writing after its own context has ended.
type transport struct {
	lifetime context.Context
	host     string
	shared   http.RoundTripper
	// separate opens a connection for each request, to look at the endpoint before shared dials it again.
	separate http.RoundTripper
	// doubt asks for a probe.
	doubt chan struct{}

	clusterID atomic.Pointer[string]
	open      atomic.Int32
}

func newTransport(lifetime context.Context, config *rest.Config) (*transport, error) {
	settings, err := config.TransportConfig()
	if err != nil {
		return nil, err
	}
	settings.UserAgent = userAgent
	tlsConfig, err := clienttransport.TLSConfigFor(settings)
	if err != nil {
		return nil, err
	}
	if tlsConfig == nil {
		tlsConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	dial := (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext
	if config.Dial != nil {
		dial = config.Dial
	}

	t := &transport{lifetime: lifetime, host: config.Host, doubt: make(chan struct{}, 1)}
	build := func(base *http.Transport) (http.RoundTripper, error) {
		base.Proxy, base.TLSClientConfig, base.TLSHandshakeTimeout = config.Proxy, tlsConfig.Clone(), dialTimeout
		base.MaxResponseHeaderBytes = 1 << 20
		return clienttransport.HTTPWrappersForConfig(settings, utilnet.SetTransportDefaults(base))
	}
	if t.shared, err = build(&http.Transport{DialContext: t.guarded(dial), MaxIdleConnsPerHost: 25}); err != nil {
		return nil, err
	}
	if t.separate, err = build(&http.Transport{DialContext: dial, DisableKeepAlives: true}); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *transport) config() *rest.Config {
	// The server's priority and fairness does the limiting.
	return &rest.Config{Host: t.host, Transport: t, QPS: -1, UserAgent: userAgent, WarningHandler: rest.NoWarnings{}}
}

// pin makes the transport refuse to dial again if its endpoint has come to lead to another cluster.
func (t *transport) pin(clusterID string) { t.clusterID.Store(&clusterID) }

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func (t *transport) guarded(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if pinned := t.clusterID.Load(); pinned != nil && t.open.Load() == 0 {
			found, err := t.identify(t.lifetime, t.separate)
			if err != nil {
				return nil, err
			}
			if found != *pinned {
				return nil, errStartOver
			}
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		t.open.Add(1)
		tracked := &trackedConn{Conn: conn}
		stopFence := context.AfterFunc(t.lifetime, func() { _ = conn.Close() })
		tracked.closed = sync.OnceFunc(func() {
			stopFence()
			if t.open.Add(-1) == 0 {
				signal(t.doubt)
			}
		})
		return tracked, nil
	}
}

type trackedConn struct {
	net.Conn
	closed func()
}

func (c *trackedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.lifetime.Err() != nil {
		return nil, ErrNotConnected
	}
	ctx, cancel := context.WithCancel(request.Context())
	deadline := time.AfterFunc(requestTimeout, cancel)
	release := func() { deadline.Stop(); cancel() }

	slow := time.AfterFunc(slowRequest, func() { signal(t.doubt) })
	response, err := t.shared.RoundTrip(request.WithContext(ctx))
	slow.Stop()
	if err != nil {
		release()
		if request.Context().Err() == nil {
			signal(t.doubt)
		}
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized {
		signal(t.doubt)
	}
	if strings.Contains(request.URL.RawQuery, "watch=true") {
		// The server ends a watch; a dead peer is found by the probe.
		deadline.Stop()
	}
	response.Body = &cappedBody{ReadCloser: response.Body, left: maxResponseBytes, release: release}
	return response, nil
}

type cappedBody struct {
	io.ReadCloser
	left    int
	release func()
}

func (b *cappedBody) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, errResponseTooLarge
	}
	n, err := b.ReadCloser.Read(p)
	b.left -= n
	return n, err
}

func (b *cappedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
