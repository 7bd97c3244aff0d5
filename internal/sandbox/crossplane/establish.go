package crossplane

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// establish makes an active revision the controller of its objects, and an
// inactive one a plain owner of those that exist. The obstacle says why it
// could not have one of them.
func (s *simulator) establish(ctx context.Context, k kind, r *revision) (refs []objectRef, obstacle string, err error) {
	owner := k.revisions().controller(r)
	owner.Controller = new(r.Spec.DesiredState == stateActive)
	for _, c := range s.running.contents(k, r.Spec.Image) {
		listed, blocked, err := s.own(ctx, c, c.listedAs, owner)
		if err == nil && listed != nil && c.listedAs != crdKind {
			_, blocked, err = s.own(ctx, c, crdKind, c.listedAs.controller(listed))
		}
		if err != nil {
			return nil, "", err
		}
		if listed != nil {
			refs = append(refs, objectRef{TypeMeta: c.listedAs.typeMeta(), Name: listed.Name, UID: listed.UID})
		}
		obstacle = cmp.Or(obstacle, blocked)
	}
	return refs, obstacle, nil
}

// own gives the content's object of kind k an owner, and returns the object if
// that worked. Only a controller creates one.
func (s *simulator) own(ctx context.Context, c content, k kind, owner metav1.OwnerReference) (obj *metav1.ObjectMeta, obstacle string, err error) {
	live, err := s.metadata.Resource(k.resource()).Get(ctx, c.crd.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && *owner.Controller {
		obj, err := s.createContent(ctx, c, k, owner)
		return obj, "", err
	}
	if err != nil {
		return nil, "", client.IgnoreNotFound(err)
	}

	owners := slices.Clone(live.OwnerReferences)
	index := slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == owner.UID })
	if terminating(live) && index < 0 {
		return nil, fmt.Sprintf("cannot establish control of object: %s is being deleted", live.Name), nil
	}
	if other := metav1.GetControllerOf(live); *owner.Controller && other != nil && other.UID != owner.UID {
		return nil, fmt.Sprintf("cannot establish control of object: %s is already controlled by %s %s", live.Name, other.Kind, other.Name), nil
	}
	if index < 0 {
		owners = append(owners, owner)
	} else {
		owners[index] = owner
	}
	if !equality.Semantic.DeepEqual(owners, live.OwnerReferences) {
		live.OwnerReferences = owners
		err = patch(ctx, s, k, &live.ObjectMeta, nil)
	}
	return &live.ObjectMeta, "", err
}

func (s *simulator) createContent(ctx context.Context, c content, k kind, owner metav1.OwnerReference) (*metav1.ObjectMeta, error) {
	if k != crdKind {
		d := c.definition(owner)
		return &d.ObjectMeta, create(ctx, s, k, d)
	}
	created := &crd{ObjectMeta: c.metadata(owner), Spec: c.crd.Spec}
	if err := create(ctx, s, k, created); err != nil {
		return nil, err
	}
	// A healthy package's kinds can be used at once.
	return &created.ObjectMeta, s.awaitEstablished(ctx, created.Name)
}
