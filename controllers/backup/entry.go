package backup

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

type entryHandler struct{ handler }

func (h entryHandler) Reconcile(ctx context.Context, entry *install.BackupEntry) reconciler.Outcome {
	return h.pass(entry).reconcile(ctx)
}

func (h entryHandler) Finalize(ctx context.Context, entry *install.BackupEntry) reconciler.Outcome {
	return h.pass(entry).finalize(ctx)
}

func (h entryHandler) pass(entry *install.BackupEntry) *pass {
	named := &extensions.BackupEntry{ObjectMeta: metav1.ObjectMeta{Name: entry.Name}}
	return &pass{
		handler: h.handler, object: entry, lifecycle: entry.Spec.BackupLifecycle, result: &entry.Status.ProviderResult, named: named,
		order: func(ctx context.Context) (delivery.Order, reconciler.Outcome) {
			return h.order(ctx, entry, named.DeepCopy())
		},
	}
}

func (h entryHandler) order(ctx context.Context, entry *install.BackupEntry, object *extensions.BackupEntry) (delivery.Order, reconciler.Outcome) {
	bucket := &install.BackupBucket{}
	switch err := h.Client.Get(ctx, bucketOf(entry), bucket); {
	case apierrors.IsNotFound(err):
		return delivery.Order{}, reconciler.Waiting("BucketNotFound", "spec.bucketRef: there is no BackupBucket %s; create it", bucketOf(entry))
	case err != nil:
		return delivery.Order{}, reconciler.Failed("PlatformError", err)
	case !bucket.DeletionTimestamp.IsZero() && phaseOf(entry) == "":
		return delivery.Order{}, reconciler.Stalled("BucketDeleted", "BackupBucket %s is being deleted, and takes no new entries; delete this one", bucket.Name)
	case !isProvisioned(bucket):
		return delivery.Order{}, reconciler.Waiting("WaitingForBucket", "BackupBucket %s is not provisioned yet; see its status", bucket.Name)
	}
	object.Spec.Request, object.Spec.Storage = specOf(bucket)
	object.Spec.Prefix, object.Spec.BucketProviderStatus = entry.Name+"/", bucket.Status.ProviderStatus
	// What the controller generated for the bucket is apt to allow less than what made it.
	ref := cmp.Or(bucket.Status.GeneratedSecretRef, bucket.Spec.CredentialsRef)
	credentials, outcome := h.Courier.Credentials(ctx, entry.Namespace, ref, "the credentials of BackupBucket "+bucket.Name)
	return delivery.Order{Object: object, Credentials: credentials}, outcome
}
