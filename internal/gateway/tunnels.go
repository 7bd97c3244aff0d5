package gateway

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const (
	// A spoke may be at the far end of its backoff when this replica takes its shoot over.
	takeoverPatience = 45 * time.Second
	// A spoke that loses its tunnel, or renews its key, dials again at once.
	reconnectPatience = 3 * time.Second
)

// attachment is one spoke's open tunnel.
type attachment struct {
	*tunnel.Entrance
	// id differs for every tunnel, and key is the pin that this one was admitted for.
	id, key string
	people  *http.Transport
	visits  visits
	// lifetime ends when the tunnel has.
	lifetime context.Context
}

// tunnels holds at most one attachment for each shoot that this replica owns.
type tunnels struct {
	ownership registry.Ownership

	mu       sync.Mutex
	attached map[types.NamespacedName]*attachment
	// lost holds when a tunnel ended, for as long as its spoke is expected back.
	lost      map[types.NamespacedName]time.Time
	takeover  time.Time
	listeners []func(types.NamespacedName)
}

func newTunnels(ownership registry.Ownership) *tunnels {
	t := &tunnels{ownership: ownership, attached: map[types.NamespacedName]*attachment{}, lost: map[types.NamespacedName]time.Time{}, takeover: time.Now()}
	ownership.OnChange(func() {
		t.mu.Lock()
		t.takeover = time.Now()
		t.mu.Unlock()
		t.close(func(shoot types.NamespacedName) bool { return !ownership.Owns(shoot) })
	})
	return t
}

// find returns a shoot's attachment, or else for how long it is too early to miss it.
func (t *tunnels) find(shoot types.NamespacedName) (*attachment, time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if lost, seen := t.lost[shoot]; seen {
		return t.attached[shoot], time.Until(lost.Add(reconnectPatience))
	}
	return t.attached[shoot], time.Until(t.takeover.Add(takeoverPatience))
}

// add lets the newer tunnel win: the older may be dead without the gateway knowing yet.
func (t *tunnels) add(shoot types.NamespacedName, a *attachment) {
	t.mu.Lock()
	older := t.attached[shoot]
	t.attached[shoot] = a
	t.mu.Unlock()
	if older != nil {
		older.Close()
	}
	metrics.SpokeTunnels.Inc()
	t.notify(shoot)
}

func (t *tunnels) remove(shoot types.NamespacedName, a *attachment) {
	metrics.SpokeTunnels.Dec()
	t.mu.Lock()
	if t.attached[shoot] == a {
		delete(t.attached, shoot)
		now := time.Now()
		t.lost[shoot] = now
		time.AfterFunc(takeoverPatience, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if t.lost[shoot].Equal(now) {
				delete(t.lost, shoot)
			}
		})
	}
	t.mu.Unlock()
	t.notify(shoot)
}

func (t *tunnels) notify(shoot types.NamespacedName) {
	for _, listener := range t.listeners {
		listener(shoot)
	}
}

func (t *tunnels) closeAll() { t.close(func(types.NamespacedName) bool { return true }) }

func (t *tunnels) close(unwanted func(types.NamespacedName) bool) {
	var closing sync.WaitGroup
	defer closing.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	for shoot, a := range t.attached {
		if unwanted(shoot) {
			closing.Go(a.Close)
		}
	}
}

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
