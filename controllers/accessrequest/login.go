package accessrequest

import (
	"bytes"
	"context"
	"errors"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// ensureLogin keeps a kubeconfig for kubelogin in the request's Secret.
func (h *handler) ensureLogin(ctx context.Context, request *fleet.AccessRequest, shoot *registry.Connection) error {
	content, err := kubeconfig.WithLogin(shoot.Shoot.Name, shoot.Endpoint.ForOthers(), request.Spec.OIDC.OIDCProvider)
	if err != nil {
		return err
	}
	key := secretKey(request)
	secret, err := h.Referenced.Get(ctx, install.KindSecret, key)
	if errors.Is(err, referenced.ErrMissing) || err == nil && !bytes.Equal(secret.Data[fleet.KubeconfigKey], content) {
		err = h.store(ctx, request, content, nil)
	}
	if err == nil {
		request.Status.SecretRef = &common.Reference{Name: key.Name}
	}
	return err
}
