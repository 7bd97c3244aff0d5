package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationDirectorUUID records which Director an object has met. Remove it to accept another.
const AnnotationDirectorUUID = "bosh.trellis.dev/uuid"

// SecretKeyReference names a key of a Secret in the hub's namespace.
type SecretKeyReference struct {
	common.Reference `json:",inline"`

	// key in the Secret's data.
	// +kubebuilder:default=secret
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// DirectorSpec says how to reach a Director, and who may use it.
type DirectorSpec struct {
	// url of the Director, such as https://192.0.2.6:25555.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^https://[^/?#@\s]+(/[^?#\s]*)?$`
	URL string `json:"url"`

	// caCert is the PEM of the Director's CA. Without it, the system's CAs count.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CACert string `json:"caCert,omitempty"`

	// uaaURL is that of its UAA.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^https://[^/?#@\s]+(/[^?#\s]*)?$`
	UAAURL string `json:"uaaURL"`

	// uaaCACert is the PEM of UAA's CA, if that is not caCert.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	UAACACert string `json:"uaaCACert,omitempty"`

	// uaaClient is the hub's identity. It needs the authorities bosh.admin and clients.admin, and nobody else may use it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	UAAClient string `json:"uaaClient"`

	// uaaClientSecretRef holds that client's secret.
	UAAClientSecretRef SecretKeyReference `json:"uaaClientSecretRef"`

	// namespaceSelector says which namespaces of the onboarding cluster may have a Team.
	// An empty one admits all.
	NamespaceSelector metav1.LabelSelector `json:"namespaceSelector"`

	// downloadFrom lists the URLs under which tenants may have the Director download releases and stemcells.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^https?://[^/?#@\s]+(/[^?#\s]*)?$`
	// +optional
	DownloadFrom []string `json:"downloadFrom,omitempty"`

	// cloudProperties narrows what tenants may tell the CPI. Without it, they may set any key.
	// +optional
	CloudProperties *CloudPropertyPolicy `json:"cloudProperties,omitempty"`

	// checkInterval is how often the hub checks that all it has made is still there.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('100ms')",message="it must be at least 100ms"
	// +kubebuilder:default="2m"
	// +optional
	CheckInterval *metav1.Duration `json:"checkInterval,omitempty"`

	// requestTimeout bounds each request. A task whose request got no answer is sought for twice as long before it is posted again.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('100ms')",message="it must be at least 100ms"
	// +kubebuilder:default="30s"
	// +optional
	RequestTimeout *metav1.Duration `json:"requestTimeout,omitempty"`

	// queuedWarningAfter is how long a task may stay queued before it is flagged.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('100ms')",message="it must be at least 100ms"
	// +kubebuilder:default="5m"
	// +optional
	QueuedWarningAfter *metav1.Duration `json:"queuedWarningAfter,omitempty"`
}

// CloudPropertyPolicy narrows tenants' cloudProperties.
type CloudPropertyPolicy struct {
	// allowedKeys are the top-level keys that they may have.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=128
	// +optional
	AllowedKeys []string `json:"allowedKeys,omitempty"`
}

// DirectorStatus is what the Director has told.
type DirectorStatus struct {
	common.Status `json:",inline"`

	// name of the Director.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Name string `json:"name,omitempty"`

	// version of the Director.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Version string `json:"version,omitempty"`

	// teams is the number of namespaces that have joined.
	// +optional
	Teams int32 `json:"teams,omitempty"`

	// canCompile is true if a cloud config that all teams share has a compilation block.
	// +optional
	CanCompile bool `json:"canCompile,omitempty"`
}

// Director registers a BOSH Director for tenants to use.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,path=directors,shortName=bdir,categories=trellis
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name=Teams,type=integer,JSONPath=`.status.teams`
// +kubebuilder:printcolumn:name=URL,type=string,priority=1,JSONPath=`.spec.url`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Director struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DirectorSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status DirectorStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Director) CommonStatus() *common.Status { return &in.Status.Status }

// DirectorList is a list of Directors.
//
// +kubebuilder:object:root=true
type DirectorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Director `json:"items"`
}
