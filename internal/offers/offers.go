// Package offers reads what registrations offer from the platform's cache, for the pure functions of package demand.
package offers

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// All returns every registration's offer. Its objects are the cache's own, and must not be changed.
func All(ctx context.Context, cache client.Reader) (demand.Offers, error) {
	registrations := &install.ControllerRegistrationList{}
	if err := cache.List(ctx, registrations, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	all := make(demand.Offers, len(registrations.Items))
	for i := range registrations.Items {
		offer, err := Of(ctx, cache, &registrations.Items[i])
		if err != nil {
			return nil, err
		}
		all[offer.Registration.Name] = offer
	}
	return all, nil
}

// Of returns one registration's offer.
func Of(ctx context.Context, cache client.Reader, registration *install.ControllerRegistration) (*demand.Offer, error) {
	deployment, err := find(ctx, cache, registration.Spec.Deployment.DeploymentRef.Name, &install.ControllerDeployment{})
	var revision *install.DeploymentRevision
	if deployment != nil && deployment.Status.RevisionRef != nil {
		revision, err = find(ctx, cache, deployment.Status.RevisionRef.Name, &install.DeploymentRevision{})
	}
	return demand.NewOffer(registration, deployment, revision), err
}

func find[T client.Object](ctx context.Context, cache client.Reader, name string, into T) (found T, err error) {
	if err = cache.Get(ctx, types.NamespacedName{Name: name}, into, client.UnsafeDisableDeepCopy); err == nil {
		return into, nil
	} else if apierrors.IsNotFound(err) {
		err = nil
	}
	return found, err
}

// WatchDeployments wakes what affected names for each registration whose deployment or revision changes.
func WatchDeployments(c *reconciler.Controller, affected func(ctx context.Context, registration string) []types.NamespacedName) {
	ofDeployment := func(ctx context.Context, deployment string) (keys []types.NamespacedName) {
		for _, registration := range index.Keys(ctx, c.Client, &install.ControllerRegistrationList{}, index.ByDeployment(deployment)) {
			keys = append(keys, affected(ctx, registration.Name)...)
		}
		return keys
	}
	c.Watch(&install.ControllerDeployment{}, func(ctx context.Context, deployment client.Object) []types.NamespacedName {
		return ofDeployment(ctx, deployment.GetName())
	})
	c.Watch(&install.DeploymentRevision{}, func(ctx context.Context, revision client.Object) []types.NamespacedName {
		return ofDeployment(ctx, revision.GetLabels()[install.LabelDeployment])
	})
}
