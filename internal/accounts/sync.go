package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
)

// The reasons of an AccessRequest that its AccessClaim puts into other words.
const (
	ReasonMissing           = "NotFoundInShoot"
	ReasonRevocationPending = "RevocationPending"
)

// ErrMissing means that a request names a role or namespace that the shoot lacks.
var ErrMissing = errors.New("does not exist in the shoot")

// Sync gives a grant's account exactly its rights, and returns the account, if it has one.
// When all is well it reads only the cache.
func (g *Grant) Sync(ctx context.Context, shoot *registry.Connection) (*corev1.ServiceAccount, error) {
	wanted := g.objects()
	// Taking rights away comes first, so that no error can keep them in place.
	err := remove(ctx, shoot, shoot.GetClient(), requestLabels(g.request), func(found client.Object) bool {
		return !slices.ContainsFunc(wanted, func(object client.Object) bool {
			return reflect.TypeOf(object) == reflect.TypeOf(found) && client.ObjectKeyFromObject(object) == client.ObjectKeyFromObject(found)
		})
	})
	var account *corev1.ServiceAccount
	errs := []error{err}
	for _, object := range wanted {
		ensured, err := g.ensure(ctx, shoot, object)
		if typed, isAccount := ensured.(*corev1.ServiceAccount); isAccount {
			account = typed
		}
		// A role and its binding fail for the same missing namespace.
		if err != nil && !slices.ContainsFunc(errs, func(known error) bool { return known != nil && known.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return account, errors.Join(errs...)
}

// ensure returns the object as the shoot has it, having created or corrected it.
func (g *Grant) ensure(ctx context.Context, shoot *registry.Connection, wanted client.Object) (client.Object, error) {
	key := client.ObjectKeyFromObject(wanted)
	if cached := emptyLike(wanted); shoot.GetClient().Get(ctx, key, cached) == nil && !correct(cached, wanted) && sameRole(cached, wanted) {
		return cached, nil
	}
	// The cache may be behind, and does not see an object whose label was removed.
	live := emptyLike(wanted)
	switch err := shoot.GetAPIReader().Get(ctx, key, live); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return nil, err
	case !sameRole(live, wanted):
		// A binding's role cannot be changed.
		if err := shoot.GetClient().Delete(ctx, live); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	case correct(live, wanted):
		err := shoot.GetClient().Update(ctx, live)
		if apierrors.IsInvalid(err) {
			// The rules that were asked for earlier must not stay in force.
			err = cmp.Or(client.IgnoreNotFound(shoot.GetClient().Delete(ctx, live)), err)
		}
		return live, err
	default:
		return live, nil
	}
	return g.create(ctx, shoot, reconciler.Clone(wanted))
}

func (g *Grant) create(ctx context.Context, shoot *registry.Connection, object client.Object) (client.Object, error) {
	if role, borrowed := g.borrowed[object.GetName()]; borrowed {
		if err := checkRole(ctx, shoot.GetAPIReader(), role); err != nil {
			return nil, err
		}
	}
	err := shoot.GetClient().Create(ctx, object)
	if !apierrors.IsNotFound(err) {
		return object, err
	}
	if !slices.Contains(g.creatable, object.GetNamespace()) {
		return nil, fmt.Errorf("namespace %q %w", object.GetNamespace(), ErrMissing)
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
	if err := shoot.GetClient().Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	return object, shoot.GetClient().Create(ctx, object)
}

// checkRole catches a misspelt role, which Kubernetes would bind without a word.
func checkRole(ctx context.Context, shoot client.Reader, role fleet.RoleReference) error {
	key, object := types.NamespacedName{Name: role.Name}, client.Object(&rbacv1.ClusterRole{})
	if role.Kind == kindRole {
		key.Namespace, object = role.Namespace, &rbacv1.Role{}
	}
	err := shoot.Get(ctx, key, object)
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%s %q %w", role.Kind, role.Name, ErrMissing)
	}
	return err
}

func emptyLike(object client.Object) client.Object {
	empty, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	return empty
}

func sameRole(found, wanted client.Object) bool {
	roleOf := func(object client.Object) rbacv1.RoleRef {
		switch binding := object.(type) {
		case *rbacv1.RoleBinding:
			return binding.RoleRef
		case *rbacv1.ClusterRoleBinding:
			return binding.RoleRef
		}
		return rbacv1.RoleRef{}
	}
	return roleOf(found) == roleOf(wanted)
}

// correct makes found grant what wanted does, and reports whether that changed it.
// Labels and annotations of others stay, so as not to fight the tools that add them.
func correct(found, wanted client.Object) bool {
	before := reconciler.Clone(found)
	found.SetLabels(labels.Merge(found.GetLabels(), wanted.GetLabels()))
	found.SetAnnotations(labels.Merge(found.GetAnnotations(), wanted.GetAnnotations()))
	switch wanted := wanted.(type) {
	case *rbacv1.Role:
		found.(*rbacv1.Role).Rules = wanted.Rules
	case *rbacv1.ClusterRole:
		role := found.(*rbacv1.ClusterRole)
		role.Rules, role.AggregationRule = wanted.Rules, nil
	case *rbacv1.RoleBinding:
		found.(*rbacv1.RoleBinding).Subjects = wanted.Subjects
	case *rbacv1.ClusterRoleBinding:
		found.(*rbacv1.ClusterRoleBinding).Subjects = wanted.Subjects
	}
	return !equality.Semantic.DeepEqual(before, found)
}

// Revoke deletes all that a request has in a shoot. It trusts no cache.
func (g *Grant) Revoke(ctx context.Context, shoot *registry.Connection) error {
	// By name as well as by label, in case a label was removed while the hub was away.
	for _, object := range slices.Backward(g.objects()) {
		if err := shoot.GetClient().Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return remove(ctx, shoot, shoot.GetAPIReader(), requestLabels(g.request), everything)
}

// Sweep deletes what the cache still shows of a request that has ended. When there is nothing, it makes no request.
func (g *Grant) Sweep(ctx context.Context, shoot *registry.Connection) error {
	return remove(ctx, shoot, shoot.GetClient(), requestLabels(g.request), everything)
}

// IsGone reports whether a shoot surely has nothing of a request. It only reads.
func (g *Grant) IsGone(ctx context.Context, shoot *registry.Connection) bool {
	gone := true
	err := remove(ctx, shoot, shoot.GetAPIReader(), requestLabels(g.request), func(client.Object) bool { gone = false; return false })
	return gone && err == nil && !slices.ContainsFunc(g.objects(), func(object client.Object) bool {
		return !apierrors.IsNotFound(shoot.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(object), emptyLike(object)))
	})
}

// RevokeAll deletes the accounts and RBAC of every request for a shoot.
func RevokeAll(ctx context.Context, shoot *registry.Connection) error {
	return remove(ctx, shoot, shoot.GetAPIReader(), nil, everything)
}

func everything(client.Object) bool { return true }

func remove(ctx context.Context, shoot *registry.Connection, reader client.Reader, selected map[string]string, unwanted func(client.Object) bool) error {
	for _, list := range lists() {
		if err := reader.List(ctx, list, client.MatchingLabels(labels.Merge(shoot.Labels(), selected))); err != nil {
			return err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			if object, ok := item.(client.Object); ok && unwanted(object) {
				return client.IgnoreNotFound(shoot.GetClient().Delete(ctx, object))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
