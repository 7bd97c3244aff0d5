package installer

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// otherUsers returns the registrations of another name that use a deployment.
func otherUsers(ctx context.Context, c client.Reader, deployment string) ([]string, error) {
	var list install.ControllerRegistrationList
	if err := c.List(ctx, &list); err != nil {
		return nil, err
	}
	var users []string
	for i := range list.Items {
		if r := &list.Items[i]; r.Name != deployment && r.DeletionTimestamp == nil && r.Spec.Deployment.DeploymentRef.Name == deployment {
			users = append(users, r.Name)
		}
	}
	return users, nil
}
