package hub

import (
	"context"
	"errors"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/controllers/baremetal"
	"github.com/trellis-hub/trellis/controllers/blueprintinstance"
	"github.com/trellis-hub/trellis/controllers/clusterapi"
	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/optionalkind"
)

// addClusterAPI adds blueprints, discovery and the bare-metal provider, and returns the connection type, or nil if the part is off.
func (m *managers) addClusterAPI(ctx context.Context, hub shared) (shoot.Source, error) {
	if !hub.config.enabled(featureClusterAPI) {
		return nil, nil
	}
	platform := m.shoot.GetLocalManager()
	var errs []error
	watch := func(kind client.Object) *optionalkind.Watch {
		w, err := optionalkind.New(platform.GetConfig(), platform.GetScheme(), kind)
		if err == nil {
			err = platform.Add(w)
		}
		errs = append(errs, err)
		return w
	}
	options := baremetal.Options{
		Clusters: watch(&clusterv1.Cluster{}), Machines: watch(&clusterv1.Machine{}), Hosts: watch(&metal.BareMetalHost{}),
		Nodes: baremetal.NodesByKubeconfig(hub.references), Workers: hub.config.Workers["baremetal"],
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	source, err := clusterapi.Setup(ctx, m.fleet, clusterapi.Options{Clusters: options.Clusters, Referenced: hub.references})
	return source, errors.Join(err, baremetal.Setup(ctx, m.fleet, options), blueprintinstance.Setup(m.fleet, blueprintinstance.Options{
		Clusters: options.Clusters, Referenced: hub.references, Workers: hub.config.Workers["blueprint"],
	}))
}
