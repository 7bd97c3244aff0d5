package rootaccount

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/internal/retry"
)

// Account is a root account with a new token that is known to work. Once the
// token is stored, call RevokeOlderTokens; if it cannot be, call Discard.
type Account struct {
	// Username is the account as the shoot's audit log shows it.
	Username string
	// Token does not expire.
	Token string

	client      client.Client
	shoot       types.NamespacedName
	name, role  string
	binding     *rbacv1.ClusterRoleBinding
	tokenSecret *corev1.Secret
	olderTokens []corev1.Secret
	// isNew and newNamespace say what Discard has to undo.
	isNew, newNamespace bool
}

// Create makes or repairs the root account of a Shoot, as the user of cfg, and
// gives it a new token. Older tokens keep working. A failure leaves the cluster
// as it was.
func Create(ctx context.Context, cfg *rest.Config, shoot types.NamespacedName) (*Account, error) {
	return create(ctx, cfg, &Account{shoot: shoot, name: accountName(shoot), role: ClusterRole})
}

func create(ctx context.Context, cfg *rest.Config, a *Account) (_ *Account, err error) {
	a.Username = username(a.name)
	if a.client, err = newClient(cfg); err != nil {
		return nil, err
	}
	if err := checkRights(ctx, a.client, a.neededRights()); err != nil {
		return nil, err
	}
	if err := a.create(ctx, cfg); err != nil {
		return nil, errors.Join(err, a.Discard(ctx))
	}
	return a, nil
}

func (a *Account) create(ctx context.Context, cfg *rest.Config) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: a.name}}
	if err := awaitSettled(ctx, a.client, namespace.DeepCopy()); err != nil {
		return fmt.Errorf("waiting for the deletion of Namespace %s to finish: %w", Namespace, err)
	}
	if err := awaitSettled(ctx, a.client, account.DeepCopy()); err != nil {
		return fmt.Errorf("waiting for the deletion of ServiceAccount %s/%s to finish: %w", Namespace, account.Name, err)
	}
	role, err := a.settleRole(ctx, cfg)
	if err != nil {
		return err
	}

	if err := a.bind(ctx); err != nil {
		return fmt.Errorf("writing ClusterRoleBinding %s: %w", account.Name, err)
	}
	if err := a.writeRole(ctx, role); err != nil {
		return err
	}
	if a.newNamespace, err = a.own(ctx, namespace); err != nil {
		return fmt.Errorf("writing Namespace %s: %w", Namespace, err)
	}
	if _, err := a.own(ctx, account); err != nil {
		return fmt.Errorf("writing ServiceAccount %s/%s: %w", Namespace, account.Name, err)
	}
	if err := a.issueToken(ctx); err != nil {
		return err
	}
	return a.proveToken(ctx, cfg)
}

func (a *Account) bind(ctx context.Context) error {
	role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: a.role}
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: a.name}}
	result, err := controllerutil.CreateOrUpdate(ctx, a.client, binding, func() error {
		if binding.UID != "" && binding.RoleRef != role {
			return fmt.Errorf("it exists and binds %s, not %s: delete it and try again", binding.RoleRef.Name, a.role)
		}
		metav1.SetMetaDataAnnotation(&binding.ObjectMeta, shootAnnotation, a.shoot.String())
		binding.RoleRef = role
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: Namespace, Name: binding.Name}}
		return nil
	})
	if err != nil {
		return err
	}
	a.binding, a.isNew = binding, result == controllerutil.OperationResultCreated
	return nil
}

// own creates an object, or finds it, and adds the binding to its owners.
func (a *Account) own(ctx context.Context, object client.Object) (created bool, err error) {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(lostRace, func() error {
		result, err := controllerutil.CreateOrUpdate(ctx, a.client, object, func() error {
			return controllerutil.SetOwnerReference(a.binding, object, a.client.Scheme())
		})
		created = result == controllerutil.OperationResultCreated
		return err
	})
	return created, err
}

// Discard undoes Create: it deletes the new token, and the account if that is
// new too. It also works after ctx has ended.
func (a *Account) Discard(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if a.tokenSecret != nil {
		if err := a.client.Delete(ctx, a.tokenSecret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the unused token Secret %s/%s: %w", Namespace, a.tokenSecret.Name, err)
		}
	}
	if !a.isNew {
		return nil
	}
	if !a.newNamespace {
		if err := disownNamespace(ctx, a.client, a.binding); err != nil {
			return fmt.Errorf("releasing Namespace %s: %w", Namespace, err)
		}
	}
	if err := a.client.Delete(ctx, a.binding); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the unused ClusterRoleBinding %s: %w", a.binding.Name, err)
	}
	return nil
}

// disownNamespace keeps the Namespace from going with a binding.
func disownNamespace(ctx context.Context, c client.Client, binding *rbacv1.ClusterRoleBinding) error {
	return retry.OnConflict(func() error {
		var namespace corev1.Namespace
		if err := c.Get(ctx, client.ObjectKey{Name: Namespace}, &namespace); err != nil {
			return client.IgnoreNotFound(err)
		}
		i := slices.IndexFunc(namespace.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == binding.UID })
		if i < 0 {
			return nil
		}
		namespace.OwnerReferences = slices.Delete(namespace.OwnerReferences, i, i+1)
		return c.Update(ctx, &namespace)
	})
}

func newClient(cfg *rest.Config) (client.Client, error) {
	cfg = rest.CopyConfig(cfg)
	if cfg.Timeout == 0 {
		cfg.Timeout = requestTimeout
	}
	if cfg.QPS == 0 {
		cfg.QPS = -1 // The default of 5 a second would make Create take several.
	}
	return client.New(cfg, client.Options{})
}
