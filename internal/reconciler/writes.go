package reconciler

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
)

// An object's version can go back, after a restore of etcd, so a stale cache is not awaited for ever.
const staleCacheLimit = 5 * time.Second

// ownWrites remembers a loop's last write to each object until the cache shows it.
type ownWrites struct {
	mu   sync.Mutex
	last map[types.NamespacedName]write
}

type write struct {
	resourceVersion string
	// released is the object whose finalizer was removed. The write that ends an object yields no new version.
	released types.UID
	at       time.Time
}

// missingFrom reports whether a cached object predates the last write.
func (w *ownWrites) missingFrom(object client.Object) bool {
	key := client.ObjectKeyFromObject(object)
	w.mu.Lock()
	defer w.mu.Unlock()
	if last, known := w.last[key]; known && time.Since(last.at) < staleCacheLimit {
		order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), last.resourceVersion)
		if err == nil && order < 0 || last.released == object.GetUID() && controllerutil.ContainsFinalizer(object, common.Finalizer) {
			return true
		}
	}
	delete(w.last, key)
	return false
}

// note records the object's version if a pass has changed it.
func (w *ownWrites) note(object client.Object, readVersion string) {
	if version := object.GetResourceVersion(); version != readVersion {
		w.update(object, func(last *write) { last.resourceVersion = version })
	}
}

func (w *ownWrites) noteRelease(object client.Object) {
	w.update(object, func(last *write) { last.released = object.GetUID() })
}

func (w *ownWrites) update(object client.Object, change func(*write)) {
	key := client.ObjectKeyFromObject(object)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.last == nil {
		w.last = map[types.NamespacedName]write{}
	}
	last := w.last[key]
	change(&last)
	last.at = time.Now()
	w.last[key] = last
}

func (w *ownWrites) forget(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.last, key)
}
