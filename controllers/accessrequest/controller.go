// Package accessrequest turns an AccessRequest into an account in a shoot, and a kubeconfig for it.
package accessrequest

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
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

// Options are the controller's dependencies.
type Options struct {
	Registry   *registry.Registry
	Referenced *referenced.Reader
}

type handler struct {
	Options
	client client.Client
	live   client.Reader
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "access")
	reconciler.For(c, &fleet.AccessRequest{}, &handler{Options: options, client: c.Client, live: c.Live}, pershoot.Gate(c, options.Registry, shootOf))
	pershoot.FollowShoots(c, options.Registry, func() client.ObjectList { return &fleet.AccessRequestList{} })
	c.Watch(referenced.Metadata(install.KindSecret), requestOfSecret)
	return errors.Join(
		pershoot.WatchShoots(manager, c, func(_ context.Context, object client.Object) []types.NamespacedName {
			if request, found := accounts.RequestOf(object); found {
				return []types.NamespacedName{request}
			}
			return nil
		}, accounts.Kinds()...),
		c.Register(pershoot.Workers),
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
	case expiry != nil && !time.Now().Before(expiry.Time):
		return h.end(ctx, request, target, reconciler.Stalled(fleet.ReasonExpired, "access ended at %s; make a new request", expiry.UTC().Format(time.RFC3339)))
	case target.Shoot == nil:
		return h.end(ctx, request, target, target.Unavailable())
	case target.Terminating() && request.Labels[fleet.LabelController] == "":
		return h.end(ctx, request, target, reconciler.Stalled(reasonShootDeleted, "Shoot %s is being deleted", target.Key))
	}
	outcome := h.grant(ctx, request, target)
	if expiry != nil {
		return outcome.Within(time.Until(expiry.Time))
	}
	return outcome
}

func (h *handler) Finalize(ctx context.Context, request *fleet.AccessRequest) reconciler.Outcome {
	target, err := pershoot.Find(ctx, h.client, h.Registry, shootOf(request))
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if needed, err := h.neededForTeardown(ctx, request, target); err != nil {
		return reconciler.Failed("PlatformError", err)
	} else if needed {
		return h.grant(ctx, request, target).Holding().Within(teardownRetry)
	}
	return h.end(ctx, request, target, reconciler.Proceed())
}

// neededForTeardown keeps a controller's access until last, when a namespace's deletion takes everything at once.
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

// recordLifetime stores the creation time, which a restore would otherwise reset, and derives the expiry.
func (h *handler) recordLifetime(ctx context.Context, request *fleet.AccessRequest) error {
	created := request.CreationTimestamp.Time
	if recorded, err := time.Parse(time.RFC3339, request.Annotations[fleet.AnnotationCreatedAt]); err == nil && recorded.Before(created) {
		created = recorded
	}
	if request.Spec.TTL != nil {
		request.Status.ExpiresAt = &metav1.Time{Time: created.Add(request.Spec.TTL.Duration).Truncate(time.Second)}
	}
	return reconciler.Annotate(ctx, h.client, request, fleet.AnnotationCreatedAt, created.UTC().Format(time.RFC3339))
}

func (h *handler) grant(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target) reconciler.Outcome {
	switch {
	case reconciler.IsPaused(request) && reconciler.Current(request, common.ConditionReady) != nil:
		return reconciler.Silent()
	case reconciler.IsPaused(request):
		return reconciler.Paused()
	case target.Connection == nil:
		return target.Unavailable()
	}

	grant := accounts.NewGrant(request, target.Connection.Labels())
	request.Status.Username = grant.Username()
	account, err := grant.Sync(ctx, target.Connection)
	switch {
	case errors.Is(err, accounts.ErrMissing):
		return reconciler.Stalled("NotFoundInShoot", "%s; create it, or change the request", strings.ReplaceAll(err.Error(), "\n", "; ")).Within(missingRetry)
	case apierrors.IsInvalid(err):
		return reconciler.Stalled("InvalidRules", "spec.permissions: %v", err)
	case err != nil:
		return reconciler.Failed("GrantFailed", err)
	}

	granted := reconciler.Done("Granted", "%s has the rights asked for", grant.Username())
	if request.Spec.Credential == fleet.CredentialImpersonation {
		return granted
	}
	renewAt, err := h.ensureToken(ctx, request, target.Connection, account)
	if err != nil {
		return reconciler.Failed("TokenFailed", err)
	}
	return granted.Within(time.Until(renewAt))
}

// end revokes a request's access, and returns ended once that is certain.
func (h *handler) end(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, ended reconciler.Outcome) reconciler.Outcome {
	if err := h.deleteToken(ctx, request); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	// Nothing is granted before the annotation is there, and Expired is reported only after revocation.
	ready := meta.FindStatusCondition(request.Status.Conditions, common.ConditionReady)
	alreadyRevoked := request.Annotations[fleet.AnnotationCreatedAt] == "" || isRevoked(request, ready)
	switch {
	case alreadyRevoked || target.Shoot == nil:
	case target.Connection != nil:
		if err := accounts.NewGrant(request, target.Connection.Labels()).Revoke(ctx, target.Connection); err != nil && !target.GivenUp() {
			return reconciler.Failed("RevocationFailed", err)
		}
	case !target.GivenUp():
		outcome := target.BlocksDeletion()
		outcome.Reason, outcome.Message = "RevocationPending", "the account still exists: "+outcome.Message
		return outcome
	}
	request.Status.Username = ""
	return ended
}

func isRevoked(request *fleet.AccessRequest, ready *metav1.Condition) bool {
	return ready != nil && request.Status.Username == "" && (ready.Reason == fleet.ReasonExpired || ready.Reason == reasonShootDeleted)
}
