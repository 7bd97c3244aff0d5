package onboarding

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/internal/retry"
)

// write creates an object or corrects it, and reports whether it had to.
func write(ctx context.Context, c client.Client, wanted client.Object) (changed bool, err error) {
	err = retry.OnConflict(func() error {
		live := emptyLike(wanted)
		result, err := controllerutil.CreateOrUpdate(ctx, c, live, func() error { return correct(live, wanted) })
		changed = result != controllerutil.OperationResultNone
		return err
	})
	if err != nil {
		return false, fmt.Errorf("writing %s: %w", describe(wanted), err)
	}
	return changed, nil
}

// rehearse is a dry run of write. A real run would have made a missing namespace by then.
func rehearse(ctx context.Context, c client.Client, wanted client.Object) error {
	if _, err := write(ctx, client.NewDryRunClient(c), wanted); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func correct(live, wanted client.Object) error {
	exists := live.GetResourceVersion() != ""
	if live.GetDeletionTimestamp() != nil {
		return errors.New("it is being deleted: try again once it is gone")
	}
	if _, shared := live.(*corev1.Namespace); shared && exists {
		return nil
	}
	if exists && live.GetLabels()[managerLabel] != manager {
		return fmt.Errorf("it exists, and was not made by trellis init: delete it, or hand it over with the label %s=%s", managerLabel, manager)
	}
	live.SetLabels(labels.Merge(live.GetLabels(), wanted.GetLabels()))
	live.SetAnnotations(labels.Merge(live.GetAnnotations(), wanted.GetAnnotations()))
	switch wanted := wanted.(type) {
	case *admissionv1.ValidatingAdmissionPolicy:
		live.(*admissionv1.ValidatingAdmissionPolicy).Spec = wanted.Spec
	case *admissionv1.ValidatingAdmissionPolicyBinding:
		live.(*admissionv1.ValidatingAdmissionPolicyBinding).Spec = wanted.Spec
	case *corev1.ServiceAccount:
		live.(*corev1.ServiceAccount).AutomountServiceAccountToken = wanted.AutomountServiceAccountToken
	case *corev1.Secret:
		secret := live.(*corev1.Secret)
		// The cluster fills a token Secret, and the rules of an aggregated role.
		if secret.Type = wanted.Type; wanted.Data != nil {
			secret.Data = wanted.Data
		}
	case *rbacv1.ClusterRole:
		role := live.(*rbacv1.ClusterRole)
		if role.AggregationRule = wanted.AggregationRule; wanted.AggregationRule == nil {
			role.Rules = wanted.Rules
		}
	case *rbacv1.ClusterRoleBinding:
		binding := live.(*rbacv1.ClusterRoleBinding)
		if exists && binding.RoleRef != wanted.RoleRef {
			return fmt.Errorf("it binds %s, not %s: delete it and try again", binding.RoleRef.Name, wanted.RoleRef.Name)
		}
		binding.RoleRef, binding.Subjects = wanted.RoleRef, wanted.Subjects
	}
	return nil
}

func emptyLike(object client.Object) client.Object {
	empty, _ := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	empty.SetNamespace(object.GetNamespace())
	empty.SetName(object.GetName())
	return empty
}

func describe(object client.Object) string {
	name := object.GetName()
	if object.GetNamespace() != "" {
		name = object.GetNamespace() + "/" + name
	}
	return reflect.TypeOf(object).Elem().Name() + " " + name
}
