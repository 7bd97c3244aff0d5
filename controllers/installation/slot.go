package installation

import (
	"context"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// slot is what the installer remembers of an installation. All of it can be read again
// from the shoot. Only the installation's own pass touches it.
type slot struct {
	*writer
	*view
	uid     types.UID
	release install.Release
	wake    func()
	keep    func() bool

	generation int64
	deployedAt time.Time
	// secrets are those of the release that was last seen deployed.
	secrets inputs.Secrets

	history *release.History
	running *running
	action  *action
	failure *failure
	// repairs holds a budget for each object that has needed repair.
	repairs map[release.ObjectID]*rate.Limiter
}

// openSlot sets the pass's slot, or says what is awaited.
func (p *pass) openSlot(ctx context.Context, shoot *view) reconciler.Outcome {
	account, awaited := p.openWriter(ctx)
	if !awaited.IsDone() {
		return awaited
	}
	h, installation := p.handler, p.installation
	key := client.ObjectKeyFromObject(installation)
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.slots[key]
	if s == nil || s.writer != account || s.view != shoot || s.uid != installation.UID {
		s.close()
		s = &slot{writer: account, view: shoot, uid: installation.UID, release: installation.Spec.Release, wake: func() { h.Wake(key) }}
		s.watcher.Follow(s.release, nil, s.wake)
		h.slots[key] = s
		// No pass drops the slot of a shoot that has gone to another replica.
		s.keep = context.AfterFunc(account.lifetime, func() { h.drop(key, s) })
	}
	if s.generation != installation.Generation {
		// A new hook timeout is no new goal, and yet it may be the cure.
		s.generation, s.failure = installation.Generation, nil
	}
	p.slot = s
	return reconciler.Proceed()
}

func (h *handler) Forget(installation types.NamespacedName) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.slots[installation].close()
	delete(h.slots, installation)
}

// drop leaves the slot as it is, since a pass may be using it.
func (h *handler) drop(installation types.NamespacedName, s *slot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.slots[installation] == s {
		s.watcher.Unfollow(s.release)
		delete(h.slots, installation)
	}
}

// isActing reports whether a Helm action is under way for an installation.
func (h *handler) isActing(installation types.NamespacedName) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.slots[installation]
	return s != nil && s.action != nil && !s.action.ended()
}

func (s *slot) close() {
	if s == nil {
		return
	}
	s.keep()
	s.watcher.Unfollow(s.release)
	if s.action != nil {
		s.action.cancel()
	}
}

// currentHistory lists the release's records only if the watch has seen them change.
func (s *slot) currentHistory(ctx context.Context) (release.History, error) {
	if s.history == nil || !s.watcher.HistoryIsCurrent(s.release, *s.history) {
		return s.freshHistory(ctx)
	}
	return *s.history, nil
}

func (s *slot) freshHistory(ctx context.Context) (release.History, error) {
	history, err := s.releases.History(ctx, s.release)
	if err == nil {
		s.history = &history
	}
	return history, err
}
