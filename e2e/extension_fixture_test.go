//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// depot is a fleet, and the platform namespace in which a test keeps its credentials and backups.
type depot struct {
	*harness.Fleet
	namespace string
}

// storeChart leaves a chart with the hub, in a registration and a deployment that select no shoot.
func (d depot) storeChart(t *testing.T, name, path string) {
	t.Helper()
	d.MustTrellis(t, "install", name, path, "-l", "name=nobody")
}

// serve registers a chart on demand, for all three kinds of one type.
func (d depot) serve(t *testing.T, objectType string, autoEnable bool) {
	t.Helper()
	d.storeChart(t, objectType, exampleChartPath)
	registration := harness.Named[install.ControllerRegistration]("", objectType)
	d.Platform.Edit(t, registration, func() {
		registration.Spec.Deployment.Policy, registration.Spec.Deployment.ShootSelector = install.PolicyOnDemand, nil
		registration.Spec.Resources = []install.ServedResource{
			{Pair: install.Pair{Kind: extensions.KindExtension, Type: objectType}, AutoEnable: autoEnable},
			{Pair: install.Pair{Kind: extensions.KindBackupBucket, Type: objectType}},
			{Pair: install.Pair{Kind: extensions.KindBackupEntry, Type: objectType}},
		}
	})
}

func (d depot) setSecret(t *testing.T, name string, data map[string]string) {
	t.Helper()
	secret := harness.Named[corev1.Secret](d.namespace, name)
	secret.StringData = data
	err := d.Platform.Create(t.Context(), secret.DeepCopy())
	if apierrors.IsAlreadyExists(err) {
		err = d.Platform.Update(t.Context(), secret)
	}
	harness.Check(t, err)
}

func (d depot) setToken(t *testing.T, name, token string) {
	t.Helper()
	d.setSecret(t, name, map[string]string{"token": token})
}

// awaitToken waits until a Secret on the platform holds a token.
func (d depot) awaitToken(t *testing.T, ref *common.Reference, token string) {
	t.Helper()
	if ref == nil {
		t.Fatal("the status names no generated Secret")
	}
	secret := harness.Named[corev1.Secret](d.namespace, ref.Name)
	harness.Eventually(t, func() error {
		return errors.Join(d.Platform.Refresh(t, secret), sameAs("the generated token", string(secret.Data["token"]), token))
	})
}

// bucket creates a bucket of the type store, with the credentials keys.
func (d depot) bucket(t *testing.T, name, shoot string, policy extensions.DataPolicy, changes ...func(*install.BackupBucketSpec)) *install.BackupBucket {
	t.Helper()
	bucket := harness.Named[install.BackupBucket](d.namespace, name)
	bucket.Spec.ShootRef.Name, bucket.Spec.DeletionPolicy = shoot, policy
	bucket.Spec.Provider.Type, bucket.Spec.CredentialsRef = "store", &common.Reference{Name: "keys"}
	for _, change := range changes {
		change(&bucket.Spec)
	}
	harness.Check(t, d.Platform.Create(t.Context(), bucket))
	return bucket
}

func (d depot) entry(t *testing.T, name, shoot, bucket string, policy extensions.DataPolicy) *install.BackupEntry {
	t.Helper()
	entry := harness.Named[install.BackupEntry](d.namespace, name)
	entry.Spec.ShootRef.Name, entry.Spec.BucketRef.Name, entry.Spec.DeletionPolicy = shoot, bucket, policy
	harness.Check(t, d.Platform.Create(t.Context(), entry))
	return entry
}

// discard deletes objects on the platform, and waits until they are gone.
func (d depot) discard(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		harness.Check(t, d.Platform.Delete(t.Context(), object))
	}
	for _, object := range objects {
		d.Platform.AwaitGone(t, object)
	}
}

func (d depot) awaitNoInstallations(t *testing.T, shoot string) {
	t.Helper()
	harness.Eventually(t, func() error {
		return sameAs("installations", len(installationsOfShoot(t, d.Fleet, harness.Named[fleet.Shoot](d.namespace, shoot))), 0)
	})
}

func sameAs[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

func providerJSON(text string) *apiextensionsv1.JSON { return &apiextensionsv1.JSON{Raw: []byte(text)} }

func providerText(value *apiextensionsv1.JSON) string {
	if value == nil {
		return ""
	}
	return string(value.Raw)
}

func awaitTokenSeen(t *testing.T, controller *harness.Responder, kind, name, token string) {
	t.Helper()
	harness.Eventually(t, func() error {
		return sameAs("the token of "+name, controller.Saw(kind, name).Credentials["token"], token)
	})
}

// checkFinalized compares the policies of all of an object's deletions in the shoot.
func checkFinalized(t *testing.T, controller *harness.Responder, kind, name string, want ...extensions.DataPolicy) {
	t.Helper()
	if got := controller.Saw(kind, name).Finalized; !slices.Equal(got, want) {
		t.Fatalf("%s %s was finalized with %q, want %q", kind, name, got, want)
	}
}

func checkNotInShoot(t *testing.T, cluster *harness.Cluster, object client.Object) {
	t.Helper()
	if err := cluster.Refresh(t, object); !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		t.Fatalf("%T %s should not be in %s: %v", object, object.GetName(), cluster.Name, err)
	}
}

// credentialCopies returns the shoot's copies for one object, by their tokens.
func credentialCopies(t *testing.T, cluster *harness.Cluster, kind, name string) map[string]*corev1.Secret {
	t.Helper()
	secrets := &corev1.SecretList{}
	harness.Check(t, cluster.List(t.Context(), secrets, client.InNamespace(extensions.Namespace)))
	copies := map[string]*corev1.Secret{}
	for _, secret := range secrets.Items {
		if secret.Annotations["extensions.trellis.dev/credentials-for"] == kind+"/"+name {
			copies[string(secret.Data["token"])] = &secret
		}
	}
	return copies
}

func awaitCredentialCopies(t *testing.T, cluster *harness.Cluster, kind, name string, sortedTokens ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		return sameAs("the copies for "+name, fmt.Sprint(slices.Sorted(maps.Keys(credentialCopies(t, cluster, kind, name)))), fmt.Sprint(sortedTokens))
	})
}

// awaitMadeAgain waits until an object that was read has a successor, which its controller has reported ready.
func awaitMadeAgain(t *testing.T, cluster *harness.Cluster, object extensions.Object) {
	t.Helper()
	old := object.GetUID()
	harness.Eventually(t, func() error {
		return errors.Join(cluster.Refresh(t, object), sameAs("it is new", object.GetUID() != old, true),
			sameAs("it is ready", object.CommonStatus().IsTrue(common.ConditionReady, object.GetGeneration()), true))
	})
}
