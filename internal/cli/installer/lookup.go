package installer

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// installationsOf selects a registration's installations, but for the kind of their source.
func installationsOf(registration string) client.ListOption {
	return client.MatchingLabels{install.LabelSource: registration}
}

func fromRegistration(installations []*install.ControllerInstallation) []*install.ControllerInstallation {
	return slices.DeleteFunc(installations, func(i *install.ControllerInstallation) bool {
		return i.Spec.Source.Kind != install.KindControllerRegistration
	})
}

func listInstallations(ctx context.Context, c client.Reader, registration string) ([]*install.ControllerInstallation, error) {
	var list install.ControllerInstallationList
	if err := c.List(ctx, &list, installationsOf(registration)); err != nil {
		return nil, err
	}
	installations := make([]*install.ControllerInstallation, len(list.Items))
	for i := range list.Items {
		installations[i] = &list.Items[i]
	}
	return fromRegistration(installations), nil
}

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
