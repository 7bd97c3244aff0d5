// Package v1alpha1 is the API group services.trellis.dev: what tenants can order for a claimed shoot.
//
// +kubebuilder:object:generate=true
// +groupName=services.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "services.trellis.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Crossplane{}, &CrossplaneList{},
		&CrossplaneInstance{}, &CrossplaneInstanceList{},
		&ProviderConfig{}, &ProviderConfigList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
