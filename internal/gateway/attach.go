package gateway

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// attach holds a spoke's tunnel until it ends.
func (g *Gateway) attach(w http.ResponseWriter, r *http.Request, shoot types.NamespacedName) *tunnel.Refusal {
	if refusal := g.admitSpoke(r, shoot); refusal != nil {
		return refusal
	}
	if !g.Ownership.Owns(shoot) {
		return g.handOn(w, r, shoot)
	}
	if refusal := g.pace(r, shoot, pki.Pin(clientCertificate(r))); refusal != nil {
		return refusal
	}
	entrance, err := tunnel.Accept(w, r)
	if err != nil {
		return nil
	}
	certificate := clientCertificate(r)
	lifetime, end := context.WithCancel(context.WithoutCancel(r.Context()))
	defer end()
	a := &attachment{Entrance: entrance, lifetime: lifetime, id: rand.Text(), key: pki.Pin(certificate), people: &http.Transport{
		DialContext: entrance.Dialer(tunnel.PersonStream), DisableCompression: true,
		MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 1 << 20,
	}}
	defer a.people.CloseIdleConnections()
	defer time.AfterFunc(certificate.NotAfter.Sub(g.Now()), a.Close).Stop()

	g.tunnels.add(shoot, a)
	defer g.tunnels.remove(shoot, a)
	// What changed during the upgrade found no tunnel to end.
	g.review(r.Context(), shoot)
	g.Logger.Info("A spoke has connected", "shoot", shoot.String(), "from", r.RemoteAddr)
	err = a.Wait()
	g.Logger.Info("A spoke's tunnel has ended", "shoot", shoot.String(), "cause", err.Error())
	return nil
}

func (g *Gateway) admitSpoke(r *http.Request, shoot types.NamespacedName) *tunnel.Refusal {
	certificate := clientCertificate(r)
	switch {
	case certificate == nil:
		return tunnel.Refuse(http.StatusUnauthorized, "a tunnel takes a spoke's client certificate")
	case !pki.IsFor(certificate, shoot):
		return tunnel.Refuse(http.StatusForbidden, "the certificate is not for Shoot %s", shoot)
	case !g.accepts(r.Context(), shoot, pki.Pin(certificate)):
		return refuseKey(shoot)
	}
	if err := g.authority.current.Load().VerifySpoke(certificate, g.Now()); err != nil {
		return &tunnel.Refusal{Code: http.StatusUnauthorized, Reason: tunnel.ReasonCertificateOutdated, Message: "the spoke's certificate must be renewed: " + err.Error()}
	}
	return nil
}

// review ends a shoot's tunnel, and the visits in it, if they are no longer allowed.
func (g *Gateway) review(ctx context.Context, shoot types.NamespacedName) {
	a, _ := g.tunnels.find(shoot)
	switch {
	case a == nil:
	case !g.accepts(ctx, shoot, a.key) || !g.Ownership.Owns(shoot):
		// Closing can wait for the peer, and this may be an informer's goroutine.
		go a.Close()
	default:
		logins := sync.OnceValue(func() loginGrants { return g.loginGrantsOn(ctx, shoot) })
		a.visits.endUnless(func(v *visit) bool {
			if len(v.logins) > 0 {
				a.follow(v, logins())
			}
			terms, refusal := g.termsFor(ctx, shoot, v.caller)
			return refusal == nil && terms == v.terms
		})
	}
}
