package delivery

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// As a label of a copy, this holds a name that is safe to select on; as an annotation, its object's kind/name.
const credentialsFor = "extensions.trellis.dev/credentials-for"

// Credentials reads the platform's Secret for an order. The field names the reference in messages.
func (c *Courier) Credentials(ctx context.Context, namespace string, ref *common.Reference, field string) (map[string][]byte, reconciler.Outcome) {
	if ref == nil {
		return nil, reconciler.Proceed()
	}
	secret, err := c.referenced.Get(ctx, install.KindSecret, types.NamespacedName{Namespace: namespace, Name: ref.Name})
	if errors.Is(err, referenced.ErrMissing) {
		return nil, reconciler.Stalled("CredentialsNotFound", "%s: %v; until it does, the shoot keeps what it has", field, err)
	} else if err != nil {
		return nil, reconciler.Failed("PlatformError", err)
	}
	if secret.Data == nil {
		return map[string][]byte{}, reconciler.Proceed()
	}
	return secret.Data, reconciler.Proceed()
}

func credentialLabels(object extensions.Object) map[string]string {
	return map[string]string{credentialsFor: names.Join(kindOf(object), object.GetName())}
}

func (s *Shoot) copyCredentials(ctx context.Context, object extensions.Object, data map[string][]byte) (string, error) {
	identity := []string{kindOf(object), object.GetName()}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		identity = append(identity, key, string(data[key]))
	}
	wanted := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   extensions.Namespace,
			Name:        names.Suffixed(kindOf(object)+"-"+object.GetName(), identity...),
			Labels:      credentialLabels(object),
			Annotations: map[string]string{credentialsFor: kindOf(object) + "/" + object.GetName()},
		},
		Immutable: new(true),
		Data:      data,
	}
	live := &corev1.Secret{}
	switch err := s.client.Get(ctx, client.ObjectKeyFromObject(wanted), live); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return "", err
	case maps.EqualFunc(live.Data, data, bytes.Equal):
		return wanted.Name, nil
	default:
		if err := s.client.Delete(ctx, live); client.IgnoreNotFound(err) != nil {
			return "", err
		}
	}
	return wanted.Name, s.client.Create(ctx, wanted.DeepCopy())
}

func (s *Shoot) copiesFor(ctx context.Context, object extensions.Object) ([]corev1.Secret, error) {
	copies := &corev1.SecretList{}
	err := s.client.List(ctx, copies, client.InNamespace(extensions.Namespace), client.MatchingLabels(credentialLabels(object)))
	return copies.Items, err
}

// tidyCredentials deletes the copies that the controller has moved on from. It gives the others to
// the object, so that the shoot's garbage collector takes them if the hub has left by the time that goes.
func (s *Shoot) tidyCredentials(ctx context.Context, object extensions.Object) error {
	copies, err := s.copiesFor(ctx, object)
	owner := []metav1.OwnerReference{{APIVersion: extensions.GroupVersion.String(), Kind: kindOf(object), Name: object.GetName(), UID: object.GetUID()}}
	for i := 0; i < len(copies) && err == nil; i++ {
		secret, ref := &copies[i], object.Request().SecretRef
		switch inUse := ref != nil && ref.Name == secret.Name; {
		case !inUse && reconciler.Current(object, common.ConditionReady) != nil:
			err = s.client.Delete(ctx, secret)
		case !slices.Equal(secret.OwnerReferences, owner):
			secret.OwnerReferences = owner
			err = s.client.Update(ctx, secret)
		}
		err = client.IgnoreNotFound(err)
	}
	return err
}

func (s *Shoot) removeCredentials(ctx context.Context, object extensions.Object) error {
	copies, err := s.copiesFor(ctx, object)
	for i := 0; i < len(copies) && err == nil; i++ {
		err = client.IgnoreNotFound(s.client.Delete(ctx, &copies[i]))
	}
	return err
}
