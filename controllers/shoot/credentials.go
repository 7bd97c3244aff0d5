package shoot

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// keepSpokeKey holds the key both in an annotation and in status, since a tool may replace the one and a restore drop the other.
// It revokes the key once a new token has been applied.
func (h *handler) keepSpokeKey(ctx context.Context, shoot *fleet.Shoot) error {
	if shoot.Status.SpokeKey = shoot.AcceptedSpokeKey(); shoot.Status.SpokeKey == "" {
		return nil
	}
	if join.IsRejoining(shoot, time.Now()) {
		shoot.Status.SpokeKey = ""
	}
	return reconciler.Annotate(ctx, h.Client, shoot, fleet.AnnotationSpokeKey, shoot.Status.SpokeKey)
}

// retireCredential gives up what `trellis register` left of a shoot that a spoke now serves.
func (h *handler) retireCredential(ctx context.Context, shoot *fleet.Shoot) error {
	if shoot.Spec.Connection.Spoke == nil || shoot.IsReadOnly() {
		return nil
	}
	stored, err := credentialsOf(ctx, h.cache, shoot)
	if err != nil || len(stored) == 0 {
		return err
	}
	connection, err := h.Registry.Connection(client.ObjectKeyFromObject(shoot))
	if err != nil {
		return err
	}
	live, err := uncached(connection)
	if err != nil {
		return err
	}
	if err := rootaccount.Retire(ctx, live, connection.Shoot); err != nil {
		return err
	}
	return h.deleteCredentials(ctx, shoot)
}

// hasReader reports whether a Shoot's credential is that of `trellis register --read-only`.
func (h *handler) hasReader(ctx context.Context, shoot *fleet.Shoot) bool {
	direct, secret := shoot.Spec.Connection.Kubeconfig, referenced.Metadata(install.KindSecret)
	if direct == nil {
		return false
	}
	if err := h.cache.Get(ctx, types.NamespacedName{Namespace: shoot.Namespace, Name: direct.SecretRef.Name}, secret); err != nil {
		// A namespace's deletion may have taken the Secret.
		return shoot.IsReadOnly()
	}
	return common.HasFlag(secret, fleet.AnnotationReadOnly)
}

func uncached(connection *registry.Connection) (client.Client, error) {
	return client.New(connection.GetConfig(), client.Options{Scheme: connection.GetScheme(), Mapper: connection.GetRESTMapper()})
}

// credentialsOf returns the kubeconfig Secrets that were made for a Shoot.
func credentialsOf(ctx context.Context, secrets client.Reader, shoot *fleet.Shoot) ([]types.NamespacedName, error) {
	candidates := rootaccount.SecretNames(shoot.Name)
	if direct := shoot.Spec.Connection.Kubeconfig; direct != nil {
		candidates = []string{direct.SecretRef.Name}
	}
	var found []types.NamespacedName
	for _, name := range candidates {
		key, secret := types.NamespacedName{Namespace: shoot.Namespace, Name: name}, referenced.Metadata(install.KindSecret)
		if err := secrets.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if secret.Labels[fleet.LabelCredentialFor] == shoot.Name {
			found = append(found, key)
		}
	}
	return found, nil
}

func (h *handler) deleteCredentials(ctx context.Context, shoot *fleet.Shoot) error {
	stored, err := credentialsOf(ctx, h.Live, shoot)
	for _, key := range stored {
		err = errors.Join(err, client.IgnoreNotFound(h.Client.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})))
	}
	return err
}
