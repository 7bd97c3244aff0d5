// Package offers reads the inputs of package demand's pure functions from the platform.
package offers

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/lookup"
)

// All returns every registration's offer. From a cache, its objects are the cache's own and must not be changed.
func All(ctx context.Context, platform client.Reader) (demand.Offers, error) {
	registrations := &install.ControllerRegistrationList{}
	if err := platform.List(ctx, registrations, client.UnsafeDisableDeepCopy); err != nil {
		return demand.Offers{}, err
	}
	all := make([]*demand.Offer, len(registrations.Items))
	for i := range registrations.Items {
		registration := &registrations.Items[i]
		deployment, err := lookup.Find[install.ControllerDeployment](ctx, platform, types.NamespacedName{Name: registration.Spec.Deployment.DeploymentRef.Name}, client.UnsafeDisableDeepCopy)
		var revision *install.DeploymentRevision
		if deployment != nil && deployment.Status.RevisionRef != nil {
			revision, err = lookup.Find[install.DeploymentRevision](ctx, platform, types.NamespacedName{Name: deployment.Status.RevisionRef.Name}, client.UnsafeDisableDeepCopy)
		}
		if err != nil {
			return demand.Offers{}, err
		}
		all[i] = demand.NewOffer(registration, deployment, revision)
	}
	return demand.NewOffers(all...), nil
}

// StateOf reads a shoot's state through the cache's indexes. Its objects are the cache's own too.
func StateOf(ctx context.Context, cache client.Reader, key types.NamespacedName) (demand.State, error) {
	return readState(ctx, cache, key, index.ByShoot(key))
}

// LiveStateOf is StateOf for a client without a cache.
func LiveStateOf(ctx context.Context, platform client.Reader, key types.NamespacedName) (demand.State, error) {
	return readState(ctx, platform, key, &client.ListOptions{})
}

// readState takes a selection that covers at least the shoot's objects.
func readState(ctx context.Context, platform client.Reader, key types.NamespacedName, selection client.ListOption) (demand.State, error) {
	installations, buckets, entries := &install.ControllerInstallationList{}, &install.BackupBucketList{}, &install.BackupEntryList{}
	shoot, err := lookup.Find[fleet.Shoot](ctx, platform, key, client.UnsafeDisableDeepCopy)
	for _, list := range []client.ObjectList{installations, buckets, entries} {
		err = errors.Join(err, platform.List(ctx, list, selection, client.InNamespace(key.Namespace), client.UnsafeDisableDeepCopy))
	}
	state := demand.State{
		Shoot:         shoot,
		Now:           time.Now(),
		Installations: slices.DeleteFunc(installations.Items, func(i install.ControllerInstallation) bool { return i.Spec.ShootRef.Name != key.Name }),
		Buckets:       slices.DeleteFunc(buckets.Items, func(b install.BackupBucket) bool { return b.Spec.ShootRef.Name != key.Name }),
		Entries:       slices.DeleteFunc(entries.Items, func(e install.BackupEntry) bool { return e.Spec.ShootRef.Name != key.Name }),
	}
	for i := 0; i < len(state.Entries) && err == nil; i++ {
		name := state.Entries[i].Spec.BucketRef.Name
		if slices.ContainsFunc(state.Buckets, func(bucket install.BackupBucket) bool { return bucket.Name == name }) {
			continue
		}
		var bucket *install.BackupBucket
		if bucket, err = lookup.Find[install.BackupBucket](ctx, platform, types.NamespacedName{Namespace: key.Namespace, Name: name}, client.UnsafeDisableDeepCopy); bucket != nil {
			state.Buckets = append(state.Buckets, *bucket)
		}
	}
	return state, err
}
