package rootaccount

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type right struct {
	on    authorizationv1.ResourceAttributes
	verbs []string
}

// neededRights covers Create and the methods of its Account.
func (a *Account) neededRights() []right {
	rights := []right{
		{authorizationv1.ResourceAttributes{Group: rbacv1.GroupName, Resource: "clusterroles", Name: a.role}, []string{"bind"}},
		{authorizationv1.ResourceAttributes{Group: rbacv1.GroupName, Resource: "clusterrolebindings"}, []string{"get", "create", "update", "delete"}},
		{authorizationv1.ResourceAttributes{Resource: "namespaces"}, []string{"get", "create", "update"}},
		{authorizationv1.ResourceAttributes{Resource: "serviceaccounts", Namespace: Namespace}, []string{"get", "create", "update"}},
		{authorizationv1.ResourceAttributes{Resource: "secrets", Namespace: Namespace}, []string{"get", "list", "create", "delete"}},
	}
	if a.isReader() {
		rights = append(rights, right{authorizationv1.ResourceAttributes{Group: rbacv1.GroupName, Resource: "clusterroles"}, []string{"get", "create", "update", "escalate"}})
	}
	return rights
}

func checkRights(ctx context.Context, c client.Client, needed []right) error {
	var missing []string
	for _, right := range needed {
		var denied []string
		for _, verb := range right.verbs {
			action := right.on
			action.Verb = verb
			ok, err := allowed(ctx, c, action)
			if err != nil {
				return fmt.Errorf("checking the user's rights: %w", err)
			}
			if !ok {
				denied = append(denied, verb)
			}
		}
		if len(denied) > 0 {
			missing = append(missing, strings.Join(denied, ", ")+" "+strings.TrimSuffix(right.on.Resource+"/"+right.on.Name, "/"))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("creating the hub's account takes a cluster administrator, and this user may not: %s", strings.Join(missing, "; "))
	}
	return nil
}

func allowed(ctx context.Context, c client.Client, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &action}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}
