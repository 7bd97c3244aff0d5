package gateway

import (
	"context"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// forward passes a person's request to a shoot, which judges its token.
func (g *Gateway) forward(w http.ResponseWriter, r *http.Request) *tunnel.Refusal {
	token := tunnel.Bearer(r.Header)
	if token == "" {
		return tunnel.ErrNoToken
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	v := &visit{caller: newCaller(token), end: end}
	shoot, target, refusal := g.destination(r, v.caller)
	if refusal != nil {
		return refusal
	}
	if !g.Ownership.Owns(shoot) {
		return g.handOn(w, r, shoot)
	}
	if v.terms, refusal = g.termsFor(ctx, shoot, v.caller); refusal != nil {
		return refusal
	}
	a, _ := g.tunnels.find(shoot)
	if a == nil {
		return tunnel.Refuse(http.StatusServiceUnavailable, "no spoke is connected for a Shoot %s", shoot)
	}
	if v.caller.account == "" {
		v.logins, v.authorization = g.loginGrantsOn(ctx, shoot), r.Header.Get("Authorization")
	}
	if refusal := a.visits.add(v); refusal != nil {
		return refusal
	}
	// Not on return, which a caller that has stopped reading can delay.
	context.AfterFunc(ctx, func() { a.visits.remove(v) })
	defer a.visits.remove(v)
	defer context.AfterFunc(a.lifetime, end)()
	// A revocation since the first look found no visit to end.
	if _, refusal := g.termsFor(ctx, shoot, v.caller); refusal != nil {
		return refusal
	}
	for _, deadline := range []time.Time{v.caller.expires, time.Unix(v.terms.ends, 0)} {
		// A token that is past its time by this clock is left to the shoot's.
		if left := time.Until(deadline); left > 0 {
			defer time.AfterFunc(left, end).Stop()
		}
	}
	if refusal := a.vet(ctx, r); refusal != nil {
		return refusal
	}

	defer hangUpAfter(ctx, w, r)()
	(&httputil.ReverseProxy{
		Transport: a.people, FlushInterval: -1, ErrorLog: stdlog.New(io.Discard, "", 0),
		Rewrite: func(proxied *httputil.ProxyRequest) {
			proxied.Out.URL, proxied.Out.Host = target, ""
			// The Connection header could have had it dropped.
			proxied.Out.Header.Set("Authorization", r.Header.Get("Authorization"))
			proxied.SetXForwarded()
		},
		ModifyResponse: func(response *http.Response) error {
			// Or strangers could hold every stream by not reading their refusals.
			if response.StatusCode == http.StatusUnauthorized {
				time.AfterFunc(refusalTimeout, end)
			}
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { refusal = errBroken },
	}).ServeHTTP(w, r.WithContext(ctx))
	return refusal
}

var errBroken = tunnel.Refuse(http.StatusBadGateway, "the tunnel to the shoot broke; try again")

// destination returns the shoot that a request is for, and the request's URL there.
func (g *Gateway) destination(r *http.Request, c caller) (types.NamespacedName, *url.URL, *tunnel.Refusal) {
	shoot, path, named := cutShoot(r, tunnel.RouteShoots)
	if !named {
		// `kubectl get --raw` leaves out the path of the server's URL.
		request := g.requestOf(r.Context(), c)
		if request == nil {
			return shoot, nil, tunnel.Refuse(http.StatusNotFound, "a path at the gateway starts with %sNAMESPACE/NAME", tunnel.RouteShoots)
		}
		shoot, path = index.ShootOf(request, request.Spec.ShootRef), r.URL.EscapedPath()
	}
	target, err := url.Parse("http://" + spokeHost + "/" + strings.TrimPrefix(path, "/"))
	if err != nil || r.Method == http.MethodConnect {
		return shoot, nil, tunnel.Refuse(http.StatusBadRequest, "the gateway leads to a shoot's API server and nowhere else")
	}
	target.RawQuery = r.URL.RawQuery
	return shoot, target, nil
}

// vet has the shoot judge the token of a request with a body first. A server
// waits for a body even to refuse it, so strangers could otherwise hold every stream.
func (a *attachment) vet(ctx context.Context, r *http.Request) *tunnel.Refusal {
	if r.ContentLength == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	probe, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+spokeHost+"/livez/ping", http.NoBody)
	if err != nil {
		return errBroken
	}
	probe.Header.Set("Authorization", r.Header.Get("Authorization"))
	response, err := a.people.RoundTrip(probe)
	if err != nil {
		return errBroken
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, tunnel.MaxMessageBytes) // So that the stream can be used again.
	if response.StatusCode == http.StatusUnauthorized {
		return tunnel.Refuse(http.StatusUnauthorized, "the shoot does not accept this token")
	}
	return nil
}

// hangUpAfter fails a caller's reads and writes once ctx ends: no context interrupts
// an upgraded connection, or a write to a caller that has stopped reading. Call stop before the handler returns.
func hangUpAfter(ctx context.Context, w http.ResponseWriter, r *http.Request) (stop func()) {
	done := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(done)
		if conn, ok := r.Context().Value(connKey{}).(net.Conn); ok && r.Header.Get("Upgrade") != "" {
			_ = conn.SetDeadline(time.Now())
			return
		}
		// There is time for a last refusal.
		controller, deadline := http.NewResponseController(w), time.Now().Add(refusalTimeout)
		_, _ = controller.SetWriteDeadline(deadline), controller.SetReadDeadline(deadline) // Both protocols have deadlines.
	})
	return func() {
		if !cancel() {
			<-done
		}
	}
}
