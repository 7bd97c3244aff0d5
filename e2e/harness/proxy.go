package harness

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Proxy is a loopback endpoint that can come to lead to another cluster, or to none.
// It acts as the cluster's administrator, whoever calls.
type Proxy struct {
	server *httptest.Server
	// route is nil for a black hole.
	route           atomic.Pointer[httputil.ReverseProxy]
	writes, hanging atomic.Int64
}

// NewProxy returns a proxy that leads to a cluster until the test ends.
func NewProxy(t testing.TB, to *Cluster) *Proxy {
	t.Helper()
	p := &Proxy{}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	p.server.StartTLS()
	t.Cleanup(func() {
		_ = p.server.Config.Close() // Unlike the test server's own Close, this does not wait for watches.
		p.server.Close()
	})
	p.LeadTo(t, to)
	return p
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	route := p.route.Load()
	if route == nil {
		p.hanging.Add(1)
		defer p.hanging.Add(-1)
		<-r.Context().Done()
		return
	}
	if r.Method != http.MethodGet {
		p.writes.Add(1)
	}
	r.Header.Del("Authorization")
	route.ServeHTTP(w, r)
}

// LeadTo breaks the open connections, as a server that goes away does, and sends new ones to a cluster.
func (p *Proxy) LeadTo(t testing.TB, to *Cluster) {
	t.Helper()
	target, err := url.Parse(to.Config().Host)
	Check(t, err)
	route := httputil.NewSingleHostReverseProxy(target)
	route.FlushInterval, route.ErrorLog = -1, p.server.Config.ErrorLog
	route.Transport, err = rest.TransportFor(to.Config())
	Check(t, err)
	// In between, no request on an old connection may reach the new cluster.
	p.BlackHole()
	p.server.CloseClientConnections()
	p.route.Store(route)
}

// BlackHole leaves every new request without an answer.
func (p *Proxy) BlackHole() { p.route.Store(nil) }

// Writes counts the requests other than GET that were passed on.
func (p *Proxy) Writes() int64 { return p.writes.Load() }

// Hanging counts the requests that now wait in the black hole.
func (p *Proxy) Hanging() int64 { return p.hanging.Load() }

// Kubeconfig returns a self-contained kubeconfig for the proxy.
func (p *Proxy) Kubeconfig(t testing.TB) []byte {
	t.Helper()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return Kubeconfig(t, &clientcmdapi.Cluster{Server: p.server.URL, CertificateAuthorityData: ca}, &clientcmdapi.AuthInfo{Token: "any"})
}

// Kubeconfig returns a kubeconfig whose cluster, user and context are all called "only".
func Kubeconfig(t testing.TB, cluster *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) []byte {
	t.Helper()
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"only": cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"only": user},
		Contexts:       map[string]*clientcmdapi.Context{"only": {Cluster: "only", AuthInfo: "only"}},
		CurrentContext: "only",
	})
	Check(t, err)
	return data
}
