package harness

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const routeAdminToken = "admin"

// Route is a way to a cluster that can be slow, overloaded or without an answer. Unlike a Proxy, it passes tokens on.
type Route struct {
	server    *httptest.Server
	delay     atomic.Int64
	throttled atomic.Bool
	// wire is locked while nothing gets through.
	wire     sync.RWMutex
	silenced bool
}

// NewRoute returns a route that lasts until the test ends.
func NewRoute(t testing.TB, to *Cluster) *Route {
	t.Helper()
	r, quiet := &Route{}, log.New(io.Discard, "", 0)
	target, err := url.Parse(to.Config().Host)
	Check(t, err)
	forward := func(config *rest.Config) http.Handler {
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.FlushInterval, proxy.ErrorLog = -1, quiet
		proxy.Transport, err = rest.TransportFor(config)
		Check(t, err)
		return proxy
	}
	asAdmin, asCaller := forward(to.Config()), forward(rest.AnonymousClientConfig(to.Config()))
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		time.Sleep(time.Duration(r.delay.Load()))
		switch {
		case r.throttled.Load():
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
		case request.Header.Get("Authorization") == "Bearer "+routeAdminToken:
			request.Header.Del("Authorization")
			asAdmin.ServeHTTP(w, request)
		default:
			asCaller.ServeHTTP(w, request)
		}
	}))
	r.server.EnableHTTP2, r.server.Config.ErrorLog, r.server.Listener = true, quiet, wiredListener{r.server.Listener, &r.wire}
	r.server.StartTLS()
	t.Cleanup(func() {
		r.Silence(false)
		_ = r.server.Config.Close() // Unlike the test server's own Close, this does not wait for watches.
		r.server.Close()
	})
	return r
}

// URL is the server in a kubeconfig for the route.
func (r *Route) URL() string { return r.server.URL }

// Delay makes each request wait.
func (r *Route) Delay(by time.Duration) { r.delay.Store(int64(by)) }

// Throttle answers each new request with 429.
func (r *Route) Throttle(on bool) { r.throttled.Store(on) }

// Silence stops all bytes, also of open connections. They arrive afterwards, as TCP would send them again.
func (r *Route) Silence(on bool) {
	switch {
	case on && !r.silenced:
		r.wire.Lock()
	case !on && r.silenced:
		r.wire.Unlock()
	}
	r.silenced = on
}

// Kubeconfig returns an administrator's kubeconfig for the route.
func (r *Route) Kubeconfig(t testing.TB) []byte {
	t.Helper()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
	return Kubeconfig(t, &clientcmdapi.Cluster{Server: r.server.URL, CertificateAuthorityData: ca}, &clientcmdapi.AuthInfo{Token: routeAdminToken})
}

type wiredListener struct {
	net.Listener
	wire *sync.RWMutex
}

func (l wiredListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return wiredConn{conn, l.wire}, err
}

type wiredConn struct {
	net.Conn
	wire *sync.RWMutex
}

func (c wiredConn) Read(data []byte) (int, error) {
	defer c.awaitWire()
	return c.Conn.Read(data)
}

func (c wiredConn) Write(data []byte) (int, error) {
	c.awaitWire()
	return c.Conn.Write(data)
}

func (c wiredConn) awaitWire() {
	c.wire.RLock()
	defer c.wire.RUnlock()
}
