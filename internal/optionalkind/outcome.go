package optionalkind

import (
	"errors"

	"github.com/trellis-hub/trellis/internal/reconciler"
)

// ClusterAPI is what messages call the project whose kinds several controllers wait for.
const ClusterAPI = "Cluster API v1beta2"

// Unreadable is the outcome for an error in reading one of a project's kinds.
func Unreadable(project string, err error) reconciler.Outcome {
	switch {
	case errors.Is(err, ErrStarting):
		return reconciler.Silent()
	case errors.Is(err, ErrNotServed):
		return reconciler.Waiting("NotInstalled", "the platform lacks the CRDs of %s; the hub picks them up when they come", project)
	}
	return reconciler.Failed("PlatformError", err)
}
