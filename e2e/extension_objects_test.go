//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// deliveryScene is a fleet of two shoots, each with a stand-in for the type store.
type deliveryScene struct {
	depot
	first, second *harness.Responder
}

func TestExtensionObjects(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2})
	s := deliveryScene{depot{f, harness.Namespace}, harness.Respond(t, f.Shoots[0], "store"), harness.Respond(t, f.Shoots[1], "store")}
	s.serve(t, "store", false)

	s.extensionSteps(t)
	harness.Step(t, "a shoot that needs none gets no CRDs and no account", s.needlessShoot)
	harness.Step(t, "autoEnable reaches every shoot that does not disable it", s.autoEnabled)
	s.backupSteps(t)
	s.recoverySteps(t)
}

func (s deliveryScene) setExtensions(t *testing.T, name string, wanted ...fleet.Extension) {
	t.Helper()
	shoot := harness.Named[fleet.Shoot](s.namespace, name)
	s.Platform.Edit(t, shoot, func() { shoot.Spec.Extensions = wanted })
}

// awaitExtension waits until a Shoot's only extension has a reason at the current generation. No reason means no extension.
func (s deliveryScene) awaitExtension(t *testing.T, name, reason string) (status fleet.ExtensionStatus) {
	t.Helper()
	shoot := harness.Named[fleet.Shoot](s.namespace, name)
	harness.Eventually(t, func() error {
		harness.Check(t, s.Platform.Refresh(t, shoot))
		condition := shoot.Status.Current(fleet.ConditionExtensionsReady, shoot.Generation)
		if reason == "" && len(shoot.Status.Extensions) == 0 && meta.FindStatusCondition(shoot.Status.Conditions, fleet.ConditionExtensionsReady) == nil {
			return nil
		}
		if condition == nil || len(shoot.Status.Extensions) != 1 || shoot.Status.Extensions[0].Reason != reason {
			return fmt.Errorf("want the reason %q, have %+v", reason, shoot.Status)
		}
		status = shoot.Status.Extensions[0]
		return sameAs("ExtensionsReady", condition.Status == metav1.ConditionTrue, status.Ready)
	})
	return status
}

func (s deliveryScene) extensionSteps(t *testing.T) {
	const kind = extensions.KindExtension
	cluster, object := s.Shoots[0], harness.Named[extensions.Extension]("", "store")
	wanted := fleet.Extension{Type: "store", ProviderConfig: providerJSON(`{"zone":"a"}`), CredentialsRef: &common.Reference{Name: "api"}}
	var generated *common.Reference

	harness.Step(t, "configuration and credentials arrive, and the result comes back", func(t *testing.T) {
		s.first.Answer(harness.Answer{ProviderStatus: `{"n":1}`, Generated: map[string]string{"token": "generated-1"}})
		s.setToken(t, "api", "api-token-1")
		s.setExtensions(t, "shoot-1", wanted)
		status := s.awaitExtension(t, "shoot-1", "Done")
		harness.Check(t, cluster.Refresh(t, object))
		harness.Check(t, errors.Join(sameAs("ready", status.Ready, true),
			sameAs("providerConfig", providerText(object.Spec.ProviderConfig), `{"zone":"a"}`), sameAs("providerStatus", providerText(status.ProviderStatus), `{"n":1}`)))
		awaitTokenSeen(t, s.first, kind, "store", "api-token-1")
		generated = status.GeneratedSecretRef
		s.awaitToken(t, generated, "generated-1")
	})
	harness.Step(t, "changes travel both ways", func(t *testing.T) {
		s.first.Answer(harness.Answer{ProviderStatus: `{"n":1}`, Generated: map[string]string{"token": "generated-2"}})
		s.awaitToken(t, generated, "generated-2")
		harness.Check(t, s.Platform.Delete(t.Context(), harness.Named[corev1.Secret](s.namespace, generated.Name)))
		s.awaitToken(t, generated, "generated-2")

		s.setToken(t, "api", "api-token-2")
		awaitTokenSeen(t, s.first, kind, "store", "api-token-2")
		awaitCredentialCopies(t, cluster, kind, "store", "api-token-2")
		wanted.ProviderConfig = providerJSON(`{"zone":"b"}`)
		s.setExtensions(t, "shoot-1", wanted)
		s.awaitExtension(t, "shoot-1", "Done")
		harness.Check(t, errors.Join(cluster.Refresh(t, object), sameAs("providerConfig", providerText(object.Spec.ProviderConfig), `{"zone":"b"}`)))
	})
	harness.Step(t, "a failure comes back with secrets masked", func(t *testing.T) {
		s.first.Answer(harness.Answer{Failure: "api-token-2 and generated-2 were refused", ProviderStatus: `{"n":2}`, Generated: map[string]string{"token": "generated-2"}})
		status := s.awaitExtension(t, "shoot-1", "Refused")
		harness.Check(t, errors.Join(sameAs("ready", status.Ready, false),
			sameAs("message", status.Message, "*** and *** were refused"), sameAs("providerStatus", providerText(status.ProviderStatus), `{"n":2}`)))
	})
	harness.Step(t, "an oversized result is refused", func(t *testing.T) {
		s.first.Answer(harness.Answer{ProviderStatus: `{"n":"` + strings.Repeat("x", extensions.MaxProviderStatusBytes) + `"}`})
		harness.Check(t, sameAs("providerStatus", providerText(s.awaitExtension(t, "shoot-1", "ResultTooLarge").ProviderStatus), `{"n":2}`))
		s.first.Answer(harness.Answer{Generated: map[string]string{"token": "generated-2"}})
		s.awaitExtension(t, "shoot-1", "Done")
	})
	harness.Step(t, "missing credentials change nothing", func(t *testing.T) {
		harness.Check(t, cluster.Refresh(t, object))
		version := object.ResourceVersion
		s.discard(t, harness.Named[corev1.Secret](s.namespace, "api"))
		harness.Contains(t, s.awaitExtension(t, "shoot-1", "CredentialsNotFound").Message, "default/api")
		harness.Check(t, errors.Join(cluster.Refresh(t, object), sameAs("version", object.ResourceVersion, version)))
		awaitCredentialCopies(t, cluster, kind, "store", "api-token-2")
		s.setToken(t, "api", "api-token-2")
		s.awaitExtension(t, "shoot-1", "Done")
	})
	harness.Step(t, "a removed extension keeps its spec until it is finalized, and leaves nothing", func(t *testing.T) {
		// While the registration is paused, the installation goes on saying that the Shoot asks for it.
		registration := harness.Named[install.ControllerRegistration]("", "store")
		s.Platform.Annotate(t, registration, common.AnnotationPaused, "true")
		s.Await(t, registration, common.ConditionPaused, metav1.ConditionTrue, "")
		s.first.Hold()
		s.setExtensions(t, "shoot-1")
		s.awaitExtension(t, "shoot-1", "WaitingForDemand")
		s.Platform.Annotate(t, registration, common.AnnotationPaused, "")
		s.awaitExtension(t, "shoot-1", "Deleting")
		harness.Check(t, errors.Join(cluster.Refresh(t, object), sameAs("providerConfig", providerText(object.Spec.ProviderConfig), `{"zone":"b"}`),
			sameAs("the token", s.first.Saw(kind, "store").Credentials["token"], "api-token-2")))

		s.first.Release()
		s.awaitExtension(t, "shoot-1", "")
		cluster.AwaitGone(t, object)
		awaitCredentialCopies(t, cluster, kind, "store")
		s.Platform.AwaitGone(t, harness.Named[corev1.Secret](s.namespace, generated.Name))
		s.awaitNoInstallations(t, "shoot-1")
		s.first.Answer(harness.Answer{})
	})
}

