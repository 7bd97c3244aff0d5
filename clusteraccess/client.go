package clusteraccess

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// session is the way into one shoot, kept for as long as it leads to the same place.
type session struct {
	config *rest.Config
	client func() (client.Client, error)
	// token is nil with a Registry.
	token *secretToken
}

// Client returns the client for a shoot, or an error that wraps ErrNotReady. It is the same client
// from call to call, reads straight from the shoot, and picks up each renewed token by itself.
// Only a shoot whose address has changed gets a new one, so call Client on every pass.
func (m *Manager) Client(ctx context.Context, shoot types.NamespacedName) (client.Client, error) {
	s, err := m.session(ctx, shoot)
	if err != nil {
		return nil, err
	}
	return s.client()
}

// Config returns the configuration behind Client, for building other clients. It must not be changed.
func (m *Manager) Config(ctx context.Context, shoot types.NamespacedName) (*rest.Config, error) {
	s, err := m.session(ctx, shoot)
	if err != nil {
		return nil, err
	}
	return s.config, nil
}

func (m *Manager) session(ctx context.Context, shoot types.NamespacedName) (*session, error) {
	request := &fleet.AccessRequest{}
	if err := m.platform.Get(ctx, m.RequestKey(shoot), request); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w: none has been asked for on %s", ErrNotReady, shoot)
	} else if err != nil {
		return nil, err
	}
	if result := resultOf(request); !result.Ready {
		return nil, fmt.Errorf("%w: %s", ErrNotReady, result.Message)
	}

	m.mu.Lock()
	known := m.sessions[shoot]
	m.mu.Unlock()
	connect := m.withToken
	if m.options.Registry != nil {
		connect = m.impersonating
	}
	current, err := connect(ctx, request, known)
	if err != nil || current == known {
		return current, err
	}
	current.client = sync.OnceValues(func() (client.Client, error) {
		return client.New(current.config, client.Options{Scheme: m.options.Scheme})
	})

	m.mu.Lock()
	defer m.mu.Unlock()
	if raced := m.sessions[shoot]; raced != known && raced != nil {
		return raced, nil
	}
	m.sessions[shoot] = current
	return current, nil
}

func (m *Manager) impersonating(_ context.Context, request *fleet.AccessRequest, known *session) (*session, error) {
	shoot := types.NamespacedName{Namespace: request.Namespace, Name: request.Spec.ShootRef.Name}
	if request.Status.Username == "" {
		// An empty name would impersonate nobody, and so act as the registry's own account.
		return nil, fmt.Errorf("%w: AccessRequest %s names no account", ErrNotReady, request.Name)
	}
	config, err := m.options.Registry.Impersonate(shoot, request.Status.Username)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotReady, err)
	}
	if known != nil && known.config == config {
		return known, nil
	}
	return &session{config: config}, nil
}

func (m *Manager) withToken(ctx context.Context, request *fleet.AccessRequest, known *session) (*session, error) {
	if request.Status.SecretRef == nil {
		return nil, fmt.Errorf("%w: AccessRequest %s names no Secret", ErrNotReady, request.Name)
	}
	if known != nil && !known.token.moved(ctx, request.ResourceVersion) {
		return known, nil
	}
	token := &secretToken{
		platform:       m.platform,
		secret:         types.NamespacedName{Namespace: request.Namespace, Name: request.Status.SecretRef.Name},
		requestVersion: request.ResourceVersion,
	}
	config, err := token.config(ctx)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w: %w", ErrNotReady, err)
	}
	if err != nil {
		return nil, err
	}
	return &session{config: config, token: token}, nil
}
