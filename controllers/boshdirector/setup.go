// Package boshdirector serves the platform's BOSH kinds: Director, Compilation, and the Uploads that tenants claim.
package boshdirector

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/bosh/directors"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	Pool    *directors.Pool
	Workers int
}

// Setup adds the controllers to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) error {
	return errors.Join(setupDirectors(manager, options), setupCompilations(manager, options), setupUploads(manager, options))
}

// byLabel wakes what is named after the Director of an Upload, or of a team's Secret.
func byLabel(_ context.Context, changed client.Object) []types.NamespacedName {
	if name := changed.GetLabels()[directors.LabelDirector]; name != "" {
		return []types.NamespacedName{{Name: name}}
	}
	return nil
}
