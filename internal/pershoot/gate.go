package pershoot

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
)

// passesPerShoot keeps a slow shoot from taking all of a controller's workers.
const passesPerShoot = 4

type gate struct {
	ownership registry.Ownership
	wake      func(...types.NamespacedName)

	mu     sync.Mutex
	shoots map[types.NamespacedName]*turnstile
}

type turnstile struct {
	// inside holds the passes under way, each with the function that ends it.
	inside map[types.NamespacedName]context.CancelFunc
	parked sets.Set[types.NamespacedName]
}

// Gate admits an object if this replica owns its shoot and few others of that shoot are being worked on.
// Losing the shoot ends its passes, so that a replica reports no failures that its own fence has caused.
func Gate[T reconciler.Object](c *reconciler.Controller, ownership registry.Ownership, shootOf func(T) types.NamespacedName) reconciler.Gate[T] {
	g := newGate(ownership, c.Wake)
	return func(ctx context.Context, object T) (context.Context, func(), bool) {
		return g.enter(ctx, shootOf(object), client.ObjectKeyFromObject(object))
	}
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
	for shoot, t := range g.shoots {
		if !g.ownership.Owns(shoot) {
			for _, end := range t.inside {
				end()
			}
		}
		g.unpark(shoot)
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
