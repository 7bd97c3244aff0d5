package rootaccount

import (
	"context"
	"errors"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Remove gives up the hub's access to a shoot, so it comes last. The client
// must read uncached, and may be the account itself. Remove can be repeated:
// credentials that the shoot no longer accepts count as removed.
func Remove(ctx context.Context, c client.Client, shoot types.NamespacedName) error {
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: accountName(shoot)}}
	err := c.Delete(ctx, binding, client.PropagationPolicy(metav1.DeletePropagationBackground))
	switch {
	case err == nil, apierrors.IsUnauthorized(err):
		return nil
	case apierrors.IsNotFound(err):
		return removeUnusedNamespace(ctx, c)
	case apierrors.IsForbidden(err) && actsAsAccount(ctx, c, shoot):
		return nil
	default:
		return fmt.Errorf("deleting ClusterRoleBinding %s: %w", binding.Name, err)
	}
}

// Retire removes the root account or the reader and leaves the other accounts, for a shoot that is now reached as another user.
func Retire(ctx context.Context, c client.Client, shoot types.NamespacedName) error {
	return errors.Join(retire(ctx, c, accountName(shoot)), retire(ctx, c, readerName(shoot)))
}

func retire(ctx context.Context, c client.Client, account string) error {
	binding := &rbacv1.ClusterRoleBinding{}
	if err := c.Get(ctx, client.ObjectKey{Name: account}, binding); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := disownNamespace(ctx, c, binding); err != nil {
		return fmt.Errorf("releasing Namespace %s: %w", Namespace, err)
	}
	return client.IgnoreNotFound(c.Delete(ctx, binding, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// actsAsAccount tells the account that has lost its binding from another user who lacks rights.
func actsAsAccount(ctx context.Context, c client.Client, shoot types.NamespacedName) bool {
	var review authenticationv1.SelfSubjectReview
	err := c.Create(ctx, &review)
	return apierrors.IsUnauthorized(err) || review.Status.UserInfo.Username == username(accountName(shoot))
}

// removeUnusedNamespace is for a Shoot with its own kubeconfig, where no binding owns the Namespace.
func removeUnusedNamespace(ctx context.Context, c client.Client) error {
	var accounts corev1.ServiceAccountList
	if err := c.List(ctx, &accounts, client.InNamespace(Namespace)); err != nil {
		return fmt.Errorf("listing the ServiceAccounts in %s: %w", Namespace, err)
	}
	if slices.ContainsFunc(accounts.Items, func(a corev1.ServiceAccount) bool { return a.Name != "default" }) {
		return nil
	}
	err := c.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}})
	// Some API servers answer Conflict for a Namespace that is terminating already.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return fmt.Errorf("deleting Namespace %s: %w", Namespace, err)
	}
	return nil
}
