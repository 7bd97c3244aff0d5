package gateway

import (
	"context"
	"net/http"
	"sync"

	"github.com/trellis-hub/trellis/internal/tunnel"
)

// visit is one person's request in flight.
type visit struct {
	caller caller
	terms  terms
	end    context.CancelFunc
	// logins are the grants that a token of no AccessRequest may rest on, and authorization is its header.
	logins        loginGrants
	authorization string
}

// visits are those of one tunnel.
type visits struct {
	mu      sync.Mutex
	open    map[*visit]struct{}
	byToken map[string]int
}

func (vs *visits) add(v *visit) *tunnel.Refusal {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	switch {
	case vs.byToken[v.caller.tokenHash] >= maxStreamsPerToken:
		return tunnel.Refuse(http.StatusTooManyRequests, "this token has %d requests open at the gateway, which is the limit; close some watches", maxStreamsPerToken)
	case len(vs.open) >= maxStreamsPerShoot:
		return tunnel.Refuse(http.StatusTooManyRequests, "this shoot has %d requests open at the gateway, which is the limit", maxStreamsPerShoot)
	case vs.open == nil:
		vs.open, vs.byToken = map[*visit]struct{}{}, map[string]int{}
	}
	vs.open[v] = struct{}{}
	vs.byToken[v.caller.tokenHash]++
	return nil
}

// remove may be called more than once.
func (vs *visits) remove(v *visit) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if _, open := vs.open[v]; !open {
		return
	}
	delete(vs.open, v)
	if vs.byToken[v.caller.tokenHash]--; vs.byToken[v.caller.tokenHash] == 0 {
		delete(vs.byToken, v.caller.tokenHash)
	}
}

func (vs *visits) endUnless(allowed func(*visit) bool) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for v := range vs.open {
		if !allowed(v) {
			v.end()
		}
	}
}
