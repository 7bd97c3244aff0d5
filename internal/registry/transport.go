package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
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
	frameBytes       = 16<<10 - 64
	userAgent        = "trellis"
)

var (
	errResponseTooLarge = fmt.Errorf("the shoot's response is over %d MiB", maxResponseBytes>>20)
	errElsewhere        = errors.New("the hub follows no redirect to another server")
)

// transport carries all requests to one shoot, gives each a deadline and a size
// cap, and fails them all once its context ends. That is the fence, because
// Helm goes on writing after its own context has ended.
type transport struct {
	lifetime context.Context
	// owned is asked before every write to a socket. After a freeze, requests could otherwise leave before any timer fires.
	owned  func() bool
	server *url.URL
	shared http.RoundTripper
	// separate opens a connection for each request, to look at the endpoint before shared dials it again.
	separate http.RoundTripper
	// doubt asks for a probe.
	doubt    chan struct{}
	readOnly bool

	clusterID atomic.Pointer[string]
	open      atomic.Int32
}

func newTransport(lifetime context.Context, config *rest.Config, owned func() bool) (*transport, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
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

	t := &transport{lifetime: lifetime, owned: owned, server: server, doubt: make(chan struct{}, 1)}
	build := func(base *http.Transport) (http.RoundTripper, error) {
		base.Proxy, base.TLSClientConfig, base.TLSHandshakeTimeout = config.Proxy, tlsConfig.Clone(), dialTimeout
		base.MaxResponseHeaderBytes = 1 << 20
		if server.Scheme == "http" && config.Dial != nil {
			base.Protocols = new(http.Protocols)
			base.Protocols.SetUnencryptedHTTP2(true)
		} else {
			utilnet.SetTransportDefaults(base)
		}
		wrapped, err := clienttransport.HTTPWrappersForConfig(settings, base)
		if config.ExecProvider != nil {
			wrapped = abandoning{wrapped}
		}
		return wrapped, err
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
	return &rest.Config{Host: t.server.String(), Transport: t, QPS: -1, UserAgent: userAgent, WarningHandler: rest.NoWarnings{}}
}

// pin makes the transport refuse to dial again if its endpoint has come to lead to another cluster.
func (t *transport) pin(clusterID string) { t.clusterID.Store(&clusterID) }

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

func (t *transport) guarded(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		// Also while other connections are open: they outlive a change of DNS or of a load balancer.
		if pinned := t.clusterID.Load(); pinned != nil {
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
		tracked := &trackedConn{Conn: conn, owned: t.owned}
		stopFence := context.AfterFunc(t.lifetime, func() { abort(conn) })
		tracked.closed = sync.OnceFunc(func() {
			stopFence()
			if t.open.Add(-1) == 0 {
				signal(t.doubt)
			}
		})
		return tracked, nil
	}
}

// abort drops what is unsent too, which the kernel would deliver whenever a partition heals.
func abort(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

type trackedConn struct {
	net.Conn
	owned  func() bool
	closed func()
}

func (c *trackedConn) Write(p []byte) (int, error) {
	if !c.owned() {
		return 0, ErrNotConnected
	}
	return c.Conn.Write(p)
}

func (c *trackedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.refuses(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	deadline := time.AfterFunc(requestTimeout, cancel)
	release := func() { deadline.Stop(); cancel() }

	slow := time.AfterFunc(slowRequest, func() { signal(t.doubt) })
	sent := request.WithContext(ctx)
	if sent.ContentLength > frameBytes {
		sent.Body = inSmallFrames{sent.Body}
	}
	response, err := t.shared.RoundTrip(sent)
	slow.Stop()
	if err != nil {
		release()
		if request.Context().Err() == nil {
			signal(t.doubt)
		}
		return nil, err
	}
	// The second is how a spoke, or another proxy, says that the server is down.
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusBadGateway {
		signal(t.doubt)
	}
	if request.URL.Query().Get("watch") == "true" {
		// The server ends a watch; a dead peer is found by the probe.
		deadline.Stop()
	}
	response.Body = &cappedBody{ReadCloser: response.Body, left: maxResponseBytes, release: release}
	return response, nil
}

func (t *transport) refuses(request *http.Request) error {
	switch {
	case t.lifetime.Err() != nil:
		return ErrNotConnected
	case request.URL.Scheme != t.server.Scheme || request.URL.Host != t.server.Host:
		// Or a shoot could make the hub call any address, with the root token.
		return errElsewhere
	case t.readOnly && request.Method != http.MethodGet:
		return ErrReadOnly
	}
	return nil
}

// inSmallFrames is there because an HTTP/2 connection keeps a buffer as large as the largest frame that it has sent.
type inSmallFrames struct{ io.ReadCloser }

func (b inSmallFrames) Read(p []byte) (int, error) {
	return b.ReadCloser.Read(p[:min(len(p), frameBytes)])
}

type cappedBody struct {
	io.ReadCloser
	left    int
	release func()
}

func (b *cappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= n; b.left < 0 {
		return 0, errResponseTooLarge
	}
	return n, err
}

func (b *cappedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
