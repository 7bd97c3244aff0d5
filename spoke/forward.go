package spoke

import (
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/go-logr/logr"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/tunnel"
)

var discard = stdlog.New(io.Discard, "", 0)

// forwarder passes requests from a tunnel to the spoke's API server. No request has a say in where it goes.
type forwarder struct {
	server *url.URL
	logger logr.Logger
	// asSpoke has the spoke's credential, and reads a token file again as it rotates. bare has none at all.
	asSpoke, bare http.RoundTripper
}

func newForwarder(cluster *rest.Config, logger logr.Logger) (*forwarder, error) {
	cluster = direct(cluster)
	f := &forwarder{logger: logger}
	var err error
	if f.server, _, err = rest.DefaultServerUrlFor(cluster); err != nil {
		return nil, err
	}
	cluster.DisableCompression = true
	if f.asSpoke, err = rest.TransportFor(cluster); err != nil {
		return nil, err
	}
	anonymous := rest.AnonymousClientConfig(cluster)
	// Only HTTP/1.1 can be upgraded.
	anonymous.NextProtos = []string{"http/1.1"}
	f.bare, err = rest.TransportFor(anonymous)
	return f, err
}

func (f *forwarder) close() {
	utilnet.CloseIdleConnectionsFor(f.asSpoke)
	utilnet.CloseIdleConnectionsFor(f.bare)
}

// servers returns new servers for one tunnel.
func (f *forwarder) servers() map[tunnel.Kind]*http.Server {
	http2 := new(http.Protocols)
	http2.SetUnencryptedHTTP2(true)
	return map[tunnel.Kind]*http.Server{
		tunnel.HubStream:    {Handler: http.HandlerFunc(f.serveHub), Protocols: http2, ErrorLog: discard},
		tunnel.PersonStream: {Handler: http.HandlerFunc(f.servePerson), ErrorLog: discard},
	}
}

func (f *forwarder) serveHub(w http.ResponseWriter, r *http.Request) {
	r.Header.Del("Authorization")
	f.forward(w, r, f.asSpoke)
}

func (f *forwarder) servePerson(w http.ResponseWriter, r *http.Request) {
	if tunnel.Bearer(r.Header) == "" {
		tunnel.ErrNoToken.Send(w)
		return
	}
	f.forward(w, r, f.bare)
}

func (f *forwarder) forward(w http.ResponseWriter, r *http.Request, transport http.RoundTripper) {
	(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: discard,
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.SetURL(f.server)
			proxied.Out.URL.RawQuery = r.URL.RawQuery
			// The first must survive a Connection header that names it. The second puts the person's address in the audit log.
			for _, name := range []string{"Authorization", "X-Forwarded-For"} {
				if value := r.Header.Get(name); value != "" {
					proxied.Out.Header.Set(name, value)
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				f.logger.V(1).Info("The API server did not answer", "cause", err.Error())
			}
			tunnel.Refuse(http.StatusBadGateway, "the spoke cannot reach its API server: %v", err).Send(w)
		},
	}).ServeHTTP(w, r)
}
