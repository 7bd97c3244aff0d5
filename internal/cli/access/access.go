// Package access gets a kubeconfig for a shoot through an AccessRequest or an AccessClaim.
package access

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

// NewName is picked here, since kubectl cannot apply an object that has only generateName.
func NewName(target string) string {
	return strings.TrimRight(fmt.Sprintf("%.54s", target), ".") + "-" + rand.String(8)
}

// NewRequest asks for ClusterRoles, bound in one namespace of the shoot or, if
// that is empty, everywhere.
func NewRequest(shoot client.ObjectKey, roles []string, inNamespace string, ttl time.Duration) *fleet.AccessRequest {
	request := &fleet.AccessRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: NewName(shoot.Name)},
		Spec:       fleet.AccessRequestSpec{ShootRef: common.Reference{Name: shoot.Name}, TTL: &metav1.Duration{Duration: ttl}},
	}
	for _, role := range roles {
		request.Spec.RoleRefs = append(request.Spec.RoleRefs, fleet.RoleReference{Kind: "ClusterRole", Name: role, Namespace: inNamespace})
	}
	return request
}

// Check fails if a request could not be created, or its Shoot does not exist. It writes nothing.
func Check(ctx context.Context, p *platform.Platform, request *fleet.AccessRequest) error {
	key := client.ObjectKey{Namespace: request.Namespace, Name: request.Spec.ShootRef.Name}
	shoot, err := lookup.Find[fleet.Shoot](ctx, p, key)
	switch {
	case err != nil:
		return err
	case shoot == nil:
		if err := p.RequireNamespace(ctx); err != nil {
			return err
		}
		return fmt.Errorf("there is no Shoot %q in namespace %s: `trellis status -A` lists all shoots", key.Name, key.Namespace)
	case shoot.DeletionTimestamp != nil:
		return fmt.Errorf("the Shoot %s is being deleted", key)
	}
	return p.Create(ctx, request.DeepCopy(), client.DryRunAll)
}
