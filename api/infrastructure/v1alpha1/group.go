// Package v1alpha1 is the API group infrastructure.trellis.dev: a Cluster API provider for Metal3's hosts.
//
// +kubebuilder:object:generate=true
// +groupName=infrastructure.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "infrastructure.trellis.dev", Version: "v1alpha1"}

// The kinds that Cluster API's objects refer to.
const (
	KindBareMetalCluster = "BareMetalCluster"
	KindBareMetalMachine = "BareMetalMachine"
)

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&BareMetalCluster{}, &BareMetalClusterList{}, &BareMetalClusterTemplate{}, &BareMetalClusterTemplateList{},
		&BareMetalMachine{}, &BareMetalMachineList{}, &BareMetalMachineTemplate{}, &BareMetalMachineTemplateList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Initialization is what Cluster API waits for.
type Initialization struct {
	// provisioned stays true once it has been.
	// +optional
	Provisioned bool `json:"provisioned,omitempty"`
}

// TemplateMetadata is the metadata that a template can have.
type TemplateMetadata struct {
	// labels of each copy.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// annotations of each copy.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}
