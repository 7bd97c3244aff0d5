package crossplane

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// digestAnnotation tells an unchanged CRD, whose stored spec differs by defaults.
const digestAnnotation = "sandbox.trellis.dev/digest"

var certificateSecrets = []string{"crossplane-root-ca", "crossplane-tls-server", "crossplane-tls-client", "ess-server-certs"}

// initialize does what the container crossplane-init does.
func (s *simulator) initialize(ctx context.Context, c core) error {
	crds, err := s.coreCRDs(ctx, c.major)
	if err != nil {
		return err
	}
	for _, want := range crds {
		if err := s.applyCRD(ctx, want); err != nil {
			return err
		}
	}
	for _, want := range crds {
		if err := s.awaitEstablished(ctx, want.Name); err != nil {
			return err
		}
	}
	if err := s.fillSecrets(ctx); err != nil {
		return err
	}
	return s.createRuntimeConfig(ctx)
}

func (s *simulator) applyCRD(ctx context.Context, want *crd) error {
	spec, err := json.Marshal(want.Spec)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(spec))
	live, err := get[crd](ctx, s, crdKind, want.Name)
	if apierrors.IsNotFound(err) {
		metav1.SetMetaDataAnnotation(&want.ObjectMeta, digestAnnotation, digest)
		return create(ctx, s, crdKind, want)
	}
	if err != nil || live.Annotations[digestAnnotation] == digest {
		return err
	}
	live.Spec = want.Spec
	metav1.SetMetaDataAnnotation(&live.ObjectMeta, digestAnnotation, digest)
	return update(ctx, s, crdKind, live)
}

func (s *simulator) awaitEstablished(ctx context.Context, name string) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 20*time.Second, true, func(ctx context.Context) (bool, error) {
		live, err := get[crd](ctx, s, crdKind, name)
		return err == nil && apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established), err
	})
	if err != nil {
		return fmt.Errorf("wait for the CRD %s: %w", name, err)
	}
	return nil
}

// fillSecrets writes random text for certificates, so a test can tell that a Secret was reset.
func (s *simulator) fillSecrets(ctx context.Context) error {
	secrets := s.clients.CoreV1().Secrets(Namespace)
	for _, name := range certificateSecrets {
		secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if err != nil || len(secret.Data) > 0 {
			continue
		}
		secret.Data = map[string][]byte{corev1.TLSCertKey: []byte(rand.Text()), corev1.TLSPrivateKeyKey: []byte(rand.Text())}
		if _, err := secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: fieldManager}); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulator) createRuntimeConfig(ctx context.Context) error {
	const name = "default"
	if _, err := get[metav1.PartialObjectMetadata](ctx, s, runtimeConfigKind, name); !apierrors.IsNotFound(err) {
		return err
	}
	return create(ctx, s, runtimeConfigKind, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name}})
}
