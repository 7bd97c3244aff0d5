//go:build e2e

package e2e

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func (s deliveryScene) backupSteps(t *testing.T) {
	const bucketKind, entryKind = extensions.KindBackupBucket, extensions.KindBackupEntry
	var bucket *install.BackupBucket
	var near, far *install.BackupEntry

	harness.Step(t, "entries wait for their bucket, also across shoots", func(t *testing.T) {
		near, far = s.entry(t, "near", "shoot-1", "main", extensions.DataDelete), s.entry(t, "far", "shoot-2", "main", extensions.DataRetain)
		s.AwaitNotReady(t, near, "BucketNotFound")
		s.first.Answer(harness.Answer{Failure: "keys-token-1 is over its quota", Stalled: true})
		bucket = s.bucket(t, "main", "shoot-1", extensions.DataDelete, func(spec *install.BackupBucketSpec) {
			spec.BucketName, spec.Provider.Region, spec.ProviderConfig = "at-provider", "north", providerJSON(`{"class":"cold"}`)
		})
		harness.Check(t, sameAs("message", s.Await(t, bucket, common.ConditionStalled, metav1.ConditionTrue, "Refused").Message, "*** is over its quota"))
		for i, entry := range []*install.BackupEntry{near, far} {
			s.AwaitNotReady(t, entry, "WaitingForBucket")
			checkNotInShoot(t, s.Shoots[i], harness.Named[extensions.BackupEntry]("", entry.Name))
		}

		s.first.Answer(harness.Answer{ProviderStatus: `{"id":7}`})
		s.AwaitReady(t, near)
		s.AwaitReady(t, far)
		object := harness.Named[extensions.BackupEntry]("", "far")
		harness.Check(t, errors.Join(s.Shoots[1].Refresh(t, object), sameAs("prefix", object.Spec.Prefix, "far/"),
			sameAs("storage", object.Spec.Storage, extensions.Storage{BucketName: "at-provider", Region: "north", DeletionPolicy: extensions.DataRetain}),
			sameAs("providerConfig", providerText(object.Spec.ProviderConfig), `{"class":"cold"}`),
			sameAs("bucketProviderStatus", providerText(object.Spec.BucketProviderStatus), `{"id":7}`)))
		awaitTokenSeen(t, s.second, entryKind, "far", "keys-token-1")
	})
	harness.Step(t, "entries follow the bucket's credentials, and prefer its generated Secret", func(t *testing.T) {
		s.setToken(t, "keys", "keys-token-2")
		awaitTokenSeen(t, s.first, bucketKind, "main", "keys-token-2")
		awaitTokenSeen(t, s.second, entryKind, "far", "keys-token-2")
		for _, token := range []string{"narrow-1", "narrow-2"} {
			s.first.Answer(harness.Answer{Generated: map[string]string{"token": token}})
			awaitTokenSeen(t, s.second, entryKind, "far", token)
			awaitCredentialCopies(t, s.Shoots[1], entryKind, "far", token)
		}
	})
	harness.Step(t, "a bucket with entries cannot go, and takes no new ones", func(t *testing.T) {
		harness.Check(t, s.Platform.Delete(t.Context(), bucket))
		s.AwaitNotReady(t, bucket, "HasEntries")
		late := s.entry(t, "late", "shoot-1", "main", extensions.DataDelete)
		s.AwaitNotReady(t, late, "BucketDeleted")
		s.discard(t, late)
		s.setToken(t, "keys", "keys-token-3")
		awaitTokenSeen(t, s.first, bucketKind, "main", "keys-token-3")
		checkFinalized(t, s.first, bucketKind, "main")
		checkFinalized(t, s.first, entryKind, "late")
	})
	harness.Step(t, "Retain keeps the data", func(t *testing.T) {
		s.discard(t, far)
		checkFinalized(t, s.second, entryKind, "far", extensions.DataRetain)
		awaitCredentialCopies(t, s.Shoots[1], entryKind, "far")
		s.awaitNoInstallations(t, "shoot-2")
	})
	harness.Step(t, "Delete waits for a grace period, which can be shortened", func(t *testing.T) {
		s.Platform.Edit(t, near, func() { near.Spec.DeletionGracePeriod = &metav1.Duration{Duration: time.Hour} })
		harness.Check(t, s.Platform.Delete(t.Context(), near))
		s.AwaitNotReady(t, near, "GracePeriod")
		s.first.Answer(harness.Answer{Generated: map[string]string{"token": "narrow-3"}})
		awaitTokenSeen(t, s.first, entryKind, "near", "narrow-3")
		object := harness.Named[extensions.BackupEntry]("", "near")
		harness.Check(t, errors.Join(s.Shoots[0].Refresh(t, object), sameAs("policy", object.Spec.DeletionPolicy, extensions.DataRetain)))
		checkFinalized(t, s.first, entryKind, "near")

		harness.Check(t, s.Platform.Refresh(t, bucket))
		generated := harness.Named[corev1.Secret](s.namespace, bucket.Status.GeneratedSecretRef.Name)
		// It ends a moment from now, so that no event brings the deletion about.
		s.Platform.Edit(t, near, func() {
			near.Spec.DeletionGracePeriod.Duration = time.Since(near.DeletionTimestamp.Time).Round(time.Second) + 2*time.Second
		})
		s.Platform.AwaitGone(t, near)
		s.Platform.AwaitGone(t, bucket)
		checkFinalized(t, s.first, entryKind, "near", extensions.DataDelete)
		checkFinalized(t, s.first, bucketKind, "main", extensions.DataDelete)
		checkNotInShoot(t, s.Platform, generated)
		awaitCredentialCopies(t, s.Shoots[0], bucketKind, "main")
	})
	harness.Step(t, "a destruction that fails says why, and can be turned into Retain", func(t *testing.T) {
		bucket := s.bucket(t, "stuck", "shoot-1", extensions.DataDelete)
		s.AwaitReady(t, bucket)
		s.first.Hold()
		harness.Check(t, s.Platform.Delete(t.Context(), bucket))
		s.AwaitNotReady(t, bucket, "Deleting")
		s.first.Answer(harness.Answer{Failure: "it is locked"})
		harness.Contains(t, s.AwaitNotReady(t, bucket, "Refused").Message, "it is locked", "Retain")
		s.Platform.Edit(t, bucket, func() { bucket.Spec.DeletionPolicy = extensions.DataRetain })
		s.AwaitNotReady(t, bucket, "Refused")
		s.first.Release()
		s.Platform.AwaitGone(t, bucket)
		checkFinalized(t, s.first, bucketKind, "stuck", extensions.DataRetain)
		s.awaitToken(t, bucket.Status.GeneratedSecretRef, "narrow-3")
		s.first.Answer(harness.Answer{})
	})
	harness.Step(t, "a bucket that no controller ever took up can be deleted", func(t *testing.T) {
		s.first.Pause()
		defer s.first.Resume()
		bucket, object := s.bucket(t, "ignored", "shoot-1", extensions.DataDelete), harness.Named[extensions.BackupBucket]("", "ignored")
		s.AwaitNotReady(t, bucket, "WaitingForController")
		harness.Check(t, s.Shoots[0].Refresh(t, object))
		s.discard(t, bucket)
		checkNotInShoot(t, s.Shoots[0], object)
	})
}
