package accessrequest

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// end revokes a request's access, and returns ended once that is certain.
func (h *handler) end(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, ended reconciler.Outcome) reconciler.Outcome {
	hadSecret, err := h.deleteToken(ctx, request)
	if mayHaveUnnotedAccess(request, target, hadSecret) {
		h.assumeAccess(ctx, request)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	hadAccess := request.Status.Audit.Since != nil
	removed, outcome := revoke(ctx, request, target, hadAccess)
	if !outcome.IsDone() {
		return outcome
	}
	if hadAccess {
		if err := h.recordEnd(ctx, request, target, removed); err != nil {
			return reconciler.Failed(reasonAuditFailed, err)
		}
	}
	request.Status.Username, request.Status.TokenExpiresAt = "", nil
	return ended
}

// revoke proceeds without having removed anything if the shoot is given up, or has nothing.
func revoke(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, hadAccess bool) (removed bool, outcome reconciler.Outcome) {
	var err error
	switch revoked := hasNoAccount(request) && !hadAccess; {
	case target.IsReadOnly() && (hadAccess || request.Status.Username != "") && !target.GivenUp():
		// `trellis register --read-only` deletes the accounts itself.
		if target.Connection != nil && accounts.NewGrant(request, target.Connection.Labels()).IsGone(ctx, target.Connection) {
			return true, reconciler.Proceed()
		}
		return false, reconciler.Stalled(accounts.ReasonRevocationPending, "the account still exists: Shoot %s is read-only; set its spec.mode to Managed, or annotate it with %s=true", target.Key, fleet.AnnotationAbandon)
	case target.IsReadOnly():
	case revoked && target.Connection != nil:
		// The request may have ended while its Shoot was abandoned or not registered.
		err = accounts.NewGrant(request, target.Connection.Labels()).Sweep(ctx, target.Connection)
	// Nothing is granted on a cluster before its identity is accepted.
	case revoked || target.Shoot == nil || target.Shoot.AcceptedClusterID() == "":
	case target.Connection != nil:
		err = accounts.NewGrant(request, target.Connection.Labels()).Revoke(ctx, target.Connection)
		removed = err == nil
	case !target.GivenUp():
		outcome := target.BlocksDeletion()
		outcome.Reason, outcome.Message = accounts.ReasonRevocationPending, "the account still exists: "+outcome.Message
		return false, outcome
	}
	if err != nil && !target.GivenUp() {
		return false, reconciler.Failed("RevocationFailed", err)
	}
	return removed, reconciler.Proceed()
}

// hasNoAccount relies on this: nothing is granted before the annotation is there, and an end is reported only after revocation.
func hasNoAccount(request *fleet.AccessRequest) bool {
	ready := meta.FindStatusCondition(request.Status.Conditions, common.ConditionReady)
	ended := ready != nil && (ready.Reason == fleet.ReasonExpired || ready.Reason == reasonShootDeleted)
	return request.Status.Username == "" && (ended || request.Annotations[fleet.AnnotationCreatedAt] == "")
}
