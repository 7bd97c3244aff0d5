package blueprintinstance

import (
	"bytes"
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// copySecrets passes a change on at once, since a rotated credential cannot wait for a rollout. A copy outlives its original.
func (p *pass) copySecrets(ctx context.Context) reconciler.Outcome {
	for _, ref := range p.instance.Spec.Recipe.SecretRefs {
		original, err := p.Referenced.Get(ctx, install.KindSecret, types.NamespacedName{Namespace: common.HubNamespace, Name: ref.Name})
		if errors.Is(err, referenced.ErrMissing) {
			return reconciler.Waiting("SecretNotFound", "secretRefs: %v; create it", err)
		} else if err != nil {
			return failed(err)
		}
		key := types.NamespacedName{Namespace: p.instance.Name, Name: ref.Name}
		switch copied, unread := p.Referenced.Get(ctx, install.KindSecret, key); {
		case errors.Is(unread, referenced.ErrMissing):
			labels := map[string]string{fleet.LabelInstance: p.instance.Name}
			err = p.Client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: labels}, Type: original.Type, Data: original.Data})
		case unread != nil:
			err = unread
		case copied.Labels[fleet.LabelInstance] != p.instance.Name:
			return reconciler.Stalled("SecretTaken", "secretRefs: Secret %s exists, and the hub has not made it", key)
		case !maps.EqualFunc(copied.Data, original.Data, bytes.Equal):
			err = p.Client.Update(ctx, &corev1.Secret{ObjectMeta: *copied.DeepCopy(), Type: copied.Type, Data: original.Data})
		}
		if err != nil {
			return failed(err)
		}
	}
	return reconciler.Proceed()
}
