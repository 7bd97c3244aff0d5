package blueprint

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/capiyaml"
)

func (in *inspection) object(d *capiyaml.Document) *Object {
	if d == nil {
		return nil
	}
	in.shown[d] = true
	return &Object{Kind: d.Key.Kind, Name: d.Key.Name, Namespace: d.Key.Namespace, Position: d.Position}
}

func ofTyped(typed *capiyaml.Typed[untyped]) *capiyaml.Document {
	return cmp.Or(typed, &capiyaml.Typed[untyped]{}).Document
}

func ofVersioned[A, B client.Object](versioned *capiyaml.Versioned[A, B]) *capiyaml.Document {
	return cmp.Or(versioned, &capiyaml.Versioned[A, B]{}).Document
}

// field reads from a document of any kind. What is missing, or of another type, is nil.
func field[T string | int64](d *capiyaml.Document, path ...string) *T {
	content, err := d.Unstructured()
	if err != nil {
		return nil
	}
	found, _, _ := unstructured.NestedFieldNoCopy(content.Object, path...)
	if value, fits := found.(T); fits {
		return &value
	}
	return nil
}

func (in *inspection) machines(d, bootstrap, template *capiyaml.Document) *Machines {
	if d == nil {
		return nil
	}
	return &Machines{
		Object: *in.object(d), Replicas: field[int64](d, "spec", "replicas"), Bootstrap: in.object(bootstrap), MachineTemplate: in.object(template),
		Version: *cmp.Or(field[string](d, "spec", "version"), field[string](d, "spec", "template", "spec", "version"), new("")),
	}
}

func (in *inspection) cluster(cp *capiyaml.ControlPlane[untyped, untyped]) Cluster {
	d := cp.Cluster.Document
	cluster := Cluster{
		Object: *in.object(d), Class: capiyaml.ClassName(d), Infrastructure: in.object(ofTyped(cp.ProviderCluster)),
		ControlPlane: in.machines(ofVersioned(cp.KubeadmControlPlane), nil, ofTyped(cp.ControlPlaneMachineTemplate)),
		Etcd:         in.machines(cp.EtcdCluster, nil, ofTyped(cp.EtcdMachineTemplate)),
		Machines:     []Machines{}, WorkerGroups: []WorkerGroup{},
	}
	for _, machine := range cp.Machines {
		cluster.Machines = append(cluster.Machines, *in.machines(machine.Machine.Document, ofVersioned(machine.KubeadmConfig), machine.Infrastructure))
	}
	if cluster.Class == "" || cluster.ControlPlane != nil {
		return cluster
	}
	class := cmp.Or(cp.Class, &capiyaml.Class{})
	cluster.Infrastructure = cmp.Or(cluster.Infrastructure, in.object(class.InfrastructureTemplate))
	cluster.ControlPlane = &Machines{
		Object:   *cmp.Or(in.object(class.ControlPlaneTemplate), &Object{Kind: "Topology", Name: d.Key.Name, Namespace: d.Key.Namespace, Position: d.Position}),
		Replicas: field[int64](d, "spec", "topology", "controlPlane", "replicas"), Version: *cmp.Or(field[string](d, "spec", "topology", "version"), new("")),
		MachineTemplate: in.object(class.ControlPlaneMachineTemplate),
	}
	return cluster
}

func (in *inspection) group(group capiyaml.WorkerGroup[untyped]) WorkerGroup {
	bootstrap := cmp.Or(ofVersioned(group.KubeadmConfigTemplate), ofVersioned(group.KubeadmConfig))
	return WorkerGroup{Machines: *in.machines(group.Document, bootstrap, cmp.Or(ofTyped(group.ProviderMachineTemplate), group.ProviderMachinePool)), Cluster: group.ClusterName}
}

func (in *inspection) topologyGroup(group capiyaml.TopologyGroup) WorkerGroup {
	class, cluster := cmp.Or(group.Class, &capiyaml.WorkerClass{}), group.Cluster
	return WorkerGroup{Cluster: cluster.Key.Name, Class: group.ClassName, Machines: Machines{
		Object:   Object{Kind: group.Kind, Name: group.Name, Namespace: cluster.Key.Namespace, Position: cluster.Position},
		Replicas: group.Replicas, Bootstrap: in.object(class.BootstrapTemplate), MachineTemplate: in.object(class.InfrastructureTemplate),
	}}
}

func (in *inspection) class(class *capiyaml.Class) Class {
	described := Class{
		Object: *in.object(class.ClusterClass.Document), Infrastructure: in.object(class.InfrastructureTemplate), Workers: []Machines{},
		ControlPlane: in.machines(class.ControlPlaneTemplate, nil, class.ControlPlaneMachineTemplate),
	}
	for _, worker := range class.Workers {
		described.Workers = append(described.Workers, Machines{
			Object:    Object{Kind: worker.Kind, Name: worker.Name, Position: described.Position},
			Bootstrap: in.object(worker.BootstrapTemplate), MachineTemplate: in.object(worker.InfrastructureTemplate),
		})
	}
	return described
}
