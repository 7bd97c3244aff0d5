package capiyaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Class is a ClusterClass with its templates.
type Class struct {
	ClusterClass *ClusterClass

	InfrastructureTemplate, ControlPlaneTemplate, ControlPlaneMachineTemplate *Document
	Workers                                                                   []WorkerClass
}

// WorkerClass is a sort of worker group that a topology can have.
type WorkerClass struct {
	Name string
	// Kind is MachineDeployment or MachinePool.
	Kind                                      string
	BootstrapTemplate, InfrastructureTemplate *Document
}

// workerLists has the name of each kind's list in both a class and a topology.
var workerLists = []struct{ kind, field string }{{kindMachineDeployment, "machineDeployments"}, {kindMachinePool, "machinePools"}}

func readClass(l *ObjectLookup, document *Document) (*Class, error) {
	var errs []error
	template := func(r role, paths ...[]string) *Document {
		var refs [][]string
		for _, path := range paths {
			refs = append(refs, join(path, "templateRef"), join(path, "ref"))
		}
		r.shape = templateOnly
		found, err := r.resolve(l, document, document.firstOf(refs...)...)
		errs = append(errs, err)
		return found
	}
	class := &Class{
		ClusterClass:                versioned[*corev1beta1.ClusterClass, *corev1beta2.ClusterClass](document),
		InfrastructureTemplate:      template(role{name: "a provider's cluster template", group: infrastructureGroup, required: true}, []string{"spec", "infrastructure"}),
		ControlPlaneTemplate:        template(role{name: "a control plane template", group: controlPlaneGroup, required: true}, []string{"spec", "controlPlane"}),
		ControlPlaneMachineTemplate: template(machineTemplateRole, []string{"spec", "controlPlane", "machineInfrastructure"}),
	}
	for _, list := range workerLists {
		for _, path := range document.items("spec", "workers", list.field) {
			class.Workers = append(class.Workers, WorkerClass{
				Name: document.text(join(path, "class")...), Kind: list.kind,
				BootstrapTemplate:      template(bootstrapTemplateRole.requiredIf(true), join(path, "bootstrap"), join(path, "template", "bootstrap")),
				InfrastructureTemplate: template(machineTemplateRole.requiredIf(true), join(path, "infrastructure"), join(path, "template", "infrastructure")),
			})
		}
	}
	return class, errors.Join(errs...)
}

// ProcessClasses returns every ClusterClass of the sources, with its templates.
func ProcessClasses(lookup *ObjectLookup) (classes []*Class, _ error) {
	var errs []error
	for _, document := range lookup.core(kindClusterClass) {
		class, err := lookup.classes[document]()
		classes, errs = append(classes, class), append(errs, err)
	}
	return classes, errors.Join(errs...)
}

// ClassName returns that of a Cluster's topology, or "".
func ClassName(cluster *Document) string { return cluster.text(classNamePath(cluster)...) }

func classNamePath(cluster *Document) []string {
	return cluster.firstOf([]string{"spec", "topology", "classRef", "name"}, []string{"spec", "topology", "class"})
}

// classOf reports a dangling class only if the sources have some ClusterClass, since classes are usually installed beforehand.
func classOf(lookup *ObjectLookup, cluster *Document) (*Class, error) {
	path := classNamePath(cluster)
	switch {
	case cluster.at("spec", "topology") == nil:
		return nil, nil
	case cluster.text(path...) == "":
		return nil, cluster.Problem(ReasonInvalid, "a topology must name its ClusterClass", path...)
	case len(lookup.core(kindClusterClass)) == 0:
		return nil, nil
	}
	namespace := cmp.Or(cluster.text("spec", "topology", "classRef", "namespace"), cluster.text("spec", "topology", "classNamespace"), cluster.Key.Namespace)
	document, err := lookup.follow(cluster, Key{Group: coreGroup, Kind: kindClusterClass, Namespace: namespace, Name: cluster.text(path...)}, path)
	if err != nil {
		return nil, err
	}
	// The class's own problems are reported once, by ProcessClasses.
	class, _ := lookup.classes[document]()
	return class, nil
}

// TopologyGroup is a group of workers that a Cluster's topology describes, and Cluster API makes.
type TopologyGroup struct {
	Cluster *Cluster
	// Kind is MachineDeployment or MachinePool.
	Name, Kind, ClassName string
	// Replicas is nil if it is left to an autoscaler.
	Replicas *int64
	// Class is nil if the sources lack the ClusterClass.
	Class *WorkerClass
}

func topologyGroups(lookup *ObjectLookup, cluster *Document) (groups []TopologyGroup, _ error) {
	class, err := classOf(lookup, cluster)
	errs := []error{err}
	for _, list := range workerLists {
		for _, path := range cluster.items("spec", "topology", "workers", list.field) {
			group := TopologyGroup{
				Cluster: versioned[*corev1beta1.Cluster, *corev1beta2.Cluster](cluster), Kind: list.kind,
				Name: cluster.text(join(path, "name")...), ClassName: cluster.text(join(path, "class")...),
			}
			if replicas, set := cluster.at(join(path, "replicas")...).(int64); set {
				group.Replicas = &replicas
			}
			if class != nil {
				if i := slices.IndexFunc(class.Workers, func(w WorkerClass) bool { return w.Name == group.ClassName && w.Kind == list.kind }); i >= 0 {
					group.Class = &class.Workers[i]
				} else {
					errs = append(errs, cluster.Problem(ReasonDanglingReference, fmt.Sprintf("%s has no class %q in %s", class.ClusterClass.Key, group.ClassName, list.field), join(path, "class")...))
				}
			}
			groups = append(groups, group)
		}
	}
	return groups, errors.Join(errs...)
}
