package gateway

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const accountField = "account"

// caller is what a token says of itself. Only the shoot can verify that, so it serves to refuse and to close, never to allow.
type caller struct {
	tokenHash string
	// account is set if the token claims to be that of an AccessRequest.
	account string
	// expires is zero if the token does not say.
	expires time.Time
}

func newCaller(token string) caller {
	c := caller{tokenHash: pki.Hash([]byte(token))}
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return c
	}
	var claims struct {
		Subject string  `json:"sub"`
		Expiry  float64 `json:"exp"`
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	_ = json.Unmarshal(payload, &claims) // What is no JWT has no claims.
	if accounts.IsUsername(claims.Subject) {
		c.account = claims.Subject
	}
	if claims.Expiry > 0 {
		c.expires = time.Unix(int64(claims.Expiry), 0)
	}
	return c
}

func indexAccounts(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &fleet.AccessRequest{}, accountField, func(object client.Object) []string {
		if request, ok := object.(*fleet.AccessRequest); ok && request.Spec.Credential == fleet.CredentialToken && request.Spec.OIDC == nil {
			return []string{accounts.Username(request)}
		}
		return nil
	})
}

// requestOf returns the AccessRequest whose account a caller claims to be, or nil.
func (g *Gateway) requestOf(ctx context.Context, c caller) *fleet.AccessRequest {
	requests := &fleet.AccessRequestList{}
	err := g.client.List(context.WithoutCancel(ctx), requests, client.MatchingFields{accountField: c.account}, client.UnsafeDisableDeepCopy)
	if err != nil || len(requests.Items) == 0 {
		return nil
	}
	return &requests.Items[0]
}

// terms are what a stream was opened under. The shoot judges a stream only when it opens, so a change of terms ends it.
type terms struct {
	// rights changes whenever the caller's may have.
	rights string
	// ends is in seconds since the epoch, and 0 for never.
	ends int64
}

func (g *Gateway) termsFor(ctx context.Context, shoot types.NamespacedName, c caller) (terms, *tunnel.Refusal) {
	if !g.cached(ctx, shoot).DeletionTimestamp.IsZero() {
		return terms{}, tunnel.Refuse(http.StatusForbidden, "Shoot %s is being deleted", shoot)
	}
	if c.account == "" {
		return terms{}, nil
	}
	request := g.requestOf(ctx, c)
	if request == nil || !request.DeletionTimestamp.IsZero() || index.ShootOf(request, request.Spec.ShootRef) != shoot {
		return terms{}, tunnel.Refuse(http.StatusUnauthorized, "this token's access to Shoot %s was revoked, or never granted", shoot)
	}
	t := terms{rights: fmt.Sprint(request.UID, request.Status.ObservedGeneration)}
	if expiry := request.Status.ExpiresAt; expiry != nil {
		if !time.Now().Before(expiry.Time) {
			return terms{}, tunnel.Refuse(http.StatusUnauthorized, "this token's access to Shoot %s ended at %s", shoot, expiry.UTC().Format(time.RFC3339))
		}
		t.ends = expiry.Unix()
	}
	return t, nil
}
