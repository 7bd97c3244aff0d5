package pershoot

import (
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
	inside int
	parked sets.Set[types.NamespacedName]
}

// Gate admits an object if this replica owns its shoot and few others of that shoot are being worked on.
func Gate[T reconciler.Object](c *reconciler.Controller, ownership registry.Ownership, shootOf func(T) types.NamespacedName) reconciler.Gate[T] {
	g := &gate{ownership: ownership, wake: c.Wake, shoots: map[types.NamespacedName]*turnstile{}}
	ownership.OnChange(g.wakeAll)
	return func(object T) (func(), bool) {
		shoot := shootOf(object)
		return func() { g.leave(shoot) }, g.enter(shoot, client.ObjectKeyFromObject(object))
	}
}

func (g *gate) enter(shoot, object types.NamespacedName) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.shoots[shoot]
	if t == nil {
		t = &turnstile{parked: sets.New[types.NamespacedName]()}
		g.shoots[shoot] = t
	}
	if !g.ownership.Owns(shoot) || t.inside >= passesPerShoot {
		t.parked.Insert(object)
		return false
	}
	t.inside++
	return true
}

func (g *gate) leave(shoot types.NamespacedName) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shoots[shoot].inside--
	g.unpark(shoot)
}

func (g *gate) wakeAll() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for shoot := range g.shoots {
		g.unpark(shoot)
	}
}

// unpark wakes all rather than one, because the one might be gone by now and never pass the turn on.
func (g *gate) unpark(shoot types.NamespacedName) {
	t := g.shoots[shoot]
	g.wake(t.parked.UnsortedList()...)
	t.parked.Clear()
	if t.inside == 0 {
		delete(g.shoots, shoot)
	}
}
