package rootaccount

import (
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// awaitSettled returns once an object is either absent or there to stay.
func awaitSettled(ctx context.Context, c client.Client, object client.Object) error {
	return poll(ctx, func(ctx context.Context) (bool, error) {
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
		if object.GetDeletionTimestamp() != nil {
			return false, nil
		}
		return staysOwned(ctx, c, object)
	})
}

// staysOwned is false for an object that the garbage collector is about to
// delete, because all the bindings that owned it are gone.
func staysOwned(ctx context.Context, c client.Client, object client.Object) (bool, error) {
	owners := object.GetOwnerReferences()
	for _, owner := range owners {
		if owner.Kind != "ClusterRoleBinding" {
			return true, nil
		}
		var binding rbacv1.ClusterRoleBinding
		if err := c.Get(ctx, client.ObjectKey{Name: owner.Name}, &binding); client.IgnoreNotFound(err) != nil {
			return false, err
		}
		if binding.UID == owner.UID {
			return true, nil
		}
	}
	return len(owners) == 0, nil
}

func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, settleTimeout, true, done)
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("gave up after %s", settleTimeout)
	}
	return err
}
