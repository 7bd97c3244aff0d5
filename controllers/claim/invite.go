package claim

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// invitationLifetime is how long one join command works. The hub then makes the next.
const invitationLifetime = 24 * time.Hour

// invite keeps a working join command in the tenant's namespace until their cluster has joined.
// The platform has only the token's hash, so a command that is lost is replaced.
func (h *shootClaims) invite(ctx context.Context, claim *fleet.ShootClaim, binding *fleet.ShootBinding) reconciler.Outcome {
	shoot, err := h.importedShoot(ctx, binding)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	// The value is the tenant's text, so the Shoot gets its digest. Taking the annotation away asks for nothing.
	asked := claim.Annotations[fleet.AnnotationRejoin]
	rejoin := shoot != nil && asked != "" && shoot.Annotations[fleet.AnnotationRejoin] != names.Digest(asked)
	if shoot == nil || shoot.AcceptedSpokeKey() != "" && !rejoin {
		if err := h.withdrawInvitation(ctx, claim); err != nil {
			return tenancy.Hide(ctx, err)
		}
		return reconciler.Proceed()
	}

	notice, err := join.ReadNotice(ctx, h.Platform.Live)
	if errors.Is(err, join.ErrNoGateway) {
		return reconciler.Waiting("NoGateway", "the hub has no gateway for your cluster to dial; ask its operators")
	} else if err != nil {
		return tenancy.Hide(ctx, err)
	}
	secret, err := h.joinSecrets.get(ctx, claim)
	if err != nil {
		return secretFault(ctx, err)
	}
	before := shoot.DeepCopy()
	token, err := join.ParseToken(string(secret.Data[fleet.JoinTokenKey]))
	if fresh := err == nil && !rejoin && token.Hash() == shoot.Annotations[fleet.AnnotationJoinToken] && time.Now().Before(join.Expiry(shoot)); fresh {
		// The gateway's address or CA may have changed.
		token, err = notice.Token(client.ObjectKeyFromObject(shoot), token.Secret)
	} else if token, err = notice.Invite(shoot, time.Now().Add(invitationLifetime)); err == nil {
		if rejoin {
			metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationRejoin, names.Digest(asked))
		}
		// Conditional, so that it cannot revoke a spoke that has joined this moment.
		err = h.Platform.Client.Patch(ctx, shoot, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	}
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	ref, err := h.joinSecrets.put(ctx, secret, map[string][]byte{fleet.JoinTokenKey: []byte(token.Encode()), fleet.JoinCommandKey: []byte(notice.Command(token) + "\n")})
	if err != nil {
		return secretFault(ctx, err)
	}
	claim.Status.JoinSecretRef = ref
	return reconciler.Proceed().Within(time.Until(join.Expiry(shoot)))
}

// importedShoot returns the Shoot of a tenant's own cluster as it is now, or nil.
func (h *shootClaims) importedShoot(ctx context.Context, binding *fleet.ShootBinding) (*fleet.Shoot, error) {
	seat, shoot := binding.Spec.Seat, &fleet.Shoot{}
	if seat == nil || seat.Tenancy != fleet.TenancyImported {
		return nil, nil
	}
	if err := h.Platform.Live.Get(ctx, seat.ShootRef.Key(), shoot); err != nil || !tenancy.Holds(binding, shoot) {
		return nil, client.IgnoreNotFound(err)
	}
	return shoot, nil
}

func (h *shootClaims) withdrawInvitation(ctx context.Context, claim *fleet.ShootClaim) error {
	if err := h.joinSecrets.remove(ctx, claim); err != nil {
		return err
	}
	claim.Status.JoinSecretRef = nil
	return nil
}

// abandonImport lets a tenant let go of their own dead cluster, and of no other.
func (h *shootClaims) abandonImport(ctx context.Context, binding *fleet.ShootBinding) error {
	shoot, err := h.importedShoot(ctx, binding)
	if shoot == nil {
		return err
	}
	return client.IgnoreNotFound(reconciler.Annotate(ctx, h.Platform.Client, shoot, fleet.AnnotationAbandon, "true"))
}
