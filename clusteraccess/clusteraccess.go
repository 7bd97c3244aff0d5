// Package clusteraccess gives a controller rights on a shoot, and a client that has them.
//
// Call Reconcile on every pass, Client once that reports Ready, and ReconcileDelete from
// the finalizer. Watch AccessRequests, or requeue, to learn when one that is pending changes.
package clusteraccess

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// ErrNotReady means that access has not been granted yet, or has ended.
var ErrNotReady = errors.New("access is not ready")

// Registry lends a connection that already exists. The hub passes its own; other programs leave it out and get tokens.
type Registry interface {
	// Impersonate returns a configuration that acts as user, the same one for as long as the connection lasts.
	Impersonate(shoot types.NamespacedName, user string) (*rest.Config, error)
}

// Options configure a Manager.
type Options struct {
	// Controller names the holder of the access. It must be a DNS label,
	// and differ between controllers that work on the same shoot.
	Controller string
	// Scheme is for shoot clients. The default is that of the platform client.
	Scheme *runtime.Scheme
	// Registry is optional.
	Registry Registry
}

// Rights are what a controller asks for.
type Rights struct {
	RoleRefs    []fleet.RoleReference
	Permissions []fleet.Permission
	// CreateNamespaces lists those of their namespaces that the hub makes if the shoot lacks them.
	CreateNamespaces []string
}

// Result says how far access has come.
type Result struct {
	// Ready means that the account has exactly the rights last asked for.
	Ready bool
	// Stalled means that it will not be without help, as for a role that the shoot lacks.
	Stalled bool
	// Reason and Message say what is awaited if it is not.
	Reason, Message string
}

// Manager keeps one AccessRequest and one client for each shoot. It is safe for concurrent use.
type Manager struct {
	platform client.Client
	options  Options
	caller   atomic.Pointer[string]

	mu       sync.Mutex
	sessions map[types.NamespacedName]*session
}

// New returns a Manager. The platform client's scheme needs Secrets and the fleet API. The
// client must be allowed to get, create, update and delete AccessRequests and, without a
// Registry, to get Secrets, in the namespaces of the Shoots.
func New(platform client.Client, options Options) (*Manager, error) {
	if problems := validation.IsDNS1123Label(options.Controller); len(problems) > 0 {
		return nil, fmt.Errorf("controller name %q: %s", options.Controller, problems[0])
	}
	if options.Scheme == nil {
		options.Scheme = platform.Scheme()
	}
	return &Manager{platform: platform, options: options, sessions: map[types.NamespacedName]*session{}}, nil
}

// RequestKey names the AccessRequest that the Manager keeps for a shoot.
func (m *Manager) RequestKey(shoot types.NamespacedName) types.NamespacedName {
	// Neither name can hold a slash, so different pairs hash differently.
	sum := sha256.Sum256([]byte(m.options.Controller + "/" + shoot.Name))
	readable := m.options.Controller + "-" + strings.ReplaceAll(shoot.Name, ".", "-")
	return types.NamespacedName{Namespace: shoot.Namespace, Name: fmt.Sprintf("%.50s-%x", readable, sum[:6])}
}

// Reconcile asks for rights on a shoot. It writes only when they have changed, and never waits.
func (m *Manager) Reconcile(ctx context.Context, shoot types.NamespacedName, rights Rights) (Result, error) {
	key := m.RequestKey(shoot)
	spec := fleet.AccessRequestSpec{
		ShootRef:         common.Reference{Name: shoot.Name},
		RoleRefs:         rights.RoleRefs,
		Permissions:      rights.Permissions,
		CreateNamespaces: rights.CreateNamespaces,
		Credential:       fleet.CredentialToken,
	}
	if m.options.Registry != nil {
		spec.Credential = fleet.CredentialImpersonation
	}

	request := &fleet.AccessRequest{}
	err := m.platform.Get(ctx, key, request)
	switch {
	case apierrors.IsNotFound(err):
		request.ObjectMeta = metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{fleet.LabelController: m.options.Controller}}
		request.Spec = *spec.DeepCopy()
		if err = m.sign(ctx, request); err != nil {
			break
		}
		// A cached client may not have seen the last pass's request yet.
		err = client.IgnoreAlreadyExists(m.platform.Create(ctx, request))
	case err == nil && request.DeletionTimestamp.IsZero() && !equality.Semantic.DeepEqual(request.Spec, spec):
		request.Spec = *spec.DeepCopy()
		if err = m.sign(ctx, request); err != nil {
			break
		}
		if err = m.platform.Update(ctx, request); apierrors.IsConflict(err) {
			// The request has changed since it was read, and the caller's watch or requeue brings it back.
			return pending(request), nil
		}
	}
	if err != nil {
		return Result{}, fmt.Errorf("AccessRequest %s: %w", key, err)
	}
	return resultOf(request), nil
}

func resultOf(request *fleet.AccessRequest) Result {
	ready := request.Status.Current(common.ConditionReady, request.Generation)
	if ready == nil {
		return pending(request)
	}
	return Result{
		Ready:   ready.Status == metav1.ConditionTrue,
		Stalled: request.Status.IsTrue(common.ConditionStalled, request.Generation),
		Reason:  ready.Reason,
		Message: ready.Message,
	}
}

func pending(request *fleet.AccessRequest) Result {
	return Result{Reason: "Pending", Message: "waiting for the hub to answer AccessRequest " + request.Name}
}

// ReconcileDelete gives up the rights on a shoot, and reports whether they are gone.
func (m *Manager) ReconcileDelete(ctx context.Context, shoot types.NamespacedName) (bool, error) {
	m.Forget(shoot)
	key := m.RequestKey(shoot)
	// A cache could miss a request that was just made, so the server is asked.
	err := m.platform.Delete(ctx, &fleet.AccessRequest{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	return false, err
}

// Forget drops the cached client of a shoot, and keeps the rights.
func (m *Manager) Forget(shoot types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.sessions, shoot)
}
