package clusterapi

import (
	"context"
	"fmt"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/retry"
)

const (
	pollInterval  = 50 * time.Millisecond
	effectTimeout = 2 * time.Minute
)

// GrantProvider gives the managers their rights on the provider's kinds, as the hub's chart does.
func GrantProvider(ctx context.Context, c client.Client) error {
	return apply(ctx, c, &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: "sandbox-for-cluster-api", Labels: map[string]string{
			"cluster.x-k8s.io/aggregate-to-manager": "true", "kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager": "true",
		}},
		Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{infrastructure.GroupVersion.Group},
			Resources: []string{"baremetalclusters", "baremetalclustertemplates", "baremetalmachines", "baremetalmachinetemplates"},
			Verbs:     []string{"get", "list", "watch", "create", "update", "patch", "delete"},
		}},
	})
}

// apply creates or replaces objects, and returns once they have taken effect.
func apply(ctx context.Context, c client.Client, objects ...client.Object) error {
	for _, object := range objects {
		if err := retry.OnConflict(func() error { return put(ctx, c, object) }); err != nil {
			return fmt.Errorf("write %s: %w", object.GetName(), err)
		}
	}
	for _, object := range objects {
		err := wait.PollUntilContextTimeout(ctx, pollInterval, effectTimeout, true, func(ctx context.Context) (bool, error) { return inEffect(ctx, c, object) })
		if err != nil {
			return fmt.Errorf("wait for %s: %w", object.GetName(), err)
		}
	}
	return nil
}

func put(ctx context.Context, c client.Client, object client.Object) error {
	live := object.DeepCopyObject().(client.Object)
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), live); client.IgnoreNotFound(err) != nil {
		return err
	} else if err != nil {
		return c.Create(ctx, object)
	}
	object.SetResourceVersion(live.GetResourceVersion())
	return c.Update(ctx, object)
}

func inEffect(ctx context.Context, c client.Client, object client.Object) (bool, error) {
	switch o := object.(type) {
	case *apiextensionsv1.CustomResourceDefinition:
		if !apihelpers.IsCRDConditionTrue(o, apiextensionsv1.Established) {
			return false, c.Get(ctx, client.ObjectKeyFromObject(o), o)
		}
		// Discovery follows a moment after Established.
		_, err := c.RESTMapper().RESTMapping(schema.GroupKind{Group: o.Spec.Group, Kind: o.Spec.Names.Kind}, o.Status.StoredVersions[0])
		return err == nil, nil
	case *rbacv1.ClusterRole:
		// An aggregated one is empty at first.
		if len(o.Rules) == 0 {
			return false, c.Get(ctx, client.ObjectKeyFromObject(o), o)
		}
	}
	return true, nil
}
