// Package clusterapi connects Shoots to clusters that Cluster API manages, and makes Shoots for those that ask by label.
package clusterapi

import (
	"context"
	"errors"

	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// Options are the package's dependencies.
type Options struct {
	Clusters   *optionalkind.Watch
	Referenced *referenced.Reader
}

// Setup adds discovery to the fleet manager, and returns the connection type for the registry.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) (*Source, error) {
	source, err := newSource(ctx, manager.GetLocalManager(), options)
	return source, errors.Join(err, setupDiscovery(manager, options.Clusters))
}
