package platform

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// InstallationsOf selects a registration's installations, but for the kind of their source.
func InstallationsOf(registration string) client.ListOption {
	return client.MatchingLabels{install.LabelSource: registration}
}

// FromRegistration drops the installations whose source is of another kind.
func FromRegistration(installations []*install.ControllerInstallation) []*install.ControllerInstallation {
	return slices.DeleteFunc(installations, func(i *install.ControllerInstallation) bool {
		return i.Spec.Source.Kind != install.KindControllerRegistration
	})
}

// ListInstallations returns a registration's installations.
func ListInstallations(ctx context.Context, c client.Reader, registration string) ([]*install.ControllerInstallation, error) {
	var list install.ControllerInstallationList
	if err := c.List(ctx, &list, InstallationsOf(registration)); err != nil {
		return nil, err
	}
	installations := make([]*install.ControllerInstallation, len(list.Items))
	for i := range list.Items {
		installations[i] = &list.Items[i]
	}
	return FromRegistration(installations), nil
}
