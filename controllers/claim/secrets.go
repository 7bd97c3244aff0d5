package claim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/requeue"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const labelOwnSecret = "fleet.trellis.dev/for-claim"

// OwnSecrets selects the Secrets that the hub keeps in tenants' namespaces. It watches no others there.
var OwnSecrets = labels.SelectorFromSet(labels.Set{labelOwnSecret: "true"})

var errForeignSecret = errors.New("exists, and is not the hub's")

// secrets keeps one Secret for each claim of a kind, named after it.
type secrets struct {
	client client.Client
	suffix string
}

func newSecrets(c *reconciler.Controller, suffix string) secrets {
	c.Watch(referenced.Metadata(install.KindSecret), func(_ context.Context, secret client.Object) []types.NamespacedName {
		if claim, found := strings.CutSuffix(secret.GetName(), suffix); found {
			return []types.NamespacedName{{Namespace: secret.GetNamespace(), Name: claim}}
		}
		return nil
	})
	return secrets{client: c.Client, suffix: suffix}
}

// get returns a Secret without a UID if there is none.
func (s secrets) get(ctx context.Context, claim client.Object) (*corev1.Secret, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: claim.GetNamespace(), Name: claim.GetName() + s.suffix}}
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return secret, client.IgnoreNotFound(err)
	}
	if !OwnSecrets.Matches(labels.Set(secret.Labels)) {
		return secret, fmt.Errorf("the Secret %s %w", secret.Name, errForeignSecret)
	}
	return secret, nil
}

// put writes only content that differs, and never over a tenant's own Secret.
func (s secrets) put(ctx context.Context, secret *corev1.Secret, data map[string][]byte) (*common.Reference, error) {
	ref := &common.Reference{Name: secret.Name}
	if maps.EqualFunc(secret.Data, data, bytes.Equal) {
		return ref, nil
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, labelOwnSecret, "true")
	if secret.Data = data; secret.UID == "" {
		return ref, s.client.Create(ctx, secret)
	}
	return ref, s.client.Update(ctx, secret)
}

func (s secrets) remove(ctx context.Context, claim client.Object) error {
	secret, err := s.get(ctx, claim)
	switch {
	case errors.Is(err, errForeignSecret):
		return nil
	case err != nil || secret.UID == "":
		return err
	}
	return client.IgnoreNotFound(s.client.Delete(ctx, secret, client.Preconditions{UID: &secret.UID}))
}

// secretFault shows the tenant what is theirs to mend.
func secretFault(ctx context.Context, err error) reconciler.Outcome {
	switch {
	case errors.Is(err, errForeignSecret):
		return reconciler.Stalled("SecretInTheWay", "%v; delete it, or give the claim another name", err).Within(requeue.Progressing.Longest)
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err):
		return reconciler.Failed("SecretRefused", err)
	}
	return tenancy.Hide(ctx, err)
}
