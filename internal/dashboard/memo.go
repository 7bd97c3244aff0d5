package dashboard

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"
	"k8s.io/apimachinery/pkg/util/cache"
)

// memo remembers the platform's answers for a moment, so that open pages cost it next to nothing. Errors are not remembered.
type memo[V any] struct {
	life    time.Duration
	answers *cache.LRUExpireCache
	asking  singleflight.Group
}

func newMemo[V any](size int, life time.Duration) *memo[V] {
	return &memo[V]{life: life, answers: cache.NewLRUExpireCache(size)}
}

func (m *memo[V]) get(ctx context.Context, key string, ask func(context.Context) (V, error)) (answer V, err error) {
	if known, found := m.answers.Get(key); found {
		return known.(V), nil
	}
	shared, err, _ := m.asking.Do(key, func() (any, error) {
		// Others may wait for this answer, so it outlives the request that asked.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		answer, err := ask(ctx)
		if err == nil {
			m.answers.Add(key, answer, m.life)
		}
		return answer, err
	})
	return shared.(V), err
}
