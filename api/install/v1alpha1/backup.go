package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

// ConditionProvisioned on a BackupBucket or BackupEntry is true once its controller has
// reported it ready. Unlike Ready, it stays true while the shoot is away or a deletion waits.
const ConditionProvisioned = "Provisioned"

// AnnotationPhase on a BackupBucket or BackupEntry records how far the hub has gone, so that it survives a restore.
const AnnotationPhase = "install.trellis.dev/phase"

// The values of AnnotationPhase.
const (
	// PhaseRequested means that the shoot's controller may have made something.
	PhaseRequested = "Requested"
	// PhaseDeleting means that the controller has been told to destroy the data.
	PhaseDeleting = "Deleting"
)

// BackupLifecycle is the part of the spec that buckets and entries share.
type BackupLifecycle struct {
	// shootRef names the Shoot in this namespace whose controller does the work.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="shootRef cannot change"
	ShootRef common.Reference `json:"shootRef"`

	// deletionPolicy says whether deleting this object keeps the data (Retain) or destroys it (Delete).
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy extensions.DataPolicy `json:"deletionPolicy,omitempty"`

	// deletionGracePeriod is how long a deletion waits before it begins. Until
	// then, this field and deletionPolicy can still be changed.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('8760h')",message="deletionGracePeriod is at most 8760h"
	// +optional
	DeletionGracePeriod *metav1.Duration `json:"deletionGracePeriod,omitempty"`
}

// BackupBucketSpec describes a bucket.
// +kubebuilder:validation:XValidation:rule="has(self.bucketName) == has(oldSelf.bucketName) && (!has(self.bucketName) || self.bucketName == oldSelf.bucketName)",message="bucketName cannot change"
type BackupBucketSpec struct {
	BackupLifecycle `json:",inline"`

	// provider says where the bucket is.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="provider cannot change"
	Provider BackupProvider `json:"provider"`

	// bucketName is the bucket's name at the provider. It defaults to this object's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	BucketName string `json:"bucketName,omitempty"`

	// providerConfig is any JSON that the provider's controller understands.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderConfig *apiextensionsv1.JSON `json:"providerConfig,omitempty"`

	// credentialsRef names a Secret in this namespace, which is copied to the shoot.
	// +optional
	CredentialsRef *common.Reference `json:"credentialsRef,omitempty"`
}

// BackupProvider is a kind of object storage, and a place in it.
type BackupProvider struct {
	// type, such as s3.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Type string `json:"type"`

	// region of the bucket.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Region string `json:"region,omitempty"`
}

// BackupStatus is the result of the shoot's controller.
type BackupStatus struct {
	common.Status         `json:",inline"`
	common.ProviderResult `json:",inline"`
}

// BackupBucket is a bucket in object storage, which a controller in a shoot looks after.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis,shortName=bucket;bkbucket
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.shootRef.name`
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.provider.type`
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
	Status BackupStatus `json:"status,omitzero"`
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

// BackupEntrySpec describes a part of a bucket.
type BackupEntrySpec struct {
	BackupLifecycle `json:",inline"`

	// bucketRef names a BackupBucket in this namespace. If that belongs to another
	// shoot, the Secret generated for it, or else its credentials, are copied to this one too.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="bucketRef cannot change"
	BucketRef common.Reference `json:"bucketRef"`
}

// BackupEntry is the data in a bucket whose keys start with this object's name and a slash.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis,shortName=entry;bkentry
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.shootRef.name`
// +kubebuilder:printcolumn:name=Bucket,type=string,JSONPath=`.spec.bucketRef.name`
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
	Status BackupStatus `json:"status,omitzero"`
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
