package claim

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// labelAccessClaim lets the API server select what the annotation of that name says.
const labelAccessClaim = fleet.AnnotationAccessClaim

func claimOfRequest(_ context.Context, request client.Object) []types.NamespacedName {
	if claim, err := cache.ParseObjectName(request.GetAnnotations()[fleet.AnnotationAccessClaim]); err == nil && claim.Namespace != "" {
		return []types.NamespacedName{claim.AsNamespacedName()}
	}
	return nil
}

// newRequest is named after all that cannot change in it, so that such a change makes another. A restore changes none of that.
// Its own ttl ends the access even while the onboarding cluster is down.
func newRequest(claim *fleet.AccessClaim, binding *fleet.ShootBinding, spec fleet.AccessRequestSpec) *fleet.AccessRequest {
	created := reconciler.CreatedAt(claim)
	if ends := claim.Status.ExpiresAt; ends != nil {
		spec.TTL = &metav1.Duration{Duration: ends.Sub(created)}
	}
	shoot := binding.Spec.Seat.ShootRef
	return &fleet.AccessRequest{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace:   shoot.Namespace,
		Name:        names.Suffixed(claim.Namespace+"-"+claim.Name, claim.Namespace, claim.Name, reconciler.Stamp(created), shoot.Name, fmt.Sprint(spec.TTL)),
		Labels:      map[string]string{fleet.LabelBinding: binding.Name, labelAccessClaim: names.Join(claim.Namespace, claim.Name)},
		Annotations: map[string]string{fleet.AnnotationAccessClaim: client.ObjectKeyFromObject(claim).String(), fleet.AnnotationCreatedAt: reconciler.Stamp(created)},
	}}
}

type requestFinder func(ctx context.Context, claim types.NamespacedName) ([]fleet.AccessRequest, error)

func (o Options) cachedRequests(ctx context.Context, claim types.NamespacedName) ([]fleet.AccessRequest, error) {
	requests := &fleet.AccessRequestList{}
	err := o.Platform.Client.List(ctx, requests, index.ByAccessClaim(claim))
	return requests.Items, err
}

func (o Options) liveRequests(ctx context.Context, claim types.NamespacedName) ([]fleet.AccessRequest, error) {
	requests := &fleet.AccessRequestList{}
	err := o.Platform.Live.List(ctx, requests, client.MatchingLabels{labelAccessClaim: names.Join(claim.Namespace, claim.Name)})
	return slices.DeleteFunc(requests.Items, func(request fleet.AccessRequest) bool {
		return request.Annotations[fleet.AnnotationAccessClaim] != claim.String()
	}), err
}

func (o Options) deleteRequests(ctx context.Context, requests []fleet.AccessRequest) (err error) {
	for i := range requests {
		if requests[i].DeletionTimestamp.IsZero() {
			err = errors.Join(err, client.IgnoreNotFound(o.Platform.Client.Delete(ctx, &requests[i])))
		}
	}
	return err
}

// ensureRequest leaves a claim with the wanted request and no other.
func (h *accessClaims) ensureRequest(ctx context.Context, claim *fleet.AccessClaim, wanted *fleet.AccessRequest) (*fleet.AccessRequest, error) {
	others, err := h.cachedRequests(ctx, client.ObjectKeyFromObject(claim))
	if err != nil {
		return nil, err
	}
	request, i := wanted, slices.IndexFunc(others, func(other fleet.AccessRequest) bool {
		return client.ObjectKeyFromObject(&other) == client.ObjectKeyFromObject(wanted)
	})
	if i >= 0 {
		request = others[i].DeepCopy()
		others = slices.Delete(others, i, i+1)
	}
	switch err := h.deleteRequests(ctx, others); {
	case err != nil:
		return nil, err
	case i < 0:
		if err := h.nameTenant(ctx, claim, wanted); err != nil {
			return nil, err
		}
		return wanted, client.IgnoreAlreadyExists(h.Platform.Client.Create(ctx, wanted))
	case request.DeletionTimestamp.IsZero() && !equality.Semantic.DeepEqual(request.Spec, wanted.Spec):
		request.Spec = wanted.Spec
		if err := h.nameTenant(ctx, claim, request); err != nil {
			return nil, err
		}
		return request, h.Platform.Client.Update(ctx, request)
	}
	return request, nil
}

// nameTenant passes on who wrote a claim, as the onboarding cluster knows them, in place of any other requester.
func (h *accessClaims) nameTenant(ctx context.Context, claim *fleet.AccessClaim, request *fleet.AccessRequest) error {
	// A tenant does not speak for another.
	own := claim.DeepCopy()
	delete(own.Annotations, fleet.AnnotationClaimRequester)
	tenant, err := audit.RequesterOf(ctx, h.Live, own)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(tenant)
	metav1.SetMetaDataAnnotation(&request.ObjectMeta, fleet.AnnotationClaimRequester, string(encoded))
	delete(request.Annotations, common.AnnotationRequester)
	return err
}
