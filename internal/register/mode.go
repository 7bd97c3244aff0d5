package register

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// ErrDemotion means that the request would revoke the access to a managed Shoot, and does not accept that.
var ErrDemotion = errors.New("it would become read-only")

// changesMode also looks at the credential, since an edit of the Shoot may have changed the mode alone.
func (r *registration) changesMode() bool {
	return r.existing != nil && (r.existing.IsReadOnly() != r.ReadOnly ||
		r.secret.UID != "" && common.HasFlag(r.secret, fleet.AnnotationReadOnly) != r.ReadOnly)
}

func (r *registration) checkMode() error {
	if r.ReadOnly && r.existing != nil {
		switch connection := r.existing.Spec.Connection; {
		case len(tenancy.Marks(r.existing)) > 0:
			return fmt.Errorf("the Shoot %s has tenants, who would lose their access: release their claims before you make it read-only", r.Shoot)
		case connection.Spoke != nil:
			return fmt.Errorf("the Shoot %s has a spoke, which would keep its rights: delete the Shoot and uninstall the spoke, then register again", r.Shoot)
		case connection.ClusterAPI != nil:
			return fmt.Errorf("the Shoot %s belongs to a Cluster API cluster, whose administrator's kubeconfig the hub can read, so it cannot be read-only", r.Shoot)
		}
	}
	if r.ReadOnly && r.changesMode() && !r.AcceptDemotion {
		return fmt.Errorf("the Shoot %s exists, and %w", r.Shoot, ErrDemotion)
	}
	return nil
}

// revokeOtherMode runs on every registration, so that a repeat finishes one that was cut off.
// The root account goes first, or the hub would put the others back.
func (r *registration) revokeOtherMode(ctx context.Context, account *rootaccount.Account) error {
	if err := account.RetireOther(ctx); err != nil || !r.ReadOnly {
		return err
	}
	c := account.Client()
	for _, empty := range accounts.Kinds() {
		kind, err := c.GroupVersionKindFor(empty)
		if err != nil {
			return err
		}
		granted := &metav1.PartialObjectMetadataList{}
		granted.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := c.List(ctx, granted, client.MatchingLabels(registry.OwnerLabels(r.Shoot))); err != nil {
			return fmt.Errorf("listing the hub's %ss: %w", kind.Kind, err)
		}
		for i := range granted.Items {
			object := &granted.Items[i]
			object.SetGroupVersionKind(kind)
			if err := c.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("deleting %s %s: %w", kind.Kind, object.Name, err)
			}
		}
	}
	return nil
}
