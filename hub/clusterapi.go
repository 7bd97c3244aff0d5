package hub

import (
	"errors"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/controllers/baremetal"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/optionalkind"
)

// addClusterAPI adds the bare-metal provider, which waits for Cluster API's and Metal3's CRDs.
func (m *managers) addClusterAPI(hub shared) error {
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
		return err
	}
	return baremetal.Setup(m.fleet, options)
}
