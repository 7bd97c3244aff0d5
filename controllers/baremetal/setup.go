// Package baremetal is a Cluster API infrastructure provider over Metal3's hosts.
package baremetal

import (
	"context"
	"errors"

	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/optionalkind"
)

// Options are the controllers' dependencies and settings.
type Options struct {
	// Clusters, Machines and Hosts watch kinds whose CRDs may be missing.
	Clusters, Machines, Hosts *optionalkind.Watch
	Nodes                     NodeSource
	Workers                   int
}

// Setup adds the controllers to the fleet manager.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) error {
	return errors.Join(setupClusters(manager, options), setupMachines(ctx, manager, options))
}
