package capiyaml

import (
	"errors"

	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1beta2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Workers are those of every cluster in the sources, in their order, for a provider whose machine template is an M.
type Workers[M client.Object] struct {
	Groups         []WorkerGroup[M]
	TopologyGroups []TopologyGroup
	// Machines are those without the control plane label that the sources have themselves.
	Machines []SingleMachine
}

// WorkerGroup is a MachineDeployment or a MachinePool. A part is nil if the group has none, or if a problem was reported for it.
type WorkerGroup[M client.Object] struct {
	// Document is the MachineDeployment or the MachinePool.
	*Document
	// ClusterName is its spec.clusterName, and Cluster is nil if the sources lack that.
	ClusterName string
	Cluster     *Cluster

	MachineDeployment *MachineDeployment
	// KubeadmConfigTemplate is also set, untyped, for a template of another bootstrap provider.
	KubeadmConfigTemplate   *KubeadmConfigTemplate
	ProviderMachineTemplate *Typed[M]

	// A pool refers to objects, and not to templates.
	MachinePool         *MachinePool
	KubeadmConfig       *KubeadmConfig
	ProviderMachinePool *Document
}

// WorkersBuilder builds Workers.
type WorkersBuilder[M client.Object] struct {
	Workers Workers[M]
}

// NewWorkersParserAndBuilder returns both for one provider.
func NewWorkersParserAndBuilder[M client.Object](machineTemplate Mapping[M]) (*Parser, *WorkersBuilder[M], error) {
	parser := NewParser()
	if err := errors.Join(RegisterWorkerMappings(parser), parser.RegisterMappings(machineTemplate)); err != nil {
		return nil, nil, err
	}
	return parser, &WorkersBuilder[M]{}, nil
}

// BuildFromParsed replaces what the builder holds.
func (b *WorkersBuilder[M]) BuildFromParsed(lookup *ObjectLookup) error {
	b.Workers = Workers[M]{}
	return ProcessWorkers(&b.Workers, lookup)
}

// ProcessWorkers adds every worker of the sources.
func ProcessWorkers[M client.Object](workers *Workers[M], lookup *ObjectLookup) error {
	var errs []error
	for _, document := range lookup.documents {
		if document.Key.Group != coreGroup {
			continue
		}
		switch document.Key.Kind {
		case kindMachineDeployment, kindMachinePool:
			group := WorkerGroup[M]{}
			errs = append(errs, ProcessWorkerGroup(&group, document, lookup))
			workers.Groups = append(workers.Groups, group)
		case kindCluster:
			groups, err := topologyGroups(lookup, document)
			workers.TopologyGroups, errs = append(workers.TopologyGroups, groups...), append(errs, err)
		case kindMachine:
			_, clusterErr := clusterOf(lookup, document)
			machine, err := singleMachine(lookup, document)
			if errs = append(errs, clusterErr, err); !isControlPlane(document) {
				workers.Machines = append(workers.Machines, machine)
			}
		}
	}
	return errors.Join(errs...)
}

// ProcessWorkerGroup sets a group from a MachineDeployment or a MachinePool.
func ProcessWorkerGroup[M client.Object](group *WorkerGroup[M], document *Document, lookup *ObjectLookup) error {
	if document == nil {
		return nil
	}
	if document.Key.Group != coreGroup || document.Key.Kind != kindMachineDeployment && document.Key.Kind != kindMachinePool {
		return document.Problem(ReasonWrongType, "it is not a MachineDeployment or a MachinePool", "kind")
	}
	cluster, clusterErr := clusterOf(lookup, document)
	*group = WorkerGroup[M]{Document: document, ClusterName: document.text("spec", "clusterName"), Cluster: versioned[*corev1beta1.Cluster, *corev1beta2.Cluster](cluster)}

	spec := []string{"spec", "template", "spec"}
	var config *Document
	var configErr, providerErr error
	if document.Key.Kind == kindMachinePool {
		group.MachinePool = versioned[*corev1beta1.MachinePool, *corev1beta2.MachinePool](document)
		config, configErr = bootstrapOf(bootstrapRole, lookup, document, spec)
		group.KubeadmConfig = versioned[*bootstrapv1beta1.KubeadmConfig, *bootstrapv1beta2.KubeadmConfig](config)
		group.ProviderMachinePool, providerErr = machineRole.resolve(lookup, document, join(spec, "infrastructureRef")...)
	} else {
		group.MachineDeployment = versioned[*corev1beta1.MachineDeployment, *corev1beta2.MachineDeployment](document)
		config, configErr = bootstrapOf(bootstrapTemplateRole, lookup, document, spec)
		group.KubeadmConfigTemplate = versioned[*bootstrapv1beta1.KubeadmConfigTemplate, *bootstrapv1beta2.KubeadmConfigTemplate](config)
		group.ProviderMachineTemplate, providerErr = resolveAs[M](machineTemplateRole.requiredIf(true), lookup, document, join(spec, "infrastructureRef")...)
	}
	return errors.Join(clusterErr, configErr, providerErr)
}
