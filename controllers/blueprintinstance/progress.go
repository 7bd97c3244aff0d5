package blueprintinstance

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/blueprint"
)

func (p *pass) pending(ctx context.Context, objects []*unstructured.Unstructured) (string, error) {
	deployments, sets := &clusterv1.MachineDeploymentList{}, &clusterv1.MachineSetList{}
	for _, list := range []client.ObjectList{deployments, sets} {
		if err := p.Live.List(ctx, list, client.InNamespace(p.instance.Name)); err != nil {
			return "", err
		}
	}
	if p.cluster.Spec.Topology.IsDefined() {
		made, err := p.madeByTopology(ctx)
		if err != nil {
			return "", err
		}
		objects = append(objects, made...)
	}
	return blueprint.Live{Cluster: p.cluster, Objects: objects, Deployments: deployments.Items, Sets: sets.Items}.Pending(), nil
}

// madeByTopology returns the control plane and the groups of workers, which such a template does not have itself.
func (p *pass) madeByTopology(ctx context.Context) (made []*unstructured.Unstructured, err error) {
	if ref := p.cluster.Spec.ControlPlaneRef; ref.IsDefined() {
		mapping, err := p.Client.RESTMapper().RESTMapping(ref.GroupKind())
		if err != nil {
			return nil, err
		}
		plane := &unstructured.Unstructured{}
		plane.SetGroupVersionKind(mapping.GroupVersionKind)
		if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.instance.Name, Name: ref.Name}, plane); err != nil {
			return nil, err
		}
		made = append(made, plane)
	}
	for _, kind := range []string{"MachineDeploymentList", "MachinePoolList"} {
		groups := &unstructured.UnstructuredList{}
		groups.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(kind))
		if err := p.Live.List(ctx, groups, client.InNamespace(p.instance.Name), client.HasLabels{clusterv1.ClusterTopologyOwnedLabel}); err != nil {
			return nil, err
		}
		for i := range groups.Items {
			made = append(made, &groups.Items[i])
		}
	}
	return made, nil
}
