package state

import (
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// AccessHasEnded reports whether a request is deleted or past its ttl. It may not be revoked yet.
func AccessHasEnded(request *fleet.AccessRequest, now time.Time) bool {
	return request.DeletionTimestamp != nil || request.Status.ExpiresAt != nil && !now.Before(request.Status.ExpiresAt.Time)
}

// NeedsRenewal reports whether access is meant to outlast its token.
func NeedsRenewal(request *fleet.AccessRequest, now time.Time) bool {
	status := request.Status
	return !AccessHasEnded(request, now) && status.SecretRef != nil && status.TokenExpiresAt != nil &&
		(status.ExpiresAt == nil || status.TokenExpiresAt.Before(status.ExpiresAt))
}
