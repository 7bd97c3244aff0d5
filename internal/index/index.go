// Package index declares the platform cache's indexes, through which a change
// wakes the objects that it affects and no others.
package index

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const (
	shootField      = "shoot"
	clusterIDField  = "clusterID"
	sourceField     = "source"
	revisionField   = "revision"
	deploymentField = "deployment"
	resourceField   = "resource"
)

// ByShoot selects the AccessRequests or ControllerInstallations of a shoot.
func ByShoot(shoot types.NamespacedName) client.ListOption {
	return client.MatchingFields{shootField: shoot.String()}
}

// ByClusterID selects the Shoots that have accepted a cluster.
func ByClusterID(clusterID string) client.ListOption {
	return client.MatchingFields{clusterIDField: clusterID}
}

// ByRegistration selects the ControllerInstallations whose source is a registration.
func ByRegistration(name string) client.ListOption {
	return client.MatchingFields{sourceField: install.KindControllerRegistration + "/" + name}
}

// ByRevision selects the ControllerInstallations or ControllerDeployments that name a revision.
func ByRevision(name string) client.ListOption { return client.MatchingFields{revisionField: name} }

// ByDeployment selects the ControllerRegistrations or DeploymentRevisions of a deployment.
func ByDeployment(name string) client.ListOption { return client.MatchingFields{deploymentField: name} }

// ByResource selects the Shoots, ControllerDeployments or DeploymentRevisions that read a Secret or ConfigMap.
func ByResource(kind string, resource client.Object) client.ListOption {
	return client.MatchingFields{resourceField: resourceKey(kind, resource.GetNamespace(), resource.GetName())}
}

func resourceKey(kind, namespace, name string) string { return kind + "/" + namespace + "/" + name }

// ShootOf returns the key of the Shoot that a namespaced object refers to.
func ShootOf(object client.Object, ref common.Reference) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: ref.Name}
}

// Setup adds all indexes to a cache.
func Setup(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		add(ctx, indexer, &fleet.Shoot{}, clusterIDField, func(shoot *fleet.Shoot) []string {
			return []string{shoot.AcceptedClusterID()}
		}),
		add(ctx, indexer, &fleet.Shoot{}, resourceField, func(shoot *fleet.Shoot) []string {
			if direct := shoot.Spec.Connection.Kubeconfig; direct != nil {
				return []string{resourceKey(install.KindSecret, shoot.Namespace, direct.SecretRef.Name)}
			}
			return nil
		}),
		add(ctx, indexer, &fleet.AccessRequest{}, shootField, func(request *fleet.AccessRequest) []string {
			return []string{ShootOf(request, request.Spec.ShootRef).String()}
		}),
		add(ctx, indexer, &install.ControllerInstallation{}, shootField, func(installation *install.ControllerInstallation) []string {
			return []string{ShootOf(installation, installation.Spec.ShootRef).String()}
		}),
		add(ctx, indexer, &install.ControllerInstallation{}, sourceField, func(installation *install.ControllerInstallation) []string {
			return []string{installation.Spec.Source.Kind + "/" + installation.Spec.Source.Name}
		}),
		add(ctx, indexer, &install.ControllerInstallation{}, revisionField, func(installation *install.ControllerInstallation) []string {
			return namesOf(installation.Spec.RevisionRef)
		}),
		add(ctx, indexer, &install.ControllerRegistration{}, deploymentField, func(registration *install.ControllerRegistration) []string {
			return []string{registration.Spec.Deployment.DeploymentRef.Name}
		}),
		add(ctx, indexer, &install.ControllerDeployment{}, revisionField, func(deployment *install.ControllerDeployment) []string {
			return namesOf(deployment.Status.RevisionRef)
		}),
		add(ctx, indexer, &install.ControllerDeployment{}, resourceField, func(deployment *install.ControllerDeployment) []string {
			var keys []string
			for _, name := range namesOf(deployment.Spec.Helm.Chart.SecretRef, deployment.Spec.Helm.Chart.CASecretRef) {
				keys = append(keys, resourceKey(install.KindSecret, common.HubNamespace, name))
			}
			return keys
		}),
		add(ctx, indexer, &install.DeploymentRevision{}, deploymentField, func(revision *install.DeploymentRevision) []string {
			return []string{revision.Labels[install.LabelDeployment]}
		}),
		add(ctx, indexer, &install.DeploymentRevision{}, resourceField, func(revision *install.DeploymentRevision) []string {
			var keys []string
			for _, resource := range revision.Spec.Resources {
				keys = append(keys, resourceKey(resource.ResourceRef.Kind, common.HubNamespace, resource.ResourceRef.Name))
			}
			return keys
		}),
	)
}

func add[T client.Object](ctx context.Context, indexer client.FieldIndexer, kind T, field string, extract func(T) []string) error {
	return indexer.IndexField(ctx, kind, field, func(object client.Object) []string {
		typed, _ := object.(T)
		return extract(typed)
	})
}

func namesOf(refs ...*common.Reference) []string {
	var names []string
	for _, ref := range refs {
		if ref != nil {
			names = append(names, ref.Name)
		}
	}
	return names
}

// Keys lists from the cache, for waking. The periodic requeue makes up for a failure.
func Keys(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) []types.NamespacedName {
	var keys []types.NamespacedName
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			object, err := meta.Accessor(item)
			if err == nil {
				keys = append(keys, types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()})
			}
			return err
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not list the objects to wake")
	}
	return keys
}
