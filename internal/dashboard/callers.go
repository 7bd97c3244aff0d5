package dashboard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// reviewLife is how long a revoked token or right may still work.
	reviewLife = 10 * time.Second
	// reviewsPerSecond bounds what strangers can make the platform do.
	reviewsPerSecond = 20
)

// callers asks the platform who holds a token, and what they may read.
type callers struct {
	platform client.Writer
	users    *memo[*authenticationv1.UserInfo]
	rights   *memo[bool]
	reviews  *rate.Limiter
}

type caller struct {
	*callers
	user *authenticationv1.UserInfo
	// key stands for the token, which is not kept.
	key string
	// refused says what the caller was not shown in this request.
	refused []string
}

func newCallers(platform client.Writer) *callers {
	return &callers{
		platform: platform, reviews: rate.NewLimiter(reviewsPerSecond, 5*reviewsPerSecond),
		users: newMemo[*authenticationv1.UserInfo](1024, reviewLife), rights: newMemo[bool](8192, reviewLife),
	}
}

func (c *callers) identify(r *http.Request) (*caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, &refusal{Status: http.StatusUnauthorized}
	}
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
	user, err := c.users.get(r.Context(), key, func(ctx context.Context) (*authenticationv1.UserInfo, error) {
		if !c.reviews.Allow() {
			return nil, &refusal{Status: http.StatusTooManyRequests, Message: "Too many tokens are being tried. Wait a moment."}
		}
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
		if err := c.platform.Create(ctx, review); err != nil {
			return nil, cannotReview("tokens", err)
		}
		if !review.Status.Authenticated {
			return nil, nil
		}
		return &review.Status.User, nil
	})
	if err == nil && user == nil {
		err = &refusal{Status: http.StatusUnauthorized, Message: "The platform cluster does not accept this token. It may have expired, or be for another cluster."}
	}
	if err != nil {
		return nil, err
	}
	return &caller{callers: c, user: user, key: key}, nil
}

// mayList returns a Forbidden error unless the caller may. A nil caller, who needed no token, may.
func (c *caller) mayList(ctx context.Context, resource schema.GroupResource, namespace string) error {
	if c == nil {
		return nil
	}
	allowed, err := c.rights.get(ctx, c.key+"/"+resource.String()+"/"+namespace, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: c.user.Username, UID: c.user.UID, Groups: c.user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: resource.Group, Resource: resource.Resource, Namespace: namespace},
		}}
		for key, values := range c.user.Extra {
			review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
		}
		if err := c.platform.Create(ctx, review); err != nil {
			return false, cannotReview("rights", err)
		}
		return review.Status.Allowed, nil
	})
	if err != nil || allowed {
		return err
	}
	where := "across the cluster"
	if namespace != "" {
		where = "in namespace " + namespace
	}
	forbidden := apierrors.NewForbidden(resource, "", nil)
	forbidden.ErrStatus.Message = fmt.Sprintf("%s may not list %s %s.", c.user.Username, resource, where)
	c.refused = append(c.refused, forbidden.Error())
	return forbidden
}

func (c *caller) refusals() []string {
	if c == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(c.refused)))
}

// cannotReview does not wrap its cause: the hub's own Forbidden must not read as the caller's.
func cannotReview(what string, cause error) error {
	message := "The hub cannot ask the platform cluster about " + what + ". Its log has the cause."
	if apierrors.IsForbidden(cause) {
		message = "The hub lacks the right to ask the platform cluster about " + what + ". Its chart grants that with dashboard.expose."
	}
	return &refusal{Status: http.StatusServiceUnavailable, Message: message, cause: cause}
}
