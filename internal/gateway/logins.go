package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// loginGrant is one state of an AccessRequest that names OIDC users and groups.
type loginGrant struct {
	uid types.UID
	// applied is the generation whose rights the shoot has.
	applied int64
}

// loginGrants holds whom each of a shoot's grants names. That is nil for one that is being changed, and so may name anybody.
type loginGrants map[loginGrant]*fleet.People

// loginGrantsOn leaves a grant out only once the shoot has lost it, so that a caller who is cut off cannot come straight back.
func (g *Gateway) loginGrantsOn(ctx context.Context, shoot types.NamespacedName) loginGrants {
	requests, grants := &fleet.AccessRequestList{}, loginGrants{}
	_ = g.client.List(context.WithoutCancel(ctx), requests, index.ByShoot(shoot), client.UnsafeDisableDeepCopy) // A synced cache does not fail.
	for i := range requests.Items {
		request := &requests.Items[i]
		if ready := reconciler.Current(request, common.ConditionReady); request.Spec.OIDC == nil || ready != nil && ready.Reason == fleet.ReasonExpired {
			continue
		}
		grant := loginGrant{uid: request.UID, applied: max(request.Status.ObservedGeneration, 1)}
		if grants[grant] = nil; grant.applied == request.Generation {
			grants[grant] = &request.Spec.OIDC.People
		}
	}
	return grants
}

// follow ends a visit if a grant that it may rest on has gone. The caller holds the lock of the visits.
func (a *attachment) follow(v *visit, current loginGrants) {
	var lost []*fleet.People
	kept := loginGrants{}
	for grant, people := range v.logins {
		if _, stands := current[grant]; stands {
			kept[grant] = people
		} else {
			lost = append(lost, people)
		}
	}
	if len(lost) == 0 {
		return
	}
	v.logins = kept
	go func() {
		// Only the shoot knows how it maps a token to a user and groups.
		who, known := a.identify(v.authorization)
		if !known || slices.ContainsFunc(lost, func(people *fleet.People) bool { return people == nil || names(people, who) }) {
			v.end()
		}
	}()
}

func names(people *fleet.People, who authenticationv1.UserInfo) bool {
	return slices.Contains(people.Users, who.Username) || slices.ContainsFunc(who.Groups, func(group string) bool { return slices.Contains(people.Groups, group) })
}

func (a *attachment) identify(authorization string) (_ authenticationv1.UserInfo, known bool) {
	ctx, cancel := context.WithTimeout(a.lifetime, requestTimeout)
	defer cancel()
	var review authenticationv1.SelfSubjectReview
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+spokeHost+"/apis/authentication.k8s.io/v1/selfsubjectreviews", strings.NewReader("{}"))
	if err != nil {
		return review.Status.UserInfo, false
	}
	request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	response, err := a.people.RoundTrip(request)
	if err != nil {
		return review.Status.UserInfo, false
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&review)
	return review.Status.UserInfo, err == nil && review.Status.UserInfo.Username != ""
}
