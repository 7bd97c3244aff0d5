package pershoot

import (
	"context"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// ReasonWaitingForAccess is that of a session whose account has been asked for.
const ReasonWaitingForAccess = "WaitingForAccess"

// Sessions keeps one T, such as clients and watches, for each account on each shoot. It ends with the connection or the account.
type Sessions[T any] struct {
	connect func(lifetime context.Context, shoot types.NamespacedName, config *rest.Config) (T, error)

	mu sync.Mutex
	// open is keyed by AccessRequest.
	open map[types.NamespacedName]*session[T]
}

type session[T any] struct {
	value    T
	config   *rest.Config
	lifetime context.Context
	end      context.CancelFunc
}

// NewSessions returns sessions that connect makes. It is called under a lock, so it must not wait for the shoot.
func NewSessions[T any](connect func(lifetime context.Context, shoot types.NamespacedName, config *rest.Config) (T, error)) *Sessions[T] {
	return &Sessions[T]{connect: connect, open: map[types.NamespacedName]*session[T]{}}
}

// Open asks for rights, and returns the session that has them. The outcome says what is awaited if it is not done.
func (s *Sessions[T]) Open(ctx context.Context, target Target, access *clusteraccess.Manager, rights clusteraccess.Rights) (none T, _ reconciler.Outcome) {
	if target.IsReadOnly() {
		return none, reconciler.Stalled(ReasonReadOnly, "Shoot %s is read-only; to let the hub write there, run `trellis register` again without --read-only", target.Key)
	}
	if target.Connection == nil {
		return none, target.Unavailable()
	}
	granted, err := access.Reconcile(ctx, target.Key, rights)
	if err != nil {
		return none, reconciler.Failed("AccessFailed", err)
	}
	switch {
	case granted.Stalled:
		return none, reconciler.Stalled("AccessFailed", "the hub's account in the shoot cannot be made: %s", granted.Message)
	case !granted.Ready:
		return none, reconciler.Waiting(ReasonWaitingForAccess, "the hub's account in the shoot is not ready: %s", granted.Message)
	}
	config, err := access.Config(ctx, target.Key)
	if errors.Is(err, clusteraccess.ErrNotReady) {
		// The connection or the account has just ended, and its status will say why.
		return none, reconciler.Silent()
	}
	var value T
	if err == nil {
		value, err = s.current(target, access, config)
	}
	if err != nil {
		return none, reconciler.Failed("AccessFailed", err)
	}
	return value, reconciler.Proceed()
}

func (s *Sessions[T]) current(target Target, access *clusteraccess.Manager, config *rest.Config) (value T, err error) {
	key := access.RequestKey(target.Key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.open[key]; known != nil {
		if known.config == config && known.lifetime.Err() == nil {
			return known.value, nil
		}
		known.end()
	}
	opened := &session[T]{config: config}
	opened.lifetime, opened.end = context.WithCancel(target.Connection.Context())
	if opened.value, err = s.connect(opened.lifetime, target.Key, config); err != nil {
		opened.end()
		return value, err
	}
	s.open[key] = opened
	context.AfterFunc(opened.lifetime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.open[key] == opened {
			delete(s.open, key)
			access.Forget(target.Key)
		}
	})
	return opened.value, nil
}

// Close ends the session of an AccessRequest, if there is one.
func (s *Sessions[T]) Close(request types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.open[request]; known != nil {
		known.end()
	}
}
