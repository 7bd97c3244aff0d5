// Package v1alpha1 is the API group install.trellis.dev: what is installed on shoots.
//
// +kubebuilder:object:generate=true
// +groupName=install.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "install.trellis.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ControllerRegistration{}, &ControllerRegistrationList{},
		&ControllerDeployment{}, &ControllerDeploymentList{},
		&DeploymentRevision{}, &DeploymentRevisionList{},
		&ControllerInstallation{}, &ControllerInstallationList{},
		&Plan{}, &PlanList{},
		&BackupBucket{}, &BackupBucketList{},
		&BackupEntry{}, &BackupEntryList{},
		&Rollout{}, &RolloutList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
