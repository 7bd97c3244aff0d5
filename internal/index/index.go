// Package index declares the platform cache's indexes, through which a change
// wakes the objects that it affects and no others.
package index

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const (
	shootField       = "shoot"
	clusterIDField   = "clusterID"
	sourceField      = "source"
	revisionField    = "revision"
	deploymentField  = "deployment"
	resourceField    = "resource"
	pairField        = "pair"
	bucketField      = "bucket"
	dependencyField  = "dependency"
	classField       = "class"
	waitingField     = "waiting"
	shootClaimField  = "shootClaim"
	accessClaimField = "accessClaim"
)

// ByShoot selects the AccessRequests, ControllerInstallations, BackupBuckets, BackupEntries or ShootBindings of a shoot.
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

// ByRevision selects the ControllerInstallations, Rollouts or ControllerDeployments that run a revision, or may go back to it, and the Shoots that are pinned to it.
func ByRevision(name string) client.ListOption { return client.MatchingFields{revisionField: name} }

// ByDeployment selects the ControllerRegistrations or DeploymentRevisions of a deployment.
func ByDeployment(name string) client.ListOption { return client.MatchingFields{deploymentField: name} }

// ByResource selects the Shoots, BackupBuckets, ControllerDeployments or DeploymentRevisions that read a Secret or ConfigMap.
func ByResource(kind string, resource client.Object) client.ListOption {
	return client.MatchingFields{resourceField: resourceKey(kind, resource.GetNamespace(), resource.GetName())}
}

// ByPair selects the Shoots or BackupBuckets that demand a pair, or the ControllerInstallations that serve it.
func ByPair(pair install.Pair) client.ListOption {
	return client.MatchingFields{pairField: pair.String()}
}

// ByBucket selects the BackupEntries of a bucket.
func ByBucket(bucket types.NamespacedName) client.ListOption {
	return client.MatchingFields{bucketField: bucket.String()}
}

// ByDependency selects the ControllerRegistrations that depend on one.
func ByDependency(name string) client.ListOption { return client.MatchingFields{dependencyField: name} }

func resourceKey(kind, namespace, name string) string { return kind + "/" + namespace + "/" + name }

// ShootOf returns the key of the Shoot that a namespaced object refers to.
func ShootOf(object client.Object, ref common.Reference) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: ref.Name}
}

// Setup adds all indexes to a cache.
func Setup(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		setupTenancy(ctx, indexer),
		add(ctx, indexer, &fleet.Shoot{}, clusterIDField, func(shoot *fleet.Shoot) []string {
			return []string{shoot.AcceptedClusterID()}
		}),
		add(ctx, indexer, &fleet.Shoot{}, resourceField, func(shoot *fleet.Shoot) []string {
			var refs []*common.Reference
			if direct := shoot.Spec.Connection.Kubeconfig; direct != nil {
				refs = append(refs, &direct.SecretRef.Reference)
			}
			for _, extension := range shoot.Spec.Extensions {
				refs = append(refs, extension.CredentialsRef)
			}
			return secretKeys(shoot.Namespace, refs...)
		}),
		add(ctx, indexer, &fleet.Shoot{}, pairField, func(shoot *fleet.Shoot) []string {
			return each(demand.PairsOf(shoot), install.Pair.String)
		}),
		add(ctx, indexer, &install.BackupBucket{}, shootField, func(bucket *install.BackupBucket) []string {
			return []string{ShootOf(bucket, bucket.Spec.ShootRef).String()}
		}),
		add(ctx, indexer, &install.BackupBucket{}, pairField, func(bucket *install.BackupBucket) []string {
			return []string{install.Pair{Kind: extensions.KindBackupBucket, Type: bucket.Spec.Provider.Type}.String()}
		}),
		add(ctx, indexer, &install.BackupBucket{}, resourceField, func(bucket *install.BackupBucket) []string {
			return secretKeys(bucket.Namespace, bucket.Spec.CredentialsRef)
		}),
		add(ctx, indexer, &install.BackupEntry{}, shootField, func(entry *install.BackupEntry) []string {
			return []string{ShootOf(entry, entry.Spec.ShootRef).String()}
		}),
		add(ctx, indexer, &install.BackupEntry{}, bucketField, func(entry *install.BackupEntry) []string {
			return []string{types.NamespacedName{Namespace: entry.Namespace, Name: entry.Spec.BucketRef.Name}.String()}
		}),
		add(ctx, indexer, &install.ControllerInstallation{}, pairField, func(installation *install.ControllerInstallation) []string {
			return each(installation.Spec.Serves, install.Duty.String)
		}),
		add(ctx, indexer, &install.ControllerRegistration{}, dependencyField, func(registration *install.ControllerRegistration) []string {
			return each(registration.Spec.DependsOn, func(ref common.Reference) string { return ref.Name })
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
			revisions := namesOf(installation.Spec.RevisionRef)
			if move := installation.Spec.Move; move != nil && move.Previous != "" {
				revisions = append(revisions, move.Previous)
			}
			return revisions
		}),
		add(ctx, indexer, &fleet.Shoot{}, revisionField, func(shoot *fleet.Shoot) []string { return incident.PinnedRevisions(shoot) }),
		add(ctx, indexer, &install.Rollout{}, revisionField, func(record *install.Rollout) []string { return rollout.Revisions(&record.Spec) }),
		add(ctx, indexer, &install.ControllerRegistration{}, deploymentField, func(registration *install.ControllerRegistration) []string {
			return []string{registration.Spec.Deployment.DeploymentRef.Name}
		}),
		add(ctx, indexer, &install.ControllerDeployment{}, revisionField, func(deployment *install.ControllerDeployment) []string {
			return namesOf(deployment.Status.RevisionRef)
		}),
		add(ctx, indexer, &install.ControllerDeployment{}, resourceField, func(deployment *install.ControllerDeployment) []string {
			return secretKeys(common.HubNamespace, deployment.Spec.Helm.Chart.SecretRef, deployment.Spec.Helm.Chart.CASecretRef)
		}),
		add(ctx, indexer, &install.DeploymentRevision{}, deploymentField, func(revision *install.DeploymentRevision) []string {
			return []string{revision.Labels[install.LabelDeployment]}
		}),
		add(ctx, indexer, &install.DeploymentRevision{}, resourceField, func(revision *install.DeploymentRevision) []string {
			return each(revision.Spec.Resources, func(resource install.NamedResource) string {
				return resourceKey(resource.ResourceRef.Kind, common.HubNamespace, resource.ResourceRef.Name)
			})
		}),
	)
}

func add[T client.Object](ctx context.Context, indexer client.FieldIndexer, kind T, field string, extract func(T) []string) error {
	return indexer.IndexField(ctx, kind, field, func(object client.Object) []string {
		typed, _ := object.(T)
		return extract(typed)
	})
}

func each[T any](items []T, key func(T) string) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	return keys
}

func secretKeys(namespace string, refs ...*common.Reference) []string {
	return each(namesOf(refs...), func(name string) string { return resourceKey(install.KindSecret, namespace, name) })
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
