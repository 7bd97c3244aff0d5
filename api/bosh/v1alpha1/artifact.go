package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// Archive is a release or stemcell for the Director to download.
type Archive struct {
	// version must be the one inside the archive.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	Version string `json:"version"`

	// url must lie under one of the Director's downloadFrom.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://\S+$`
	URL string `json:"url"`

	// sha1 is the checksum of the archive, as BOSH takes it: SHA-1 in hex, or sha256: and hex.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^([0-9a-f]{40}|sha256:[0-9a-f]{64})$`
	SHA1 string `json:"sha1"`
}

// ArchiveStatus says whether the Director has the release or the stemcell.
type ArchiveStatus struct {
	common.Status `json:",inline"`
}

// ReleaseSpec names a release.
type ReleaseSpec struct {
	// releaseName must be the name inside the archive.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	ReleaseName string `json:"releaseName"`

	Archive `json:",inline"`
}

// Release claims a BOSH release, which all teams of a Director share.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=releases,shortName=brel,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Release,type=string,JSONPath=`.spec.releaseName`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make an object with another name, and use that"
	Spec ReleaseSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ArchiveStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Release) CommonStatus() *common.Status { return &in.Status.Status }

// ReleaseList is a list of Releases.
//
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Release `json:"items"`
}

// BaseImageSpec names a stemcell.
type BaseImageSpec struct {
	// baseImageName must be the name inside the archive.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	BaseImageName string `json:"baseImageName"`

	Archive `json:",inline"`
}

// BaseImage claims a stemcell, which all teams of a Director share.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=baseimages,shortName=bimg,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Stemcell,type=string,JSONPath=`.spec.baseImageName`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BaseImage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make an object with another name, and use that"
	Spec BaseImageSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ArchiveStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BaseImage) CommonStatus() *common.Status { return &in.Status.Status }

// BaseImageList is a list of BaseImages.
//
// +kubebuilder:object:root=true
type BaseImageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BaseImage `json:"items"`
}
