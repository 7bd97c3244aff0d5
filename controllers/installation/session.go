package installation

import (
	"context"
	"errors"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/livestate"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// A chart can hold anything, RBAC included.
var installerRights = clusteraccess.Rights{RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "cluster-admin"}}}

// session is the installer's hold on one shoot. It ends with the connection or the account.
type session struct {
	lifetime context.Context
	end      context.CancelFunc
	config   *rest.Config
	releases *release.Shoot
	watcher  *livestate.Watcher
}

// slot is what the installer remembers of an installation. All of it can be read again
// from the shoot. Only the installation's own pass touches it.
type slot struct {
	*session
	uid     types.UID
	release install.Release
	wake    func()

	generation int64
	// secrets are those of the release that was last seen deployed.
	secrets inputs.Secrets

	history *release.History
	running *running
	action  *action
	failure *failure
	// repairs holds a budget for each object that has needed repair.
	repairs map[release.ObjectID]*rate.Limiter
}

// openSlot returns an installation's slot, or nil and what is awaited. The target must be connected.
func (h *handler) openSlot(ctx context.Context, installation *install.ControllerInstallation, target pershoot.Target) (*slot, reconciler.Outcome) {
	granted, err := h.access.Reconcile(ctx, target.Key, installerRights)
	if err != nil {
		return nil, reconciler.Failed("AccessFailed", err)
	}
	config, err := h.access.Config(ctx, target.Key)
	switch {
	case errors.Is(err, clusteraccess.ErrNotReady) && granted.Ready:
		// The connection has just ended, and the Shoot will say why.
		return nil, reconciler.Silent()
	case errors.Is(err, clusteraccess.ErrNotReady):
		return nil, reconciler.Waiting("WaitingForAccess", "the installer has no account in the shoot yet: %s", granted.Message)
	case err != nil:
		return nil, reconciler.Failed("AccessFailed", err)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	current, err := h.session(target, config)
	if err != nil {
		return nil, reconciler.Failed("AccessFailed", err)
	}
	key := client.ObjectKeyFromObject(installation)
	s := h.slots[key]
	if s == nil || s.session != current || s.uid != installation.UID {
		s.close()
		s = &slot{session: current, uid: installation.UID, release: installation.Spec.Release, wake: func() { h.Wake(key) }}
		s.watcher.Follow(s.release, nil, s.wake)
		h.slots[key] = s
	}
	if s.generation != installation.Generation {
		// A new hook timeout is no new goal, and yet it may be the cure.
		s.generation, s.failure = installation.Generation, nil
	}
	return s, reconciler.Proceed()
}

func (h *handler) session(target pershoot.Target, config *rest.Config) (*session, error) {
	if known := h.sessions[target.Key]; known != nil {
		if known.config == config && known.lifetime.Err() == nil {
			return known, nil
		}
		known.end()
	}
	releases, err := h.engine.Shoot(config)
	if err != nil {
		return nil, err
	}
	s := &session{config: config, releases: releases}
	s.lifetime, s.end = context.WithCancel(target.Connection.Context())
	if s.watcher, err = livestate.New(s.lifetime, config); err != nil {
		s.end()
		return nil, err
	}
	h.sessions[target.Key] = s
	context.AfterFunc(s.lifetime, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.sessions[target.Key] == s {
			delete(h.sessions, target.Key)
			h.access.Forget(target.Key)
		}
	})
	return s, nil
}

func (h *handler) Forget(installation types.NamespacedName) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.slots[installation].close()
	delete(h.slots, installation)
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
