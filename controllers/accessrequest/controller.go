// Package accessrequest turns an AccessRequest into an account in a shoot, and a kubeconfig for it.
package accessrequest

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// What these wait for is not watched.
const (
	missingRetry  = 10 * time.Second
	teardownRetry = 2 * time.Second
)

const reasonShootDeleted = "ShootDeleted"

// Options are the controller's dependencies and settings.
type Options struct {
	Registry   *registry.Registry
	Referenced *referenced.Reader
	Audit      *audit.Stream
	Workers    int
}

type handler struct {
	Options
	client client.Client
	live   client.Reader
	// counted holds the IDs of the latest audit records.
	counted *lru.Cache
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "access")
	h := &handler{Options: options, client: c.Client, live: c.Live, counted: lru.New(countedRecords)}
	reconciler.For(c, &fleet.AccessRequest{}, h, pershoot.Gate(c, options.Registry, shootOf))
	pershoot.FollowShoots(c, options.Registry, func() client.ObjectList { return &fleet.AccessRequestList{} })
	c.Watch(referenced.Metadata(install.KindSecret), requestOfSecret)
	return errors.Join(
		pershoot.WatchShoots(manager, c, func(_ context.Context, object client.Object) []types.NamespacedName {
			if request, found := accounts.RequestOf(object); found {
				return []types.NamespacedName{request}
			}
			return nil
		}, accounts.Kinds()...),
		c.Register(options.Workers),
	)
}

func shootOf(request *fleet.AccessRequest) types.NamespacedName {
	return index.ShootOf(request, request.Spec.ShootRef)
}

// HandlesPause lets access end on time: a pause never makes it last longer.
func (*handler) HandlesPause() {}

func (h *handler) Reconcile(ctx context.Context, request *fleet.AccessRequest) reconciler.Outcome {
	target, err := pershoot.Find(ctx, h.client, h.Registry, shootOf(request))
	if err == nil {
		err = h.recordLifetime(ctx, request)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}

	expiry := request.Status.ExpiresAt
	switch {
	case reconciler.HasPassed(expiry):
		return h.end(ctx, request, target, reconciler.Stalled(fleet.ReasonExpired, "access ended at %s; make a new request", reconciler.Stamp(expiry.Time)))
	case target.Shoot == nil:
		return h.end(ctx, request, target, target.Unavailable())
	case target.Terminating():
		if needed, err := h.neededForTeardown(ctx, request, target); err != nil {
			return reconciler.Failed("PlatformError", err)
		} else if !needed {
			return h.end(ctx, request, target, reconciler.Stalled(reasonShootDeleted, "Shoot %s is being deleted", target.Key))
		}
	}
	return h.grant(ctx, request, target).By(expiry)
}

func (h *handler) Finalize(ctx context.Context, request *fleet.AccessRequest) reconciler.Outcome {
	target, err := pershoot.Find(ctx, h.client, h.Registry, shootOf(request))
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if needed, err := h.neededForTeardown(ctx, request, target); err != nil {
		return reconciler.Failed("PlatformError", err)
	} else if needed && !target.IsReadOnly() {
		return h.grant(ctx, request, target).Holding().Within(teardownRetry)
	}
	return h.end(ctx, request, target, reconciler.Proceed())
}

// neededForTeardown keeps a controller's access to a leaving Shoot until the installations are gone,
// even when a namespace's deletion takes everything at once.
func (h *handler) neededForTeardown(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target) (bool, error) {
	if target.GivenUp() || request.Labels[fleet.LabelController] == "" {
		return false, nil
	}
	installations := &install.ControllerInstallationList{}
	if err := h.client.List(ctx, installations, index.ByShoot(target.Key)); err != nil || len(installations.Items) == 0 {
		return false, err
	}
	return pershoot.Leaving(ctx, h.live, target.Shoot)
}

// recordLifetime stores the creation time and the UID, which a restore would otherwise reset, and derives the expiry.
func (h *handler) recordLifetime(ctx context.Context, request *fleet.AccessRequest) error {
	created := reconciler.CreatedAt(request)
	if request.Spec.TTL != nil {
		// Status stands in where a tool has replaced the annotations: an expiry never moves later.
		expiry := &metav1.Time{Time: created.Add(request.Spec.TTL.Duration).Truncate(time.Second)}
		if !request.Status.ExpiresAt.Before(expiry) {
			request.Status.ExpiresAt = expiry
		}
	}
	return reconciler.AnnotateAll(ctx, h.client, request, map[string]string{
		fleet.AnnotationCreatedAt: reconciler.Stamp(created),
		fleet.AnnotationAccountID: cmp.Or(request.Annotations[fleet.AnnotationAccountID], string(request.UID)),
		common.AnnotationAudit:    audit.Mark(request),
	})
}

func (h *handler) grant(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target) reconciler.Outcome {
	switch {
	case target.IsReadOnly():
		return reconciler.Stalled(pershoot.ReasonReadOnly, "Shoot %s has spec.mode ReadOnly, so the hub makes no account there; register it again without --read-only", target.Key)
	case reconciler.IsPaused(request) && reconciler.Current(request, common.ConditionReady) != nil:
		return reconciler.Silent()
	case reconciler.IsPaused(request):
		return reconciler.Paused()
	case target.Connection == nil:
		return target.Unavailable()
	}

	if !awaitsFirstToken(request) {
		if err := h.recordRights(ctx, request, target, request.Status.TokenExpiresAt); err != nil {
			return reconciler.Failed(reasonAuditFailed, err)
		}
	}
	grant := accounts.NewGrant(request, target.Connection.Labels())
	if request.Spec.OIDC == nil {
		request.Status.Username = grant.Username()
	}
	account, err := grant.Sync(ctx, target.Connection)
	switch {
	case errors.Is(err, accounts.ErrMissing):
		return reconciler.Stalled(accounts.ReasonMissing, "%s; create it, or change the request", strings.ReplaceAll(err.Error(), "\n", "; ")).Within(missingRetry)
	case apierrors.IsInvalid(err):
		return reconciler.Stalled("InvalidRules", "spec.permissions: %v", err)
	case err != nil:
		return reconciler.Failed("GrantFailed", err)
	}

	if request.Spec.OIDC != nil {
		if err := h.ensureLogin(ctx, request, target.Connection); err != nil {
			return reconciler.Failed("PlatformError", err)
		}
		return reconciler.Done("Granted", "the users and groups have the rights asked for")
	}
	granted := reconciler.Done("Granted", "%s has the rights asked for", grant.Username())
	if request.Spec.Credential == fleet.CredentialImpersonation {
		return granted
	}
	renewAt, err := h.ensureToken(ctx, request, target, account)
	if errors.Is(err, audit.ErrUnwritten) {
		return reconciler.Failed(reasonAuditFailed, err)
	} else if err != nil {
		return reconciler.Failed("TokenFailed", err)
	}
	// The token may be one that an earlier pass has stored, but not noted in status.
	if err := h.recordRights(ctx, request, target, request.Status.TokenExpiresAt); err != nil {
		return reconciler.Failed(reasonAuditFailed, err)
	}
	return granted.Within(time.Until(renewAt))
}
