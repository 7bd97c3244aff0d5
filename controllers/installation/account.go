package installation

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/installrights"
	"github.com/trellis-hub/trellis/internal/livestate"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// The releases with narrowed rights share watches through an account that only reads and leaves events, and that no chart acts as.
var observerRights = clusteraccess.Rights{Permissions: []fleet.Permission{{Rules: []rbacv1.PolicyRule{
	{APIGroups: []string{rbacv1.APIGroupAll}, Resources: []string{rbacv1.ResourceAll}, Verbs: []string{"list", "watch"}},
	{APIGroups: []string{corev1.GroupName}, Resources: []string{"events"}, Verbs: []string{"create"}},
}}}}

const observerAccount = name + "-observer"

func isInstallersAccount(account string) bool {
	return account == name || strings.HasPrefix(account, name+"-")
}

// withRightsHint points a failed action at narrowed rights. The failure's cause does not tell a refusal from other errors.
func (p *pass) withRightsHint(outcome reconciler.Outcome) reconciler.Outcome {
	if outcome.IsStalled() && p.revision.Spec.Rights != nil {
		outcome.Message += "; the release has only the rights in its ControllerDeployment's spec.rights"
	}
	return outcome
}

// writer changes releases in one shoot, as one account.
type writer struct {
	lifetime context.Context
	releases *release.Shoot
}

// view looks at one shoot, and changes no release.
type view struct {
	watcher *livestate.Watcher
	census  delivery.Census
	// herald leaves events, which a release's narrowed rights may not allow.
	herald *release.Shoot
}

func (h *handler) newWriter(lifetime context.Context, _ types.NamespacedName, config *rest.Config) (*writer, error) {
	releases, err := h.engine.Shoot(config)
	return &writer{lifetime: lifetime, releases: releases}, err
}

func (h *handler) newView(lifetime context.Context, _ types.NamespacedName, config *rest.Config) (*view, error) {
	census, err := delivery.NewCensus(config, h.Client.Scheme())
	if err != nil {
		return nil, err
	}
	herald, err := h.engine.Shoot(config)
	if err != nil {
		return nil, err
	}
	watcher, err := livestate.New(lifetime, config)
	return &view{watcher: watcher, census: census, herald: herald}, err
}

// account returns the same manager for the same name. Another would start a new session, which cancels a running Helm action.
func (h *handler) account(controller string) (*clusteraccess.Manager, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.accounts[controller]; known != nil {
		return known, nil
	}
	account, err := clusteraccess.New(h.Client, clusteraccess.Options{Controller: controller, Registry: h.Registry})
	if err == nil {
		h.accounts[controller] = account
	}
	return account, err
}

// ownAccount is that of a release with narrowed rights.
func (p *pass) ownAccount() (*clusteraccess.Manager, error) {
	return p.account(installrights.OwnAccount(p.installation.Spec.Release))
}

func (p *pass) openView(ctx context.Context) (*view, reconciler.Outcome) {
	if p.revision.Spec.Rights == nil {
		return p.views.Open(ctx, p.target, p.installer, installrights.Full())
	}
	return p.views.Open(ctx, p.target, p.observer, observerRights)
}

func (p *pass) openWriter(ctx context.Context) (*writer, reconciler.Outcome) {
	rights := p.revision.Spec.Rights
	if rights == nil {
		if outcome := p.giveUpOwnAccount(ctx); !outcome.IsDone() {
			return nil, outcome
		}
		return p.writers.Open(ctx, p.target, p.installer, installrights.Full())
	}
	account, err := p.ownAccount()
	if err != nil {
		return nil, reconciler.Failed("AccessFailed", err)
	}
	return p.writers.Open(ctx, p.target, account, installrights.Narrowed(rights, p.installation.Spec.Release.Namespace))
}

// giveUpOwnAccount does not wait: the request's own finalizer sees the revocation through.
func (p *pass) giveUpOwnAccount(ctx context.Context) reconciler.Outcome {
	account, err := p.ownAccount()
	if err != nil {
		return reconciler.Failed("AccessFailed", err)
	}
	key, request := account.RequestKey(p.target.Key), &fleet.AccessRequest{}
	if err = p.Client.Get(ctx, key, request, client.UnsafeDisableDeepCopy); err == nil && request.DeletionTimestamp.IsZero() {
		p.writers.Close(key)
		_, err = account.ReconcileDelete(ctx, p.target.Key)
	}
	if client.IgnoreNotFound(err) != nil {
		return reconciler.Failed("AccessFailed", err)
	}
	return reconciler.Proceed()
}
