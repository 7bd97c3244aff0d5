package capiyaml

import (
	"errors"
	"strings"

	kcpv1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	kcpv1beta2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ControlPlane is a Cluster with all but its workers, for a provider whose cluster is a C and whose machine
// template is an M. A part is nil if the Cluster has none, or if a problem was reported for it.
type ControlPlane[C, M client.Object] struct {
	Cluster         *Cluster
	ProviderCluster *Typed[C]

	// KubeadmControlPlane is also set, untyped, for a control plane of another kind.
	KubeadmControlPlane         *KubeadmControlPlane
	ControlPlaneMachineTemplate *Typed[M]
	// Machines are those with the control plane label that the sources have themselves.
	Machines []SingleMachine

	// EtcdCluster is the target of spec.managedExternalEtcdRef, which only EKS Anywhere's Cluster API has.
	EtcdCluster         *Document
	EtcdMachineTemplate *Typed[M]

	// Class is that of a Cluster with a topology, if the sources have it.
	Class *Class
}

// ControlPlaneBuilder builds the ControlPlane of every Cluster.
type ControlPlaneBuilder[C, M client.Object] struct {
	// ControlPlanes are in the order of the sources.
	ControlPlanes []*ControlPlane[C, M]
	// Classes are all in the sources, whether or not a Cluster uses them.
	Classes []*Class
}

// NewControlPlaneParserAndBuilder returns both for one provider.
func NewControlPlaneParserAndBuilder[C, M client.Object](providerCluster Mapping[C], machineTemplate Mapping[M]) (*Parser, *ControlPlaneBuilder[C, M], error) {
	parser := NewParser()
	if err := errors.Join(RegisterControlPlaneMappings(parser), parser.RegisterMappings(providerCluster, machineTemplate)); err != nil {
		return nil, nil, err
	}
	return parser, &ControlPlaneBuilder[C, M]{}, nil
}

// BuildFromParsed replaces what the builder holds.
func (b *ControlPlaneBuilder[C, M]) BuildFromParsed(lookup *ObjectLookup) error {
	classes, err := ProcessClasses(lookup)
	b.ControlPlanes, b.Classes = nil, classes
	errs := []error{err}
	for _, cluster := range lookup.core(kindCluster) {
		cp := &ControlPlane[C, M]{}
		errs = append(errs, ProcessCluster(cp, cluster, lookup), ProcessProviderCluster(cp, lookup), ProcessKubeadmControlPlane(cp, lookup), ProcessEtcdCluster(cp, lookup))
		b.ControlPlanes = append(b.ControlPlanes, cp)
	}
	return errors.Join(errs...)
}

// ProcessCluster sets the Cluster, its class and its own control plane Machines. It comes before the other steps.
func ProcessCluster[C, M client.Object](cp *ControlPlane[C, M], cluster *Document, lookup *ObjectLookup) (err error) {
	if cluster == nil {
		return nil
	}
	if cluster.Key.Group != coreGroup || cluster.Key.Kind != kindCluster {
		return cluster.Problem(ReasonWrongType, "it is not a Cluster", "kind")
	}
	cp.Cluster, cp.Machines = versioned[*corev1beta1.Cluster, *corev1beta2.Cluster](cluster), nil
	cp.Class, err = classOf(lookup, cluster)
	errs := []error{err}
	for _, document := range lookup.controlPlaneMachines(cluster) {
		machine, err := singleMachine(lookup, document)
		cp.Machines, errs = append(cp.Machines, machine), append(errs, err)
	}
	return errors.Join(errs...)
}

func (cp *ControlPlane[C, M]) cluster() *Document {
	if cp.Cluster == nil {
		return nil
	}
	return cp.Cluster.Document
}

// ProcessProviderCluster follows the Cluster's infrastructureRef.
func ProcessProviderCluster[C, M client.Object](cp *ControlPlane[C, M], lookup *ObjectLookup) (err error) {
	path := []string{"spec", "infrastructureRef"}
	// Some managed providers name their control plane here too.
	if shared, _ := lookup.Resolve(cp.cluster(), path...); shared != nil {
		if controlPlane, _ := lookup.Resolve(cp.cluster(), "spec", "controlPlaneRef"); shared == controlPlane && controlPlaneRole.fits(shared.Key) && !isKubeadm(shared) {
			cp.ProviderCluster, err = as[C](shared, cp.cluster(), path)
			return err
		}
	}
	cp.ProviderCluster, err = resolveAs[C](providerClusterRole, lookup, cp.cluster(), path...)
	return err
}

func isKubeadm(controlPlane *Document) bool {
	return controlPlane.Key.Group == controlPlaneGroup && controlPlane.Key.Kind == "KubeadmControlPlane"
}

// ProcessKubeadmControlPlane follows the Cluster's controlPlaneRef, and that control plane's reference to its machine template.
func ProcessKubeadmControlPlane[C, M client.Object](cp *ControlPlane[C, M], lookup *ObjectLookup) error {
	// Providers with one group for all their kinds have their control plane in it.
	anyProvider := controlPlaneRole
	if found, _ := lookup.Resolve(cp.cluster(), "spec", "controlPlaneRef"); found != nil && found.Key.Group == infrastructureGroup && strings.HasSuffix(found.Key.Kind, "ControlPlane") {
		anyProvider.group = infrastructureGroup
	}
	controlPlane, err := anyProvider.resolve(lookup, cp.cluster(), "spec", "controlPlaneRef")
	cp.KubeadmControlPlane, cp.ControlPlaneMachineTemplate = versioned[*kcpv1beta1.KubeadmControlPlane, *kcpv1beta2.KubeadmControlPlane](controlPlane), nil
	if controlPlane == nil {
		return err
	}
	path := controlPlane.firstOf([]string{"spec", "machineTemplate", "spec", "infrastructureRef"}, []string{"spec", "machineTemplate", "infrastructureRef"}, []string{"spec", "infrastructureTemplate"})
	// A KubeadmControlPlane in one version with the field of the other has none.
	switch {
	case cp.KubeadmControlPlane.V1Beta1 != nil:
		path = []string{"spec", "machineTemplate", "infrastructureRef"}
	case cp.KubeadmControlPlane.V1Beta2 != nil:
		path = []string{"spec", "machineTemplate", "spec", "infrastructureRef"}
	}
	cp.ControlPlaneMachineTemplate, err = resolveAs[M](machineTemplateRole.requiredIf(isKubeadm(controlPlane)), lookup, controlPlane, path...)
	return err
}

// ProcessEtcdCluster follows the Cluster's managedExternalEtcdRef, and that etcd cluster's reference to its machine template.
func ProcessEtcdCluster[C, M client.Object](cp *ControlPlane[C, M], lookup *ObjectLookup) error {
	var etcdErr, templateErr error
	cp.EtcdCluster, etcdErr = etcdRole.resolve(lookup, cp.cluster(), "spec", "managedExternalEtcdRef")
	cp.EtcdMachineTemplate, templateErr = resolveAs[M](machineTemplateRole.requiredIf(true), lookup, cp.EtcdCluster, "spec", "infrastructureTemplate")
	return errors.Join(etcdErr, templateErr)
}
