package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// Storage is the part of the spec that buckets and entries share.
type Storage struct {
	// bucketName is the bucket's name at the provider.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	BucketName string `json:"bucketName"`

	// region of the bucket.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Region string `json:"region,omitempty"`

	// deletionPolicy says what the controller does when this object is deleted. It is Retain
	// until the hub itself deletes the object, so that a deletion in the shoot destroys nothing.
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy DataPolicy `json:"deletionPolicy,omitempty"`
}

// BackupBucketSpec describes a bucket.
type BackupBucketSpec struct {
	Request `json:",inline"`
	Storage `json:",inline"`
}

// BackupBucket asks a controller for a bucket.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=shootbucket
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Bucket,type=string,JSONPath=`.spec.bucketName`
// +kubebuilder:printcolumn:name=Region,type=string,JSONPath=`.spec.region`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BackupBucket struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BackupBucketSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status Result `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BackupBucket) CommonStatus() *common.Status { return &in.Status.Status }

// BackupBucketList is a list of BackupBuckets.
//
// +kubebuilder:object:root=true
type BackupBucketList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BackupBucket `json:"items"`
}

// Request returns the part of the spec that all kinds share.
func (in *BackupBucket) Request() *Request { return &in.Spec.Request }

// Result returns the status.
func (in *BackupBucket) Result() *Result { return &in.Status }

// BackupEntrySpec describes a part of a bucket. Its type and providerConfig are the bucket's.
type BackupEntrySpec struct {
	Request `json:",inline"`
	Storage `json:",inline"`

	// prefix is what the keys of this entry's data start with. It ends with a slash.
	// +kubebuilder:validation:MaxLength=254
	// +kubebuilder:validation:Pattern=`^[^/]+/$`
	Prefix string `json:"prefix"`

	// bucketProviderStatus is the providerStatus of the bucket.
	// +kubebuilder:validation:Type=object
	// +optional
	BucketProviderStatus *apiextensionsv1.JSON `json:"bucketProviderStatus,omitempty"`
}

// BackupEntry asks a controller to look after one prefix of a bucket.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=shootentry
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Bucket,type=string,JSONPath=`.spec.bucketName`
// +kubebuilder:printcolumn:name=Prefix,type=string,JSONPath=`.spec.prefix`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BackupEntry struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BackupEntrySpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status Result `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BackupEntry) CommonStatus() *common.Status { return &in.Status.Status }

// BackupEntryList is a list of BackupEntries.
//
// +kubebuilder:object:root=true
type BackupEntryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BackupEntry `json:"items"`
}

// Request returns the part of the spec that all kinds share.
func (in *BackupEntry) Request() *Request { return &in.Spec.Request }

// Result returns the status.
func (in *BackupEntry) Result() *Result { return &in.Status }
