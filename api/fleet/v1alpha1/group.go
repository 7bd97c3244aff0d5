// Package v1alpha1 is the API group fleet.trellis.dev: the registry of shoots, access to them, and tenants' claims on both.
//
// +kubebuilder:object:generate=true
// +groupName=fleet.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "fleet.trellis.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Shoot{}, &ShootList{},
		&AccessRequest{}, &AccessRequestList{},
		&ShootClass{}, &ShootClassList{},
		&BlueprintInstance{}, &BlueprintInstanceList{}, &ShootBinding{}, &ShootBindingList{},
		&ShootClaim{}, &ShootClaimList{},
		&AccessClaim{}, &AccessClaimList{},
		&Catalog{}, &CatalogList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
