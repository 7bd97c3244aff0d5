package baremetal

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

const hostNamespaceField = "hostNamespace"

func indexMachines(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &infrastructure.BareMetalMachine{}, hostNamespaceField, func(object client.Object) []string {
		machine, _ := object.(*infrastructure.BareMetalMachine)
		return []string{hostNamespaceOf(machine)}
	})
}

func takingHostsOf(namespace string) client.ListOption {
	return client.MatchingFields{hostNamespaceField: namespace}
}

func (h *machines) watch() {
	ctx := context.Background()
	h.Watch(&infrastructure.BareMetalMachine{}, reconciler.Itself, ownersChanged)
	h.Watch(&infrastructure.BareMetalMachine{}, func(ctx context.Context, changed client.Object) []types.NamespacedName {
		machine, _ := changed.(*infrastructure.BareMetalMachine)
		return h.keys(ctx, waitingBeside(machine))
	}, reconciler.Changed(gaveUpChoice))
	h.Watch(&infrastructure.BareMetalCluster{}, func(ctx context.Context, cluster client.Object) []types.NamespacedName {
		return h.keys(ctx, ofBareMetalCluster(cluster))
	}, reconciler.IntentOrReadyChanged)
	h.Clusters.OnObject(func(cluster types.NamespacedName) { h.Wake(h.keys(ctx, ofCluster(cluster))...) })
	h.Machines.OnObject(func(machine types.NamespacedName) { h.Wake(h.keys(ctx, ofMachine(machine))...) })
	h.Hosts.OnObject(func(host types.NamespacedName) { h.Wake(h.keys(ctx, ofHost(host))...) })
	all := func() { h.Wake(index.Keys(ctx, h.Client, &infrastructure.BareMetalMachineList{})...) }
	h.Clusters.OnState(all)
	h.Machines.OnState(all)
	h.Hosts.OnState(all)
}

// audience is the machines that a change wakes.
type audience struct {
	among   client.ListOption
	matches func(*infrastructure.BareMetalMachine) bool
}

// A machine that gives up its choice leaves that host to the others.
func gaveUpChoice(before, after *infrastructure.BareMetalMachine) bool {
	return before.Spec.Host != nil && after.Spec.Host == nil
}

func waitingBeside(machine *infrastructure.BareMetalMachine) audience {
	return audience{takingHostsOf(hostNamespaceOf(machine)), func(m *infrastructure.BareMetalMachine) bool { return m.Spec.Host == nil }}
}

func ofBareMetalCluster(cluster client.Object) audience {
	return ofCluster(types.NamespacedName{Namespace: cluster.GetNamespace(), Name: ownerOf(cluster, clusterv1.ClusterKind)})
}

func ofCluster(cluster types.NamespacedName) audience {
	return audience{client.InNamespace(cluster.Namespace), func(m *infrastructure.BareMetalMachine) bool {
		return m.Labels[clusterv1.ClusterNameLabel] == cluster.Name
	}}
}

func ofMachine(machine types.NamespacedName) audience {
	return audience{client.InNamespace(machine.Namespace), func(m *infrastructure.BareMetalMachine) bool {
		return ownerOf(m, kindMachine) == machine.Name
	}}
}

// Any change of a host can free it, or change the counts that a waiting machine shows.
func ofHost(host types.NamespacedName) audience {
	return audience{takingHostsOf(host.Namespace), func(m *infrastructure.BareMetalMachine) bool {
		return m.Spec.Host == nil || m.Spec.Host.Name == host.Name
	}}
}

func (h *machines) keys(ctx context.Context, of audience) []types.NamespacedName {
	return index.Where(ctx, h.Client, &infrastructure.BareMetalMachineList{}, of.matches, of.among)
}
