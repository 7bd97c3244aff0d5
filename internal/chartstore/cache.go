package chartstore

import (
	"sync"

	"k8s.io/utils/lru"

	"github.com/trellis-hub/trellis/internal/charts"
)

// maxCacheBytes holds two charts of the largest size, or hundreds of common ones.
const maxCacheBytes = 2 * charts.MaxUnpackedBytes

// cache keeps the most recently used charts, up to a total unpacked size.
type cache struct {
	limit int64

	mu     sync.Mutex
	size   int64
	charts *lru.Cache
}

func newCache(limit int64) *cache {
	c := &cache{limit: limit}
	c.charts = lru.NewWithEvictionFunc(0, func(_ lru.Key, evicted any) {
		if loaded, ok := evicted.(*charts.Loaded); ok {
			c.size -= loaded.Size()
		}
	})
	return c
}

func (c *cache) get(digest string) (*charts.Loaded, bool) {
	value, _ := c.charts.Get(digest)
	loaded, ok := value.(*charts.Loaded)
	return loaded, ok
}

func (c *cache) add(digest string, loaded *charts.Loaded) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.charts.Remove(digest)
	c.charts.Add(digest, loaded)
	c.size += loaded.Size()
	for c.size > c.limit {
		c.charts.RemoveOldest()
	}
}

func (c *cache) remove(digest string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.charts.Remove(digest)
}
