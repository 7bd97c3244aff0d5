// Package ownership says which shoots this replica may touch.
package ownership

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
)

type audience struct {
	mu        sync.Mutex
	listeners []func()
}

// OnChange registers a function to call when the owned shoots have changed.
func (a *audience) OnChange(listener func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners = append(a.listeners, listener)
}

func (a *audience) announce() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, listener := range a.listeners {
		listener()
	}
}

// Sole owns every shoot or none. It is for a hub that runs without Leases.
type Sole struct {
	audience
	owning atomic.Bool
}

// Owns reports whether this replica may touch a shoot.
func (s *Sole) Owns(types.NamespacedName) bool { return s.owning.Load() }

// Set returns once all listeners know.
func (s *Sole) Set(owning bool) {
	s.owning.Store(owning)
	s.announce()
}
