// Package clusterprofile connects Shoots through SIG-Multicluster's ClusterProfiles, and publishes Shoots as such.
//
// It uses v1alpha1, which every release of the CRD serves, and which alone has the deprecated credentialProviders.
package clusterprofile

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/accessproviders"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
)

// Options are the dependencies and settings of both directions.
type Options struct {
	Registry   *registry.Registry
	Referenced *referenced.Reader
	// Providers are the credential plugins that the hub's operator has set up.
	Providers accessproviders.Providers
	// Connect and Publish turn the two directions on.
	Connect, Publish bool
}

// Setup adds what options turn on to the shoot manager. The source is nil unless Connect is set.
func Setup(ctx context.Context, manager mcmanager.Manager, options Options) (*Source, error) {
	platform := manager.GetLocalManager()
	profiles, err := optionalkind.New(platform.GetConfig(), platform.GetScheme(), &inventory.ClusterProfile{})
	if err != nil {
		return nil, err
	}
	if err := platform.Add(profiles); err != nil {
		return nil, err
	}
	if options.Publish {
		if err := addPublisher(manager, profiles, options.Registry); err != nil {
			return nil, err
		}
	}
	if !options.Connect {
		return nil, nil
	}
	return newSource(ctx, platform.GetCache(), profiles, options)
}

// unwatched says why profiles cannot be read. Only a missing CRD is proof that there are none.
func unwatched(err error) reconciler.Outcome {
	switch {
	case errors.Is(err, optionalkind.ErrStarting):
		return reconciler.Silent()
	case errors.Is(err, optionalkind.ErrNotServed):
		return reconciler.Stalled("ProfileCRDNotInstalled",
			"the platform does not serve ClusterProfiles of %s; install the CRD of sigs.k8s.io/cluster-inventory-api, which the hub then picks up", inventory.GroupVersion)
	case apierrors.IsForbidden(err):
		return reconciler.Failed("ProfilesUnreadable", fmt.Errorf("%w; let the hub get, list and watch clusterprofiles in all namespaces", err))
	}
	return reconciler.Failed("ProfilesUnreadable", fmt.Errorf("%w; the hub keeps trying", err))
}
