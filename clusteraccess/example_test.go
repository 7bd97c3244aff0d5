package clusteraccess_test

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
)

// A controller gets the right to read namespaces, uses it, and gives it up.
// Here platform is a controller-runtime client of the platform cluster, and polling stands in for a work queue.
func Example() {
	ctx := context.Background()
	access, err := clusteraccess.New(platform, clusteraccess.Options{Controller: "inventory"})
	if err != nil {
		panic(err)
	}
	shoot := types.NamespacedName{Namespace: "default", Name: "eu-1"}
	rights := clusteraccess.Rights{Permissions: []fleet.Permission{{
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get"}}},
	}}}

	reconcile := func(ctx context.Context) (done bool, err error) {
		result, err := access.Reconcile(ctx, shoot, rights)
		if err != nil || !result.Ready {
			return false, err
		}
		c, err := access.Client(ctx, shoot)
		if err != nil {
			return false, err
		}
		namespace := &corev1.Namespace{}
		if err := c.Get(ctx, types.NamespacedName{Name: "kube-system"}, namespace); err != nil {
			return false, err
		}
		fmt.Println(namespace.Name, "is", namespace.Status.Phase)
		return true, nil
	}
	finalize := func(ctx context.Context) (done bool, err error) { return access.ReconcileDelete(ctx, shoot) }

	for _, step := range []wait.ConditionWithContextFunc{reconcile, finalize} {
		if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, step); err != nil {
			panic(err)
		}
	}
	fmt.Println("access is revoked")

	// Output:
	// kube-system is Active
	// access is revoked
}
