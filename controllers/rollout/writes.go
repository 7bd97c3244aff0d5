package rollout

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const (
	parallelWrites = 8
	// An object's version can go back, after a restore of etcd, so the cache is not awaited for ever.
	cacheLimit = 30 * time.Second
	// An object that the cache lacks is either new or deleted since, which only time tells apart.
	absenceLimit = 2 * time.Second
)

// ownWrites holds each registration's writes until the cache shows them.
// A pass that missed one of its own moves would see a free place that is taken.
type ownWrites struct {
	mu      sync.Mutex
	pending map[string][]write
}

type write struct {
	object client.Object
	at     time.Time
}

func (w *ownWrites) note(registration string, object client.Object) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending == nil {
		w.pending = map[string][]write{}
	}
	w.pending[registration] = append(w.pending[registration], write{object: object, at: time.Now()})
}

func (w *ownWrites) forget(registration string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pending, registration)
}

func (w *ownWrites) areCached(ctx context.Context, cache client.Reader, registration string) bool {
	w.mu.Lock()
	pending := w.pending[registration]
	w.mu.Unlock()
	for _, written := range pending {
		cached, age := reconciler.Clone(written.object), time.Since(written.at)
		err := cache.Get(ctx, client.ObjectKeyFromObject(cached), cached)
		order, _ := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), written.object.GetResourceVersion())
		if apierrors.IsNotFound(err) && age < absenceLimit || order < 0 && age < cacheLimit {
			return false
		}
	}
	w.forget(registration)
	return true
}

// updateAll fails with a conflict for an installation that has changed since it was judged.
func (w *ownWrites) updateAll(ctx context.Context, c client.Client, registration string, installations []*install.ControllerInstallation) error {
	var updates errgroup.Group
	updates.SetLimit(parallelWrites)
	errs := make([]error, len(installations))
	for i, installation := range installations {
		updates.Go(func() error {
			if errs[i] = c.Update(ctx, installation); errs[i] == nil {
				w.note(registration, installation)
			}
			errs[i] = client.IgnoreNotFound(errs[i])
			return nil
		})
	}
	_ = updates.Wait()
	return errors.Join(errs...)
}