func (s deliveryScene) needlessShoot(t *testing.T) {
	s.setToken(t, "keys", "keys-token-1")
	s.setExtensions(t, "shoot-2", fleet.Extension{Type: "unserved"})
	bucket := s.bucket(t, "unserved", "shoot-2", extensions.DataDelete, func(spec *install.BackupBucketSpec) { spec.Provider.Type = "unserved" })
	s.awaitExtension(t, "shoot-2", "NoController")
	s.AwaitNotReady(t, bucket, "NoController")
	s.discard(t, bucket)
	s.setExtensions(t, "shoot-2")
	s.awaitExtension(t, "shoot-2", "")

	checkNotInShoot(t, s.Shoots[1], harness.Named[apiextensionsv1.CustomResourceDefinition]("", "extensions.extensions.trellis.dev"))
	checkNotInShoot(t, s.Shoots[1], harness.Named[corev1.Namespace]("", extensions.Namespace))
	requests := &fleet.AccessRequestList{}
	harness.Check(t, s.Platform.List(t.Context(), requests, client.MatchingLabels{fleet.LabelController: "extensions"}))
	if len(requests.Items) != 1 || requests.Items[0].Spec.ShootRef.Name != "shoot-1" {
		t.Errorf("only shoot-1 should have the account: %+v", requests.Items)
	}
}

func (s deliveryScene) autoEnabled(t *testing.T) {
	for _, cluster := range s.Shoots {
		harness.Respond(t, cluster, "auto")
	}
	object, disabled := harness.Named[extensions.Extension]("", "auto"), fleet.Extension{Type: "auto", Disabled: true}
	s.setExtensions(t, "shoot-2", disabled)
	s.serve(t, "auto", true)
	harness.Check(t, sameAs("type", s.awaitExtension(t, "shoot-1", "Done").Type, "auto"))
	s.AwaitReady(t, harness.Named[install.ControllerRegistration]("", "auto"))
	checkNotInShoot(t, s.Shoots[1], object)

	// Naming it, and then no longer, changes only its configuration.
	harness.Check(t, s.Shoots[0].Refresh(t, object))
	uid := object.UID
	for _, step := range []struct {
		named  []fleet.Extension
		config string
	}{{[]fleet.Extension{{Type: "auto", ProviderConfig: providerJSON(`{"n":1}`)}}, `{"n":1}`}, {nil, ""}} {
		s.setExtensions(t, "shoot-1", step.named...)
		s.awaitExtension(t, "shoot-1", "Done")
		harness.Check(t, errors.Join(s.Shoots[0].Refresh(t, object), sameAs("UID", object.UID, uid), sameAs("providerConfig", providerText(object.Spec.ProviderConfig), step.config)))
	}

	s.setExtensions(t, "shoot-2")
	s.awaitExtension(t, "shoot-2", "Done")
	s.setExtensions(t, "shoot-1", disabled)
	s.Shoots[0].AwaitGone(t, object)
	s.awaitNoInstallations(t, "shoot-1")
	deleteApproved(t, s.Fleet, "auto")
	s.Platform.AwaitGone(t, harness.Named[install.ControllerRegistration]("", "auto"))
	checkNotInShoot(t, s.Shoots[1], object)
}
