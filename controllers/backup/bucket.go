package backup

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

type bucketHandler struct{ handler }

func (h bucketHandler) pass(bucket *install.BackupBucket) *pass {
	named := &extensions.BackupBucket{ObjectMeta: metav1.ObjectMeta{Name: bucket.Name}}
	return &pass{
		handler: h.handler, object: bucket, lifecycle: bucket.Spec.BackupLifecycle, result: &bucket.Status.ProviderResult, named: named,
		order: func(ctx context.Context) (delivery.Order, reconciler.Outcome) {
			object := named.DeepCopy()
			object.Spec.Request, object.Spec.Storage = specOf(bucket)
			credentials, outcome := h.Courier.Credentials(ctx, bucket.Namespace, bucket.Spec.CredentialsRef, "spec.credentialsRef")
			return delivery.Order{Object: object, Credentials: credentials}, outcome
		},
	}
}

// specOf returns what a bucket's object and those of its entries share.
func specOf(bucket *install.BackupBucket) (extensions.Request, extensions.Storage) {
	return extensions.Request{Type: bucket.Spec.Provider.Type, ProviderConfig: bucket.Spec.ProviderConfig},
		extensions.Storage{BucketName: cmp.Or(bucket.Spec.BucketName, bucket.Name), Region: bucket.Spec.Provider.Region, DeletionPolicy: extensions.DataRetain}
}

func (h bucketHandler) Reconcile(ctx context.Context, bucket *install.BackupBucket) reconciler.Outcome {
	return h.pass(bucket).reconcile(ctx)
}

func (h bucketHandler) Finalize(ctx context.Context, bucket *install.BackupBucket) reconciler.Outcome {
	// A cache could miss an entry that was just made.
	entries := &install.BackupEntryList{}
	if err := h.Live.List(ctx, entries, client.InNamespace(bucket.Namespace)); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	own := slices.DeleteFunc(entries.Items, func(entry install.BackupEntry) bool {
		// An entry that came after the point of no return can never have had data.
		return entry.Spec.BucketRef.Name != bucket.Name || phaseOf(bucket) == install.PhaseDeleting
	})
	if len(own) == 0 {
		return h.pass(bucket).finalize(ctx)
	}
	// The entries still need the bucket, and its credentials kept fresh.
	kept := h.pass(bucket).reconcile(ctx)
	return reconciler.Waiting("HasEntries", "the bucket stays until its BackupEntries are gone; there are %d, such as %s", len(own), own[0].Name).AndRetry(kept)
}
