package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/metrics"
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
