package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/trellis-hub/trellis/api/common"
)

// Namespace holds the Secrets that these objects refer to in the shoot.
const Namespace = "trellis-extensions"

// MaxProviderStatusBytes is the largest providerStatus that the hub brings back.
const MaxProviderStatusBytes = 8 << 10

// The kinds of this group.
const (
	KindExtension    = "Extension"
	KindBackupBucket = "BackupBucket"
	KindBackupEntry  = "BackupEntry"
)

// Object is any kind of this group.
//
// +kubebuilder:object:generate=false
type Object interface {
	metav1.Object
	runtime.Object
	CommonStatus() *common.Status
	// Request returns the part of the spec that all kinds share.
	Request() *Request
	// Result returns the status.
	Result() *Result
}

// Request is the part of the spec that all kinds share. The hub writes it.
type Request struct {
	// type selects the controller, such as dns or s3.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="type cannot change"
	Type string `json:"type"`

	// providerConfig is any JSON that the controller understands.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderConfig *apiextensionsv1.JSON `json:"providerConfig,omitempty"`

	// secretRef names an immutable Secret in the namespace trellis-extensions with a
	// copy of the credentials. New credentials get a new name, and so a new generation.
	// +optional
	SecretRef *common.Reference `json:"secretRef,omitempty"`
}

// Result is the controller's answer. The controller writes it, and the hub believes
// only the conditions whose observedGeneration is current.
type Result struct {
	common.Status `json:",inline"`

	// providerStatus is any JSON of up to 8 KiB that the controller wants to report. It must hold no secret.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderStatus *apiextensionsv1.JSON `json:"providerStatus,omitempty"`

	// generatedSecretRef names a Secret that the controller has made in the
	// namespace trellis-extensions. The hub copies it to the platform.
	// +optional
	GeneratedSecretRef *common.Reference `json:"generatedSecretRef,omitempty"`
}

// DataPolicy says what becomes of stored data when its object is deleted.
// +kubebuilder:validation:Enum=Retain;Delete
type DataPolicy string

const (
	// DataRetain keeps the data.
	DataRetain DataPolicy = "Retain"
	// DataDelete destroys the data.
	DataDelete DataPolicy = "Delete"
)
