package gateway

import (
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"

	"github.com/trellis-hub/trellis/internal/tunnel"
)

const (
	maxHeaderBytes = 32 << 10

	// People's requests in flight. The hub's own do not count, so they cannot be crowded out.
	maxStreamsPerShoot = 256
	maxStreamsPerToken = 128
	// refusalTimeout is how long a caller has to read that it is refused or cut off.
	refusalTimeout = 2 * time.Second

	joinsPerSecond, joinBurst                 = 2, 30
	spokeRequestsPerSecond, spokeRequestBurst = 0.5, 10
	maxPaced                                  = 16384
)

func checkHeaderSize(r *http.Request) *tunnel.Refusal {
	size := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	if size > maxHeaderBytes {
		return tunnel.Refuse(http.StatusRequestHeaderFieldsTooLarge, "the request's URL and headers are over the gateway's limit of %d KiB", maxHeaderBytes>>10)
	}
	return nil
}

// pacer keeps a token bucket for each of the latest keys.
type pacer struct {
	perSecond rate.Limit
	burst     int

	mu      sync.Mutex
	buckets *lru.Cache
}

func newPacer(perSecond rate.Limit, burst int) *pacer {
	return &pacer{perSecond: perSecond, burst: burst, buckets: lru.New(maxPaced)}
}

func (p *pacer) allows(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	known, _ := p.buckets.Get(key)
	bucket, found := known.(*rate.Limiter)
	if !found {
		bucket = rate.NewLimiter(p.perSecond, p.burst)
		p.buckets.Add(key, bucket)
	}
	return bucket.Allow()
}

// source is a request's IPv4 address, or its IPv6 network, since one host has a whole one.
func source(r *http.Request) string {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := remote.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network.String()
}
