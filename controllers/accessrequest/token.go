package accessrequest

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const (
	// The API server issues no shorter token, and managed clusters are apt to cap longer ones.
	shortestToken = 10 * time.Minute
	longestToken  = 24 * time.Hour
	// openEndedToken is for a request without a ttl, whose holder follows the Secret.
	openEndedToken = time.Hour
)

// Annotations of the kubeconfig Secret.
const (
	annotationExpiresAt = "trellis.dev/token-expires-at"
	// annotationSeal ties the content to the account and endpoint that it was made for.
	annotationSeal = "trellis.dev/seal"
)

// tokenLifetime covers the rest of the ttl where it can, so that a copied kubeconfig lasts as long as the access.
func tokenLifetime(now time.Time, accessEnds *metav1.Time) time.Duration {
	if accessEnds == nil {
		return openEndedToken
	}
	return min(max(accessEnds.Sub(now)+time.Second, shortestToken), longestToken)
}

// tokenExpiry is a token's end by the hub's clock, which the shoot's need not agree with.
func tokenExpiry(issued time.Time, token *authenticationv1.TokenRequest) time.Time {
	shootNow := issued
	if !token.CreationTimestamp.IsZero() {
		shootNow = token.CreationTimestamp.Time
	}
	// No answer of a shoot may cause a stream of renewals.
	return issued.Add(max(token.Status.ExpirationTimestamp.Sub(shootNow), time.Minute)).Truncate(time.Second)
}

// renewalTime is half way through a token's real life, unless it outlasts the access.
func renewalTime(issued, expires time.Time, accessEnds *metav1.Time) time.Time {
	if accessEnds != nil && !expires.Before(accessEnds.Time) {
		return expires
	}
	return issued.Add(expires.Sub(issued) / 2)
}

func secretKey(request *fleet.AccessRequest) types.NamespacedName {
	return types.NamespacedName{Namespace: request.Namespace, Name: names.Join(request.Name, "access")}
}

func requestOfSecret(_ context.Context, secret client.Object) []types.NamespacedName {
	if name := secret.GetAnnotations()[fleet.AnnotationAccessRequest]; name != "" {
		return []types.NamespacedName{{Namespace: secret.GetNamespace(), Name: name}}
	}
	return nil
}

// ensureToken keeps a working kubeconfig in the request's Secret, and returns when to renew it.
func (h *handler) ensureToken(ctx context.Context, request *fleet.AccessRequest, target pershoot.Target, account *corev1.ServiceAccount) (time.Time, error) {
	key, shoot := secretKey(request), target.Connection
	tokenless, err := kubeconfig.WithToken(shoot.Shoot.Name, shoot.Endpoint.ForOthers(), "")
	if err != nil {
		return time.Time{}, err
	}
	seal := func(content []byte) string {
		return names.Digest(string(account.UID), string(tokenless), string(content))
	}
	report := func(expires time.Time) {
		request.Status.SecretRef, request.Status.TokenExpiresAt = &common.Reference{Name: key.Name}, &metav1.Time{Time: expires}
	}

	secret, err := h.Referenced.Get(ctx, install.KindSecret, key)
	if err != nil && !errors.Is(err, referenced.ErrMissing) {
		return time.Time{}, err
	}
	var replaced string
	if err == nil {
		replaced = names.Digest(string(secret.Data[fleet.KubeconfigKey]))
	}
	if err == nil && secret.Annotations[annotationSeal] == seal(secret.Data[fleet.KubeconfigKey]) {
		expires, _ := time.Parse(time.RFC3339, secret.Annotations[annotationExpiresAt])
		// A time that does not parse is zero, and so is due.
		renewAt, _ := time.Parse(time.RFC3339, secret.Annotations[fleet.AnnotationRenewAt])
		if expires.Before(renewAt) {
			renewAt = expires
		}
		if time.Now().Before(renewAt) {
			report(expires)
			return renewAt, nil
		}
	}

	issued := time.Now()
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: ptr.To(int64(tokenLifetime(issued, request.Status.ExpiresAt).Seconds())),
	}}
	if err := shoot.GetClient().SubResource("token").Create(ctx, account, token); err != nil {
		return time.Time{}, fmt.Errorf("asking the shoot for a token: %w", err)
	}
	content, err := kubeconfig.WithToken(shoot.Shoot.Name, shoot.Endpoint.ForOthers(), token.Status.Token)
	if err != nil {
		return time.Time{}, err
	}
	expires := tokenExpiry(issued, token)
	renewAt := renewalTime(issued, expires, request.Status.ExpiresAt)
	if err := h.recordToken(ctx, request, target, &metav1.Time{Time: expires}, replaced); err != nil {
		return time.Time{}, err
	}
	err = h.store(ctx, request, content, map[string]string{
		annotationSeal: seal(content), annotationExpiresAt: reconciler.Stamp(expires), fleet.AnnotationRenewAt: reconciler.Stamp(renewAt),
	})
	if err != nil {
		return time.Time{}, err
	}
	report(expires)
	return renewAt, nil
}

func (h *handler) store(ctx context.Context, request *fleet.AccessRequest, content []byte, annotations map[string]string) error {
	key := secretKey(request)
	secret := corev1ac.Secret(key.Name, key.Namespace).WithData(map[string][]byte{fleet.KubeconfigKey: content}).
		WithAnnotations(map[string]string{fleet.AnnotationAccessRequest: request.Name}).WithAnnotations(annotations)
	if err := h.client.Apply(ctx, secret, client.ForceOwnership); err != nil {
		return fmt.Errorf("writing Secret %s: %w", key, err)
	}
	h.Referenced.Invalidate(install.KindSecret, key)
	return nil
}

// deleteToken also reports whether there has been a Secret.
func (h *handler) deleteToken(ctx context.Context, request *fleet.AccessRequest) (had bool, err error) {
	if request.Spec.Credential == fleet.CredentialImpersonation {
		return false, nil
	}
	key := secretKey(request)
	_, err = h.Referenced.Get(ctx, install.KindSecret, key)
	if had = err == nil || request.Status.SecretRef != nil; err == nil {
		err = h.client.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})
	}
	if client.IgnoreNotFound(err) != nil && !errors.Is(err, referenced.ErrMissing) {
		return had, err
	}
	request.Status.SecretRef = nil
	return had, nil
}
