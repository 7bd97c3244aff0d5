//go:build e2e

package e2e

import (
	"errors"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func (s deliveryScene) recoverySteps(t *testing.T) {
	const kind, name = extensions.KindBackupBucket, "sturdy"
	cluster, object := s.Shoots[0], harness.Named[extensions.BackupBucket]("", name)
	s.setToken(t, "keys", "token-a")
	bucket := s.bucket(t, name, "shoot-1", extensions.DataDelete, func(spec *install.BackupBucketSpec) { spec.ProviderConfig = providerJSON(`{"z":1.5,"a":"<&>"}`) })
	s.AwaitReady(t, bucket)

	harness.Step(t, "the old credentials stay until the controller has seen the new", func(t *testing.T) {
		s.first.Pause()
		s.setToken(t, "keys", "token-b")
		s.AwaitNotReady(t, bucket, "WaitingForController")
		awaitCredentialCopies(t, cluster, kind, name, "token-a", "token-b")
	})
	copies := credentialCopies(t, cluster, kind, name)
	s.first.Resume()
	awaitCredentialCopies(t, cluster, kind, name, "token-b")

	// Each row rotates to the other token, and does by hand the steps that a hub had done when it died.
	for _, row := range []struct {
		died, token   string
		copied, named bool
	}{
		{"before the copy", "token-a", false, false},
		{"after the copy", "token-b", true, false},
		{"after the object named the copy", "token-a", true, true},
	} {
		harness.Step(t, "a rotation finishes if the hub died "+row.died, func(t *testing.T) {
			s.Hub.Kill()
			s.setToken(t, "keys", row.token)
			secret := copies[row.token].DeepCopy()
			secret.ResourceVersion, secret.UID, secret.OwnerReferences = "", "", nil
			if row.copied {
				harness.Check(t, cluster.Create(t.Context(), secret))
			}
			if row.named {
				cluster.Edit(t, object, func() { object.Spec.SecretRef.Name = secret.Name })
			}
			s.Hub.Start(t)
			awaitTokenSeen(t, s.first, kind, name, row.token)
			awaitCredentialCopies(t, cluster, kind, name, row.token)
			s.AwaitReady(t, bucket)
		})
	}

	harness.Step(t, "a deletion in the shoot destroys nothing, and is put back", func(t *testing.T) {
		harness.Check(t, cluster.Delete(t.Context(), credentialCopies(t, cluster, kind, name)["token-a"]))
		awaitCredentialCopies(t, cluster, kind, name, "token-a")
		harness.Check(t, errors.Join(cluster.Refresh(t, object), cluster.Delete(t.Context(), object)))
		awaitMadeAgain(t, cluster, object)
		checkFinalized(t, s.first, kind, name, extensions.DataRetain)
	})
	harness.Step(t, "a deleted CRD is put back, with or without objects", func(t *testing.T) {
		for _, resource := range []string{"backupentries", "backupbuckets"} {
			crd := harness.Named[apiextensionsv1.CustomResourceDefinition]("", resource+".extensions.trellis.dev")
			harness.Check(t, errors.Join(cluster.Refresh(t, crd), cluster.Delete(t.Context(), crd)))
			old := crd.UID
			harness.Eventually(t, func() error {
				return errors.Join(cluster.Refresh(t, crd), sameAs(resource+" is new", crd.UID != old, true))
			})
		}
		awaitMadeAgain(t, cluster, object)
		checkFinalized(t, s.first, kind, name, extensions.DataRetain, extensions.DataRetain)
	})
	harness.Step(t, "a restart writes nothing to the shoot", func(t *testing.T) { s.quietRestart(t, bucket) })
	harness.Step(t, "Delete makes a lost object again, to have its data destroyed", func(t *testing.T) {
		s.Hub.Kill()
		harness.Check(t, cluster.Delete(t.Context(), object))
		cluster.AwaitGone(t, object)
		harness.Check(t, s.Platform.Delete(t.Context(), bucket))
		s.Hub.Start(t)
		s.Platform.AwaitGone(t, bucket)
		checkFinalized(t, s.first, kind, name, extensions.DataRetain, extensions.DataRetain, extensions.DataRetain, extensions.DataDelete)
	})
}

func (s deliveryScene) quietRestart(t *testing.T, bucket *install.BackupBucket) {
	entry, shoot := s.entry(t, "quiet", "shoot-1", bucket.Name, extensions.DataRetain), harness.Named[fleet.Shoot](s.namespace, "shoot-1")
	s.setExtensions(t, shoot.Name, fleet.Extension{Type: "store", ProviderConfig: providerJSON(`{"b":[],"a":{}}`), CredentialsRef: &common.Reference{Name: "api"}})
	s.awaitExtension(t, shoot.Name, "Done")
	s.AwaitReady(t, bucket)
	s.AwaitReady(t, entry)
	for _, installation := range installationsOfShoot(t, s.Fleet, shoot) {
		s.AwaitReady(t, &installation)
	}
	s.Hub.Stop(t)
	before := len(s.Shoots[0].HubWrites(t))
	// The new answer reaches the platform only through a whole pass over each object.
	s.first.Answer(harness.Answer{Failure: "news"})
	s.Hub.Start(t)
	s.AwaitNotReady(t, bucket, "Refused")
	s.AwaitNotReady(t, entry, "Refused")
	s.awaitExtension(t, shoot.Name, "Refused")
	if writes := s.Shoots[0].HubWrites(t)[before:]; len(writes) > 0 {
		t.Errorf("the hub wrote %+v", writes)
	}
	s.first.Answer(harness.Answer{})
	s.discard(t, entry)
}
