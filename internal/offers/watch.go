package offers

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// WatchDeployments wakes what affected names for each registration whose deployment or revision changes.
func WatchDeployments(c *reconciler.Controller, affected func(ctx context.Context, registration string) []types.NamespacedName) {
	ofDeployment := func(ctx context.Context, deployment string) (keys []types.NamespacedName) {
		for _, registration := range index.Keys(ctx, c.Client, &install.ControllerRegistrationList{}, index.ByDeployment(deployment)) {
			keys = append(keys, affected(ctx, registration.Name)...)
		}
		return keys
	}
	c.Watch(&install.ControllerDeployment{}, func(ctx context.Context, deployment client.Object) []types.NamespacedName {
		return ofDeployment(ctx, deployment.GetName())
	})
	c.Watch(&install.DeploymentRevision{}, func(ctx context.Context, revision client.Object) []types.NamespacedName {
		return ofDeployment(ctx, revision.GetLabels()[install.LabelDeployment])
	})
}
