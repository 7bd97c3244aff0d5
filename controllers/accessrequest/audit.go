package accessrequest

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// A record is written before anybody can use what it tells of, and status notes it afterwards.
// Its ID follows from status, so a hub that is killed in between repeats it under the same ID.

const reasonAuditFailed = "AuditFailed"

func newRecord(event audit.Event, request *fleet.AccessRequest, target pershoot.Target, noted fleet.AccessAudit, identity string) audit.Record {
	return audit.Record{
		ID:    names.Digest(string(request.UID), strconv.FormatInt(noted.Records, 10), string(event), identity),
		Event: event, Requester: noted.Requester, From: noted.Since, Until: request.Status.ExpiresAt,
		Object: audit.ObjectOf("AccessRequest", request), Shoot: audit.ShootOf(target.Key, target.Shoot),
		Access: audit.AccessOf(request, accounts.Username(request)),
	}
}

func (h *handler) write(request *fleet.AccessRequest, noted fleet.AccessAudit, record audit.Record) error {
	if err := h.Audit.Write(record); err != nil {
		return err
	}
	h.count(request, record)
	noted.Records++
	request.Status.Audit = noted
	return nil
}

// digestOf covers the Shoot's labels, since access to a shoot that becomes production is access to production.
func digestOf(request *fleet.AccessRequest, shoot *fleet.Shoot) string {
	access := audit.AccessOf(request, "")
	access.TokenExpiresAt = nil
	labels := shoot.Labels
	if access.Credential == fleet.CredentialImpersonation {
		labels = nil
	}
	// Text always encodes.
	rights, _ := json.Marshal(access)
	where, _ := json.Marshal(labels)
	return names.Digest(string(rights), string(where), request.Annotations[common.AnnotationRequester], request.Annotations[fleet.AnnotationClaimRequester])
}

// awaitsFirstToken means that the rights are of use to nobody yet, so that a request that fails is no grant.
func awaitsFirstToken(request *fleet.AccessRequest) bool {
	return hasToken(request) && request.Status.Audit.Since == nil && request.Status.SecretRef == nil
}

func hasToken(request *fleet.AccessRequest) bool {
	return request.Spec.OIDC == nil && request.Spec.Credential == fleet.CredentialToken
}

// recordRights records a grant or a change, if there is one. The token's end may be nil.
func (h *handler) recordRights(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, tokenEnds *metav1.Time) (err error) {
	noted, digest, event := request.Status.Audit, digestOf(request, target.Shoot), audit.AccessChanged
	if noted.Since == nil {
		noted.Since, event = beginning(request), audit.AccessGranted
	} else if noted.Digest == digest {
		return nil
	}
	noted.Digest = digest
	if noted.Requester, err = audit.RequesterOf(ctx, h.live, request); err != nil {
		return err
	}
	record := newRecord(event, request, target, noted, digest)
	record.Access.TokenExpiresAt = tokenEnds
	return h.write(request, noted, record)
}

// beginning is now, unless the access is older than its first record.
func beginning(request *fleet.AccessRequest) *metav1.Time {
	if request.Status.Audit.Records == 0 && (request.Status.SecretRef != nil || audit.Restored(request) || meta.IsStatusConditionTrue(request.Status.Conditions, common.ConditionReady)) {
		return &metav1.Time{Time: reconciler.CreatedAt(request)}
	}
	return new(metav1.Now())
}

// recordToken records a token that is about to be stored. The digest of the kubeconfig that it replaces tells renewals apart.
func (h *handler) recordToken(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, ends *metav1.Time, replaces string) error {
	noted := request.Status.Audit
	if noted.Since == nil {
		return h.recordRights(ctx, request, target, ends)
	}
	record := newRecord(audit.AccessRenewed, request, target, noted, replaces)
	record.Access.TokenExpiresAt = ends
	return h.write(request, noted, record)
}

// mayHaveUnnotedAccess is for a request whose status knows of no record. It is older than the
// audit stream, or the hub has granted it and was then killed or overtaken by the deletion.
func mayHaveUnnotedAccess(request *fleet.AccessRequest, target pershoot.Target, hadSecret bool) bool {
	status := request.Status
	unknown := len(status.Conditions) == 0 && !hasNoAccount(request) && target.Shoot != nil && target.Shoot.AcceptedClusterID() != "" && !target.IsReadOnly()
	return status.Audit.Records == 0 && status.Audit.Since == nil && (hadSecret || unknown || meta.IsStatusConditionTrue(status.Conditions, common.ConditionReady))
}

// assumeAccess notes access from the start, so that its end is recorded however long the revocation takes.
func (h *handler) assumeAccess(ctx context.Context, request *fleet.AccessRequest) {
	// A name that cannot be verified now must not delay the revocation.
	requester, _ := audit.RequesterOf(ctx, h.live, request)
	request.Status.Audit = fleet.AccessAudit{Since: &metav1.Time{Time: reconciler.CreatedAt(request)}, Requester: requester}
}

// revokedAt is now, unless the hub comes so late that every token has expired.
func revokedAt(request *fleet.AccessRequest, now time.Time) time.Time {
	if ends := request.Status.ExpiresAt; ends != nil && hasToken(request) && now.Sub(ends.Time) > shortestToken {
		return ends.Add(shortestToken)
	}
	return now
}

// recordEnd comes after the revocation, which a broken stream must not delay.
func (h *handler) recordEnd(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, removed bool) (err error) {
	noted := request.Status.Audit
	// The record has the present spec, which the noted requester need not have written.
	if noted.Requester, err = audit.RequesterOf(ctx, h.live, request); err != nil {
		return err
	}
	record := newRecord(audit.AccessRevoked, request, target, noted, "")
	if record.Until = new(metav1.NewTime(revokedAt(request, time.Now()))); !removed {
		// What is left in the shoot works for as long as its token does, or for ever.
		record = newRecord(audit.AccessAbandoned, request, target, noted, "")
		record.Until = request.Status.TokenExpiresAt
	}
	switch {
	case reconciler.HasPassed(request.Status.ExpiresAt):
		record.Cause = audit.CauseExpired
	case request.DeletionTimestamp != nil && !target.Terminating():
		record.Cause = audit.CauseDeleted
	default:
		record.Cause = audit.CauseShootDeleted
	}
	return h.write(request, fleet.AccessAudit{Records: noted.Records}, record)
}
