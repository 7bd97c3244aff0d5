package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"io"
	stdlog "log"
	"net/http"
	"net/http/httputil"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/peers"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// What the first replica knows of a caller. Only another replica is believed.
const (
	peerService       = "gateway"
	headerCertificate = "Trellis-Caller-Certificate"
	headerAddress     = "Trellis-Caller-Address"
)

// handOn passes a request to the replica that has the shoot, which judges it anew.
func (g *Gateway) handOn(w http.ResponseWriter, r *http.Request, shoot types.NamespacedName) (refusal *tunnel.Refusal) {
	elsewhere := &tunnel.Refusal{
		Code: http.StatusServiceUnavailable, Reason: tunnel.ReasonHandover,
		Message: "the hub's replica for Shoot " + shoot.String() + " cannot be reached now; try again",
	}
	if g.Peers == nil || peers.Conn(r) != nil {
		return elsewhere
	}
	(&httputil.ReverseProxy{
		Transport: g.Peers.To(peerService, shoot), FlushInterval: -1, ErrorLog: stdlog.New(io.Discard, "", 0),
		Rewrite: func(proxied *httputil.ProxyRequest) {
			header := proxied.Out.Header
			// The proxy would drop a query that it cannot parse, and the Connection header could have had the token dropped.
			proxied.Out.URL.RawQuery = r.URL.RawQuery
			header.Set("Authorization", r.Header.Get("Authorization"))
			header.Set(headerAddress, r.RemoteAddr)
			if header.Del(headerCertificate); clientCertificate(r) != nil {
				header.Set(headerCertificate, base64.StdEncoding.EncodeToString(clientCertificate(r).Raw))
			}
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			g.Logger.V(1).Info("Could not pass a request on", "shoot", shoot.String(), "cause", err.Error())
			refusal = elsewhere
		},
	}).ServeHTTP(w, r)
	return refusal
}

// takeOver serves a request that another replica has passed on, as if its caller had come here.
func (g *Gateway) takeOver(w http.ResponseWriter, r *http.Request) {
	r = r.WithContext(context.WithValue(r.Context(), connKey{}, peers.Conn(r)))
	r.RemoteAddr, r.TLS = r.Header.Get(headerAddress), &tls.ConnectionState{}
	der, _ := base64.StdEncoding.DecodeString(r.Header.Get(headerCertificate))
	if certificate, err := x509.ParseCertificate(der); err == nil {
		r.TLS.PeerCertificates = []*x509.Certificate{certificate}
	}
	r.Header.Del(headerAddress)
	r.Header.Del(headerCertificate)
	g.serve(w, r)
}
