package capiyaml

import (
	"errors"
	"slices"

	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1beta2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// SingleMachine is a Machine that the sources have themselves.
type SingleMachine struct {
	Machine *Machine
	// ClusterName is its spec.clusterName.
	ClusterName    string
	Infrastructure *Document
	// KubeadmConfig is nil if the Machine names a Secret with bootstrap data.
	KubeadmConfig *KubeadmConfig
}

func singleMachine(lookup *ObjectLookup, document *Document) (SingleMachine, error) {
	infrastructure, infrastructureErr := machineRole.resolve(lookup, document, "spec", "infrastructureRef")
	config, configErr := bootstrapOf(bootstrapRole, lookup, document, []string{"spec"})
	return SingleMachine{
		Machine: versioned[*corev1beta1.Machine, *corev1beta2.Machine](document), ClusterName: document.text("spec", "clusterName"),
		Infrastructure: infrastructure, KubeadmConfig: versioned[*bootstrapv1beta1.KubeadmConfig, *bootstrapv1beta2.KubeadmConfig](config),
	}, errors.Join(infrastructureErr, configErr)
}

// bootstrapOf follows the configRef of a machine's spec, for which a dataSecretName can stand.
func bootstrapOf(r role, lookup *ObjectLookup, from *Document, spec []string) (*Document, error) {
	hasData := from.at(join(spec, "bootstrap", "dataSecretName")...) != nil
	return r.requiredIf(!hasData).resolve(lookup, from, join(spec, "bootstrap", "configRef")...)
}

func isControlPlane(machine *Document) bool {
	return machine.at("metadata", "labels", corev1beta2.MachineControlPlaneLabel) != nil
}

func (l *ObjectLookup) controlPlaneMachines(cluster *Document) []*Document {
	return slices.DeleteFunc(slices.Clone(l.members[cluster.Key.Name]), func(machine *Document) bool {
		own, _ := clusterOf(l, machine)
		return own != cluster
	})
}
