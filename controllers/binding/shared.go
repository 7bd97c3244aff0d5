package binding

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// fenceName is that of the quota, limits and network policy in a tenant's namespace.
const fenceName = "trellis"

func sharingRights() clusteraccess.Rights {
	keep := []string{"get", "create", "update", "delete"}
	return clusteraccess.Rights{Permissions: []fleet.Permission{{Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"namespaces", "resourcequotas", "limitranges"}, Verbs: keep},
		{APIGroups: []string{networkingv1.GroupName}, Resources: []string{"networkpolicies"}, Verbs: keep},
	}}}}
}

func newClients(scheme *runtime.Scheme) *pershoot.Sessions[client.Client] {
	return pershoot.NewSessions(func(_ context.Context, _ types.NamespacedName, config *rest.Config) (client.Client, error) {
		return client.New(config, client.Options{Scheme: scheme})
	})
}

// open returns a client of a shared shoot, or in words for the tenant why there is none.
func (h *handler) open(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) (client.Client, reconciler.Outcome) {
	if outcome := shootReadiness(binding, target.Shoot); !outcome.IsDone() {
		return nil, outcome
	}
	shoot, outcome := h.clients.Open(ctx, target, h.access, sharingRights())
	if outcome.IsDone() || outcome.IsSilent() {
		return shoot, outcome
	}
	return nil, reconciler.Waiting("PreparingNamespace", "the hub is getting access to the shoot (%s)", outcome.Reason)
}

// furnish keeps a tenant's namespace fenced in. The tenant gets no access before that has once succeeded.
func (h *handler) furnish(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) reconciler.Outcome {
	class, err := h.class(ctx, binding)
	switch {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case class != nil && tenancy.Of(class) == fleet.TenancyShared && !reconciler.IsPaused(target.Shoot):
	case tenancy.Usable(binding):
		return reconciler.Proceed()
	default:
		return reconciler.Waiting("PreparingNamespace", "the shoot is paused, or class %s no longer shares shoots; ask the operators", binding.Spec.ClassName)
	}
	shoot, outcome := h.open(ctx, binding, target)
	if !outcome.IsDone() {
		return outcome
	}
	switch err := ensureNamespace(ctx, shoot, binding); {
	case errors.Is(err, errTerminating):
		return reconciler.Waiting("PreparingNamespace", "the namespace is being deleted in the shoot, and is then made again")
	case err != nil:
		return tenancy.Hide(ctx, err)
	}
	if err := ensureFence(ctx, shoot, binding.Spec.Seat.Namespace, class.Spec.Source.Pool.Shared); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

var errTerminating = errors.New("the namespace is being deleted")

func ensureNamespace(ctx context.Context, shoot client.Client, binding *fleet.ShootBinding) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: binding.Spec.Seat.Namespace}}
	_, err := controllerutil.CreateOrUpdate(ctx, shoot, namespace, func() error {
		switch {
		case !namespace.DeletionTimestamp.IsZero():
			return errTerminating
		case namespace.UID != "" && namespace.Labels[fleet.LabelBinding] != binding.Name && !tenancy.Usable(binding):
			return fmt.Errorf("namespace %s exists in the shoot, and is not this binding's", namespace.Name)
		}
		metav1.SetMetaDataLabel(&namespace.ObjectMeta, fleet.LabelBinding, binding.Name)
		for _, mode := range []string{"enforce", "warn"} {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, "pod-security.kubernetes.io/"+mode, "restricted")
		}
		return nil
	})
	return err
}

func ensureFence(ctx context.Context, shoot client.Client, namespace string, sharing *fleet.Sharing) error {
	name := metav1.ObjectMeta{Namespace: namespace, Name: fenceName}
	quota, limits, policy := &corev1.ResourceQuota{ObjectMeta: name}, &corev1.LimitRange{ObjectMeta: name}, &networkingv1.NetworkPolicy{ObjectMeta: name}
	ensure := func(object client.Object, set func()) error {
		_, err := controllerutil.CreateOrUpdate(ctx, shoot, object, func() error { set(); return nil })
		return err
	}
	return errors.Join(
		ensure(quota, func() { quota.Spec = corev1.ResourceQuotaSpec{Hard: sharing.Quota} }),
		ensure(limits, func() {
			if limits.Spec.Limits = nil; len(sharing.ContainerLimits) > 0 {
				limits.Spec.Limits = []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, Default: sharing.ContainerLimits, DefaultRequest: sharing.ContainerLimits}}
			}
		}),
		ensure(policy, func() {
			notATenant := metav1.LabelSelectorRequirement{Key: fleet.LabelBinding, Operator: metav1.LabelSelectorOpDoesNotExist}
			policy.Spec = networkingv1.NetworkPolicySpec{
				PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
				Ingress: []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{
					{PodSelector: &metav1.LabelSelector{}},
					{NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{notATenant}}},
				}}},
			}
		}),
	)
}

// vacate deletes a tenant's namespace, and proceeds once it is gone.
func (h *handler) vacate(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) reconciler.Outcome {
	if reconciler.IsPaused(target.Shoot) {
		return reconciler.Waiting("ShootPaused", "the shoot is paused, so the namespace stays for now; ask the operators")
	}
	shoot, outcome := h.open(ctx, binding, target)
	if !outcome.IsDone() {
		return outcome
	}
	namespace := &corev1.Namespace{}
	if err := shoot.Get(ctx, client.ObjectKey{Name: binding.Spec.Seat.Namespace}, namespace); client.IgnoreNotFound(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	if namespace.Labels[fleet.LabelBinding] != binding.Name {
		return reconciler.Proceed()
	}
	if namespace.DeletionTimestamp.IsZero() {
		if err := shoot.Delete(ctx, namespace, client.Preconditions{UID: &namespace.UID}); client.IgnoreNotFound(err) != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return reconciler.Waiting("RemovingNamespace", "waiting for the shoot to delete namespace %s%s", namespace.Name, blockersOf(namespace))
}

// blockersOf quotes what is the tenant's own. Of the shoot's faults, which can name addresses, it gives the reason.
func blockersOf(namespace *corev1.Namespace) string {
	var blockers []string
	for _, condition := range namespace.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == corev1.NamespaceContentRemaining, condition.Type == corev1.NamespaceFinalizersRemaining:
			blockers = append(blockers, condition.Message)
		default:
			blockers = append(blockers, condition.Reason)
		}
	}
	if len(blockers) == 0 {
		return ""
	}
	return " (" + strings.Join(blockers, "; ") + "); if that lasts, ask the operators"
}
