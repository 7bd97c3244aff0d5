// Package ownership says which shoots this replica may touch.
package ownership

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
)

// Leader owns every shoot while this replica leads, and none otherwise.
type Leader struct {
	leading   atomic.Bool
	mu        sync.Mutex
	listeners []func()
}

// Owns reports whether this replica may touch a shoot.
func (l *Leader) Owns(types.NamespacedName) bool { return l.leading.Load() }

// OnChange registers a function to call when the owned shoots have changed.
func (l *Leader) OnChange(listener func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners = append(l.listeners, listener)
}

// Set records a won or lost election, and returns once all listeners know.
func (l *Leader) Set(leading bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leading.Store(leading)
	for _, listener := range l.listeners {
		listener()
	}
}
