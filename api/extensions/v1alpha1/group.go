// Package v1alpha1 is the API group extensions.trellis.dev: what the hub writes into a shoot
// for an installed controller to act on.
//
// +kubebuilder:object:generate=true
// +groupName=extensions.trellis.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "extensions.trellis.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Extension{}, &ExtensionList{},
		&BackupBucket{}, &BackupBucketList{},
		&BackupEntry{}, &BackupEntryList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
