// Package backup writes BackupBuckets and BackupEntries into their shoots, and brings the results back.
package backup

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	Registry                    *registry.Registry
	Courier                     *delivery.Courier
	BucketWorkers, EntryWorkers int
}

type handler struct {
	Options
	*reconciler.Controller
}

// Setup adds the controllers of both kinds to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	buckets := bucketHandler{handler{options, reconciler.New(manager, "backupbucket")}}
	reconciler.For(buckets.Controller, &install.BackupBucket{}, buckets, pershoot.Gate(buckets.Controller, options.Registry,
		func(bucket *install.BackupBucket) types.NamespacedName {
			return index.ShootOf(bucket, bucket.Spec.ShootRef)
		}))
	buckets.follow(extensions.KindBackupBucket, func() client.ObjectList { return &install.BackupBucketList{} })
	buckets.Watch(referenced.Metadata(install.KindSecret), buckets.bucketsOfSecret)
	buckets.Watch(&install.BackupEntry{}, func(_ context.Context, object client.Object) []types.NamespacedName {
		entry, _ := object.(*install.BackupEntry)
		return []types.NamespacedName{bucketOf(entry)}
	}, reconciler.Deleted)

	entries := entryHandler{handler{options, reconciler.New(manager, "backupentry")}}
	reconciler.For(entries.Controller, &install.BackupEntry{}, entries, pershoot.Gate(entries.Controller, options.Registry,
		func(entry *install.BackupEntry) types.NamespacedName {
			return index.ShootOf(entry, entry.Spec.ShootRef)
		}))
	entries.follow(extensions.KindBackupEntry, func() client.ObjectList { return &install.BackupEntryList{} })
	entries.Watch(&install.BackupBucket{}, func(ctx context.Context, bucket client.Object) []types.NamespacedName {
		return entries.entriesOf(ctx, client.ObjectKeyFromObject(bucket))
	})
	entries.Watch(referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		return entries.entriesOf(ctx, append(entries.bucketsOfSecret(ctx, secret), delivery.HolderOf(extensions.KindBackupBucket, secret)...)...)
	})

	return errors.Join(buckets.Register(options.BucketWorkers), entries.Register(options.EntryWorkers))
}

// follow sets up the watches that both kinds have.
func (h handler) follow(kind string, newList func() client.ObjectList) {
	ofShoot := func(ctx context.Context, shoot types.NamespacedName) []types.NamespacedName {
		return index.Keys(ctx, h.Client, newList(), index.ByShoot(shoot))
	}
	pershoot.FollowShoots(h.Controller, h.Registry, newList)
	pershoot.FollowAccess(h.Controller, func(account string) bool { return account == delivery.Account }, ofShoot)
	h.Watch(&install.ControllerInstallation{}, func(ctx context.Context, object client.Object) []types.NamespacedName {
		if installation, _ := object.(*install.ControllerInstallation); demand.ServesObjects(installation) {
			return ofShoot(ctx, index.ShootOf(installation, installation.Spec.ShootRef))
		}
		return nil
	}, reconciler.IntentChanged)
	h.Watch(referenced.Metadata(install.KindSecret), func(_ context.Context, secret client.Object) []types.NamespacedName {
		return delivery.HolderOf(kind, secret)
	})
	h.Courier.OnChange(func(change delivery.Change) {
		if change.Kind == kind {
			h.Wake(types.NamespacedName{Namespace: change.Shoot.Namespace, Name: change.Name})
		}
	})
}

func (h handler) bucketsOfSecret(ctx context.Context, secret client.Object) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &install.BackupBucketList{}, index.ByResource(install.KindSecret, secret))
}

func (h handler) entriesOf(ctx context.Context, buckets ...types.NamespacedName) (entries []types.NamespacedName) {
	for _, bucket := range buckets {
		entries = append(entries, index.Keys(ctx, h.Client, &install.BackupEntryList{}, index.ByBucket(bucket))...)
	}
	return entries
}

func bucketOf(entry *install.BackupEntry) types.NamespacedName {
	return types.NamespacedName{Namespace: entry.Namespace, Name: entry.Spec.BucketRef.Name}
}

// GivenUp lets the deletion pass a pause once the Shoot is abandoned or gone.
func (h bucketHandler) GivenUp(ctx context.Context, bucket *install.BackupBucket) bool {
	return pershoot.IsGivenUp(ctx, h.Client, h.Registry, index.ShootOf(bucket, bucket.Spec.ShootRef))
}

// GivenUp lets the deletion pass a pause once the Shoot is abandoned or gone.
func (h entryHandler) GivenUp(ctx context.Context, entry *install.BackupEntry) bool {
	return pershoot.IsGivenUp(ctx, h.Client, h.Registry, index.ShootOf(entry, entry.Spec.ShootRef))
}
