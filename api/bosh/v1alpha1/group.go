// Package v1alpha1 is the API group bosh.trellis.dev: Directors for operators, and VM deployments for tenants.
//
// +kubebuilder:object:generate=true
// +groupName=bosh.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "bosh.trellis.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Director{}, &DirectorList{}, &Compilation{}, &CompilationList{}, &Upload{}, &UploadList{},
		&Team{}, &TeamList{}, &Release{}, &ReleaseList{}, &BaseImage{}, &BaseImageList{},
		&AZ{}, &AZList{}, &Network{}, &NetworkList{}, &Extension{}, &ExtensionList{},
		&Role{}, &RoleList{}, &Deployment{}, &DeploymentList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
