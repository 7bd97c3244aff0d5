package chartstore

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/trellis-hub/trellis/internal/charts"
)

func TestReadsRefuseWhatIsNoChart(t *testing.T) {
	f := newFixture(t)
	junk := &charts.Archive{Digest: charts.Digest([]byte("junk")), Data: []byte("junk")}
	must(t, f.Put(t.Context(), junk))
	for _, digest := range []string{junk.Digest, "sha256:abc", ""} {
		_, getErr := f.Get(t.Context(), digest)
		_, loadErr := f.Load(t.Context(), digest)
		if !errors.Is(getErr, charts.ErrInvalid) || !errors.Is(loadErr, charts.ErrInvalid) {
			t.Errorf("%q: Get: %v; Load: %v", digest, getErr, loadErr)
		}
	}
}

func TestLoadReadsOnceThoughItsFirstCallerLeaves(t *testing.T) {
	f := newFixture(t)
	a := f.put("app", 2)
	first, leave := context.WithCancel(t.Context())
	defer leave()
	proceed := make(chan struct{})
	var reads atomic.Int32
	store := f.through(interceptor.Funcs{
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, opts ...client.ListOption) error {
			reads.Add(1)
			leave()
			<-proceed
			return c.List(ctx, list, opts...)
		},
	})
	if _, err := store.Load(first, a.Digest); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller that left got %v", err)
	}

	var started, installs sync.WaitGroup
	for range 100 {
		started.Add(1)
		installs.Go(func() {
			started.Done()
			if loaded, err := store.Load(t.Context(), a.Digest); err != nil || loaded.Chart().Name() != "app" {
				t.Errorf("another caller got %v, %v", loaded, err)
			}
		})
	}
	started.Wait()
	close(proceed)
	installs.Wait()
	_, err := store.Load(t.Context(), a.Digest)
	must(t, err)
	if reads.Load() != 1 {
		t.Errorf("the chart was read %d times", reads.Load())
	}
}

func TestLoadForgetsAFailure(t *testing.T) {
	f := newFixture(t)
	a := newChart(t, "app", 1)
	f.wantNotFound(a)
	must(t, f.Put(t.Context(), a))
	_, err := f.Load(t.Context(), a.Digest)
	must(t, err)
}

func TestLoadEvictsTheLeastRecentlyUsed(t *testing.T) {
	f := newFixture(t)
	f.cache = newCache(chunkBytes * 5 / 2)
	load := func(a *charts.Archive) *charts.Loaded {
		loaded, err := f.Load(t.Context(), a.Digest)
		must(t, err)
		return loaded
	}
	a, b, c := f.put("a", 2), f.put("b", 2), f.put("c", 2)
	firstA, firstB := load(a), load(b)
	load(a)
	load(c)
	if load(a) != firstA {
		t.Error("the chart in use was evicted")
	}
	if load(b) == firstB {
		t.Error("three charts stayed in a cache for two")
	}
}
