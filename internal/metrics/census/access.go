package census

import (
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func (t tally) addRequest(request *fleet.AccessRequest, now time.Time) {
	verdict, status := state.Of(request), request.Status
	shown := string(verdict.State)
	if verdict.State == state.Failed && verdict.Reason == fleet.ReasonExpired {
		shown = fleet.ReasonExpired
	}
	t.count(accessRequests, shown, metrics.CredentialOf(request))

	switch {
	case request.Spec.Credential == fleet.CredentialImpersonation:
		// It has no token, and is kept on purpose while its Shoot is taken down.
	case state.AccessHasEnded(request, now) && status.Audit.Since != nil:
		t.count(revocationsPending)
	case state.NeedsRenewal(request, now) && cannotRenew(verdict, status.TokenExpiresAt.Time, now):
		t.count(renewalsFailing)
	}
}

// cannotRenew also sees a request that no replica looks after, and whose status therefore stays Ready.
func cannotRenew(verdict state.Verdict, tokenEnds, now time.Time) bool {
	return verdict.State == state.Progressing || verdict.State == state.Failed || verdict.State != state.Paused && tokenEnds.Before(now)
}
