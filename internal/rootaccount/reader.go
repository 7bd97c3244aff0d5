package rootaccount

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/internal/names"
)

// readerName names a reader's ServiceAccount, ClusterRole and ClusterRoleBinding.
func readerName(shoot types.NamespacedName) string {
	return names.Join("trellis-reader", shoot.Namespace, shoot.Name)
}

// RemoveReaderCommand is what a cluster's administrator runs to remove a reader, with all that its binding owns.
func RemoveReaderCommand(shoot types.NamespacedName) string {
	return "kubectl delete clusterrolebinding " + readerName(shoot)
}

// CreateReader is Create for an account that can only read.
func CreateReader(ctx context.Context, cfg *rest.Config, shoot types.NamespacedName) (*Account, error) {
	return create(ctx, cfg, &Account{shoot: shoot, name: readerName(shoot), role: readerName(shoot)})
}

func (a *Account) isReader() bool { return a.role != ClusterRole }

// settleRole returns the rules of a reader's role once that can be written, and none for the root account.
func (a *Account) settleRole(ctx context.Context, cfg *rest.Config) ([]rbacv1.PolicyRule, error) {
	if !a.isReader() {
		return nil, nil
	}
	if err := awaitSettled(ctx, a.client, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: a.role}}); err != nil {
		return nil, fmt.Errorf("waiting for the deletion of ClusterRole %s to finish: %w", a.role, err)
	}
	server, err := discovery.NewDiscoveryClientForConfig(cfg)
	if err != nil {
		return nil, err
	}
	// An aggregated API that is down, as a metrics server often is, must not stop a registration.
	_, served, err := server.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("listing the cluster's kinds: %w", err)
	}
	return readingRules(served), nil
}

// readingRules names each resource for get. A wildcard would cover pods/exec and nodes/proxy, where a GET runs commands.
func readingRules(served []*metav1.APIResourceList) []rbacv1.PolicyRule {
	groups := map[string]sets.Set[string]{}
	for _, list := range served {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		for _, resource := range list.APIResources {
			if err == nil && !strings.ContainsAny(resource.Name, "/*") && slices.Contains(resource.Verbs, "get") {
				groups[version.Group] = sets.New(resource.Name).Union(groups[version.Group])
			}
		}
	}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{rbacv1.APIGroupAll}, Resources: []string{rbacv1.ResourceAll}, Verbs: []string{"list", "watch"}},
		{NonResourceURLs: []string{"/api", "/api/*", "/apis", "/apis/*", "/openapi/*", "/version"}, Verbs: []string{"get"}},
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: sets.List(groups[group]), Verbs: []string{"get"}})
	}
	return rules
}

func (a *Account) writeRole(ctx context.Context, rules []rbacv1.PolicyRule) error {
	if !a.isReader() {
		return nil
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: a.role}}
	_, err := controllerutil.CreateOrUpdate(ctx, a.client, role, func() error {
		role.Rules, role.AggregationRule = rules, nil
		return controllerutil.SetOwnerReference(a.binding, role, a.client.Scheme())
	})
	if err != nil {
		return fmt.Errorf("writing ClusterRole %s: %w", a.role, err)
	}
	return nil
}

// RetireOther removes the Shoot's account of the other mode, if it has one.
// For a reader, it returns once the API server denies the root account.
func (a *Account) RetireOther(ctx context.Context) error {
	if !a.isReader() {
		return retire(ctx, a.client, readerName(a.shoot))
	}
	root := accountName(a.shoot)
	if err := a.client.Get(ctx, client.ObjectKey{Name: root}, &rbacv1.ClusterRoleBinding{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := retire(ctx, a.client, root); err != nil {
		return fmt.Errorf("deleting ClusterRoleBinding %s: %w", root, err)
	}
	err := wait.PollUntilContextTimeout(ctx, pollInterval, proofTimeout, true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: username(root), ResourceAttributes: everything.DeepCopy()}}
		err := a.client.Create(ctx, review)
		return !review.Status.Allowed, err
	})
	if err != nil {
		return fmt.Errorf("waiting for %s to lose its rights: %w", username(root), err)
	}
	return nil
}

// Client acts as the user who made the account.
func (a *Account) Client() client.Client { return a.client }
