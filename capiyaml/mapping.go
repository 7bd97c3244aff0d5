package capiyaml

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1beta2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	kcpv1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	kcpv1beta2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	corev1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	corev1beta2 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Cluster API's own groups.
const (
	coreGroup           = "cluster.x-k8s.io"
	controlPlaneGroup   = "controlplane." + coreGroup
	bootstrapGroup      = "bootstrap." + coreGroup
	infrastructureGroup = "infrastructure." + coreGroup
	etcdGroup           = "etcdcluster." + coreGroup
)

// Cluster API's kinds, in either version.
type (
	// Cluster is a cluster.
	Cluster = Versioned[*corev1beta1.Cluster, *corev1beta2.Cluster]
	// ClusterClass is the class of a Cluster with a topology.
	ClusterClass = Versioned[*corev1beta1.ClusterClass, *corev1beta2.ClusterClass]
	// Machine is one that no control plane or group makes.
	Machine = Versioned[*corev1beta1.Machine, *corev1beta2.Machine]
	// MachineDeployment is a group of workers.
	MachineDeployment = Versioned[*corev1beta1.MachineDeployment, *corev1beta2.MachineDeployment]
	// MachinePool is a group of workers that the provider scales.
	MachinePool = Versioned[*corev1beta1.MachinePool, *corev1beta2.MachinePool]
	// KubeadmControlPlane is a control plane, typed if it is kubeadm's.
	KubeadmControlPlane = Versioned[*kcpv1beta1.KubeadmControlPlane, *kcpv1beta2.KubeadmControlPlane]
	// KubeadmConfig is a bootstrap config, typed if it is kubeadm's.
	KubeadmConfig = Versioned[*bootstrapv1beta1.KubeadmConfig, *bootstrapv1beta2.KubeadmConfig]
	// KubeadmConfigTemplate is a template for those, typed if it is kubeadm's.
	KubeadmConfigTemplate = Versioned[*bootstrapv1beta1.KubeadmConfigTemplate, *bootstrapv1beta2.KubeadmConfigTemplate]
)

// Mapping says that a kind is read into the Go type T. Its zero value maps nothing.
type Mapping[T client.Object] struct {
	kind schema.GroupVersionKind
	make func() T
}

// AnyMapping is a Mapping of any type.
type AnyMapping interface {
	entry() (schema.GroupVersionKind, func() client.Object)
}

// NewMapping maps a kind to *T, as in NewMapping[infrav1.DockerCluster](gvk). Without a version, it maps them all.
func NewMapping[T any, P interface {
	*T
	client.Object
}](kind schema.GroupVersionKind) Mapping[P] {
	return Mapping[P]{kind: kind, make: func() P { return new(T) }}
}

// AnyKind stands in for a provider's mapping where the provider is unknown. Its objects are then unstructured.
func AnyKind() Mapping[*unstructured.Unstructured] { return Mapping[*unstructured.Unstructured]{} }

func (m Mapping[T]) entry() (schema.GroupVersionKind, func() client.Object) {
	if m.make == nil {
		return m.kind, nil
	}
	return m.kind, func() client.Object { return m.make() }
}

// bothVersions maps one of Cluster API's kinds.
func bothVersions[A, B any, PA interface {
	*A
	client.Object
}, PB interface {
	*B
	client.Object
}](group, kind string) []AnyMapping {
	return []AnyMapping{
		NewMapping[A, PA](schema.GroupVersionKind{Group: group, Version: "v1beta1", Kind: kind}),
		NewMapping[B, PB](schema.GroupVersionKind{Group: group, Version: "v1beta2", Kind: kind}),
	}
}

func sharedMappings() []AnyMapping {
	return slices.Concat(
		bothVersions[corev1beta1.Cluster, corev1beta2.Cluster](coreGroup, kindCluster),
		bothVersions[corev1beta1.ClusterClass, corev1beta2.ClusterClass](coreGroup, kindClusterClass),
		bothVersions[corev1beta1.Machine, corev1beta2.Machine](coreGroup, kindMachine),
		bothVersions[bootstrapv1beta1.KubeadmConfig, bootstrapv1beta2.KubeadmConfig](bootstrapGroup, "KubeadmConfig"),
	)
}

// RegisterControlPlaneMappings adds Cluster API's own kinds that a control plane has.
func RegisterControlPlaneMappings(parser *Parser) error {
	return parser.RegisterMappings(slices.Concat(
		sharedMappings(),
		bothVersions[kcpv1beta1.KubeadmControlPlane, kcpv1beta2.KubeadmControlPlane](controlPlaneGroup, "KubeadmControlPlane"),
		bothVersions[kcpv1beta1.KubeadmControlPlaneTemplate, kcpv1beta2.KubeadmControlPlaneTemplate](controlPlaneGroup, "KubeadmControlPlaneTemplate"),
	)...)
}

// RegisterWorkerMappings adds Cluster API's own kinds that workers have. One parser can have both sets.
func RegisterWorkerMappings(parser *Parser) error {
	return parser.RegisterMappings(slices.Concat(
		sharedMappings(),
		bothVersions[corev1beta1.MachineDeployment, corev1beta2.MachineDeployment](coreGroup, kindMachineDeployment),
		bothVersions[corev1beta1.MachinePool, corev1beta2.MachinePool](coreGroup, kindMachinePool),
		bothVersions[bootstrapv1beta1.KubeadmConfigTemplate, bootstrapv1beta2.KubeadmConfigTemplate](bootstrapGroup, "KubeadmConfigTemplate"),
	)...)
}

const (
	kindCluster           = "Cluster"
	kindClusterClass      = "ClusterClass"
	kindMachine           = "Machine"
	kindMachineDeployment = "MachineDeployment"
	kindMachinePool       = "MachinePool"
)
