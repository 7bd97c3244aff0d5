package pershoot

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
)

const (
	// passesPerShoot keeps a slow shoot from taking all of a controller's workers.
	passesPerShoot = 4
	// A replica takes its first share just after it has filled its cache.
	freshCache = 5 * time.Second
	// client-go waits up to a minute before it watches again.
	longestWatchOutage = 90 * time.Second
	staleWait          = 200 * time.Millisecond
)

type gate struct {
	ownership registry.Ownership
	wake      func(...types.NamespacedName)

	mu     sync.Mutex
	shoots map[types.NamespacedName]*turnstile
	// These are the first and the latest change of ownership.
	firstChanged, changed time.Time
}

type turnstile struct {
	// inside holds the passes under way, each with the function that ends it.
	inside map[types.NamespacedName]context.CancelFunc
	parked sets.Set[types.NamespacedName]
}

// Gate admits an object if this replica owns its shoot and few others of that shoot are being worked on.
// Losing the shoot ends its passes, so that a replica reports no failures that its own fence has caused.
func Gate[Kind any, T interface {
	*Kind
	reconciler.Object
}](c *reconciler.Controller, ownership registry.Ownership, shootOf func(T) types.NamespacedName) reconciler.Gate[T] {
	g := newGate(ownership, c.Wake)
	c.Watch(T(new(Kind)), func(_ context.Context, gone client.Object) []types.NamespacedName {
		object, _ := gone.(T)
		return g.forget(shootOf(object), client.ObjectKeyFromObject(object))
	}, reconciler.Deleted)
	return func(ctx context.Context, object T) (context.Context, func(), bool) {
		key := client.ObjectKeyFromObject(object)
		pass, leave, admitted := g.enter(ctx, shootOf(object), key)
		// An object without a version is only a name, and is from no cache.
		if live := T(new(Kind)); admitted && object.GetResourceVersion() != "" && g.doubtsCache() && (c.Live.Get(pass, key, live) != nil || live.GetResourceVersion() != object.GetResourceVersion()) {
			leave()
			c.WakeAfter(staleWait, key)
			return nil, nil, false
		}
		return pass, leave, admitted
	}
}

// doubtsCache reports whether shoots have changed hands of late. A replica that was cut off can win a Lease
// before its watches are back, and must not undo what the last owner did for a newer spec.
func (g *gate) doubtsCache() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.changed.Sub(g.firstChanged) > freshCache && time.Since(g.changed) < longestWatchOutage
}

// forget drops a parked object that is gone, and returns it for its controller to forget too.
func (g *gate) forget(shoot, object types.NamespacedName) []types.NamespacedName {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t := g.shoots[shoot]; t != nil && t.parked.Delete(object).Len() == 0 && len(t.inside) == 0 {
		delete(g.shoots, shoot)
	}
	return []types.NamespacedName{object}
}

func newGate(ownership registry.Ownership, wake func(...types.NamespacedName)) *gate {
	g := &gate{ownership: ownership, wake: wake, shoots: map[types.NamespacedName]*turnstile{}}
	ownership.OnChange(g.ownershipChanged)
	return g
}

func (g *gate) enter(ctx context.Context, shoot, object types.NamespacedName) (pass context.Context, leave func(), admitted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.shoots[shoot]
	if t == nil {
		t = &turnstile{inside: map[types.NamespacedName]context.CancelFunc{}, parked: sets.New[types.NamespacedName]()}
		g.shoots[shoot] = t
	}
	if !g.ownership.Owns(shoot) || len(t.inside) >= passesPerShoot {
		t.parked.Insert(object)
		return nil, nil, false
	}
	pass, end := context.WithCancel(ctx)
	t.inside[object] = end
	return pass, func() { end(); g.leave(shoot, object) }, true
}

func (g *gate) leave(shoot, object types.NamespacedName) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.shoots[shoot].inside, object)
	g.unpark(shoot)
}

func (g *gate) ownershipChanged() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.changed = time.Now(); g.firstChanged.IsZero() {
		g.firstChanged = g.changed
	}
	for shoot, t := range g.shoots {
		if g.ownership.Owns(shoot) {
			g.unpark(shoot)
			continue
		}
		for _, end := range t.inside {
			end()
		}
	}
}

// unpark wakes all rather than one, because the one might be gone by now and never pass the turn on.
func (g *gate) unpark(shoot types.NamespacedName) {
	t := g.shoots[shoot]
	g.wake(t.parked.UnsortedList()...)
	t.parked.Clear()
	if len(t.inside) == 0 {
		delete(g.shoots, shoot)
	}
}
