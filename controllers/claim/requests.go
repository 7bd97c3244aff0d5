package claim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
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

// newRequest is named after all that cannot change in it, so that such a change makes another.
// Its own ttl ends the access even while the onboarding cluster is down.
func newRequest(claim *fleet.AccessClaim, binding *fleet.ShootBinding, spec fleet.AccessRequestSpec) *fleet.AccessRequest {
	created := reconciler.CreatedAt(claim)
	if ends := claim.Status.ExpiresAt; ends != nil {
		spec.TTL = &metav1.Duration{Duration: ends.Sub(created)}
	}
	shoot := binding.Spec.Seat.ShootRef
	return &fleet.AccessRequest{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace:   shoot.Namespace,
		Name:        names.Suffixed(claim.Namespace+"-"+claim.Name, string(claim.UID), shoot.Name, fmt.Sprint(spec.TTL)),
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
func (o Options) ensureRequest(ctx context.Context, claim *fleet.AccessClaim, wanted *fleet.AccessRequest) (*fleet.AccessRequest, error) {
	others, err := o.cachedRequests(ctx, client.ObjectKeyFromObject(claim))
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
	switch err := o.deleteRequests(ctx, others); {
	case err != nil:
		return nil, err
	case i < 0:
		return wanted, client.IgnoreAlreadyExists(o.Platform.Client.Create(ctx, wanted))
	case request.DeletionTimestamp.IsZero() && !equality.Semantic.DeepEqual(request.Spec, wanted.Spec):
		request.Spec = wanted.Spec
		return request, o.Platform.Client.Update(ctx, request)
	}
	return request, nil
}
