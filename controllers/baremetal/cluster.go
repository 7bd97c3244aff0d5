package baremetal

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const clusterWorkers = 4

type clusters struct {
	Options
	*reconciler.Controller
}

// ownersChanged passes Cluster API's adoption of an object, which makes no new generation.
var ownersChanged = reconciler.Changed(func(before, after client.Object) bool {
	return len(before.GetOwnerReferences()) != len(after.GetOwnerReferences())
})

func setupClusters(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "baremetal-cluster")
	reconciler.For(c, &infrastructure.BareMetalCluster{}, &clusters{options, c}, nil)
	inNamespace := func(ctx context.Context, namespace string) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &infrastructure.BareMetalClusterList{}, client.InNamespace(namespace))
	}
	c.Watch(&infrastructure.BareMetalCluster{}, reconciler.Itself, ownersChanged)
	c.Watch(&infrastructure.BareMetalMachine{}, func(ctx context.Context, machine client.Object) []types.NamespacedName {
		return inNamespace(ctx, machine.GetNamespace())
	}, reconciler.Deleted)
	options.Clusters.OnObject(func(cluster types.NamespacedName) { c.Wake(inNamespace(context.Background(), cluster.Namespace)...) })
	options.Clusters.OnState(func() { c.Wake(inNamespace(context.Background(), "")...) })
	return c.Register(clusterWorkers)
}

func (h *clusters) owner(ctx context.Context, object *infrastructure.BareMetalCluster) (*clusterv1.Cluster, error) {
	return lookUp[clusterv1.Cluster](ctx, h.Clusters, object.Namespace, ownerOf(object, clusterv1.ClusterKind))
}

// PausedBy adds Cluster API's pause to the hub's own.
func (h *clusters) PausedBy(ctx context.Context, object *infrastructure.BareMetalCluster) (cause string, known bool) {
	cluster, err := h.owner(ctx, object)
	return pauseOf(cluster, object), !errors.Is(err, optionalkind.ErrStarting)
}

// GivenUp lets the original of a moved cluster go, although it is paused.
func (*clusters) GivenUp(_ context.Context, object *infrastructure.BareMetalCluster) bool {
	return isMoved(object)
}

func (h *clusters) Reconcile(ctx context.Context, object *infrastructure.BareMetalCluster) reconciler.Outcome {
	if annotations.IsExternallyManaged(object) {
		return reconciler.Silent()
	}
	switch cluster, err := h.owner(ctx, object); {
	case err != nil:
		return optionalkind.Unreadable(optionalkind.ClusterAPI, err)
	case cluster == nil:
		return reconciler.Waiting("WaitingForCluster", "no Cluster has adopted it; name it in one's spec.infrastructureRef")
	}
	host := object.Spec.ControlPlaneEndpoint.Host
	switch _, notAnIP := netip.ParseAddr(host); {
	case host == "":
		return reconciler.Stalled("InvalidEndpoint", "set spec.controlPlaneEndpoint: the provider makes no load balancer")
	case notAnIP != nil && len(validation.IsDNS1123Subdomain(strings.ToLower(host))) > 0:
		return reconciler.Stalled("InvalidEndpoint", "spec.controlPlaneEndpoint.host %q is neither a DNS name nor an IP address; leave out any scheme, port or brackets", host)
	}
	object.Status.Initialization.Provisioned, object.Status.FailureDomains = true, slices.Clone(object.Spec.FailureDomains)
	return reconciler.Done("Provisioned", "machines can be made")
}

// Finalize lets the cluster outlive its machines.
func (h *clusters) Finalize(ctx context.Context, object *infrastructure.BareMetalCluster) reconciler.Outcome {
	cluster := ownerOf(object, clusterv1.ClusterKind)
	if cluster == "" || isMoved(object) {
		return reconciler.Proceed()
	}
	machines := &infrastructure.BareMetalMachineList{}
	if err := h.Live.List(ctx, machines, client.InNamespace(object.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster}); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if len(machines.Items) > 0 {
		return reconciler.Waiting("WaitingForMachines", "Cluster %s still has %d BareMetalMachines, such as %s", cluster, len(machines.Items), machines.Items[0].Name)
	}
	return reconciler.Proceed()
}
