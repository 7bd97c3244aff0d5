// Package metal has a small view of Metal3's BareMetalHost, and the provider's decisions about hosts.
//
// The view lacks most fields, so a host is only ever patched.
//
// +kubebuilder:object:generate=true
package metal

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
)

// GroupVersion is Metal3's.
var GroupVersion = schema.GroupVersion{Group: "metal3.io", Version: "v1alpha1"}

// AddToScheme registers the view.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &BareMetalHost{}, &BareMetalHostList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Labels and annotations of a host.
const (
	LabelFailureDomain  = "infrastructure.cluster.x-k8s.io/failure-domain"
	AnnotationPaused    = "baremetalhost.metal3.io/paused"
	AnnotationStatus    = "baremetalhost.metal3.io/status"
	AnnotationDetached  = "baremetalhost.metal3.io/detached"
	AnnotationUnhealthy = "capm3.metal3.io/unhealthy"
)

// The provisioning states that the provider tells apart.
const (
	StateInspecting     = "inspecting"
	StatePreparing      = "preparing"
	StateAvailable      = "available"
	StateProvisioning   = "provisioning"
	StateProvisioned    = "provisioned"
	StateDeprovisioning = "deprovisioning"
	// stateReady is an earlier name of StateAvailable.
	stateReady = "ready"
)

// BareMetalHost is a server.
//
// +kubebuilder:object:root=true
type BareMetalHost struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   HostSpec   `json:"spec"`
	Status HostStatus `json:"status,omitzero"`
}

// HostSpec has the fields that a consumer sets or heeds.
type HostSpec struct {
	ConsumerRef           *corev1.ObjectReference `json:"consumerRef,omitempty"`
	Image                 *infrastructure.Image   `json:"image,omitempty"`
	CustomDeploy          *CustomDeploy           `json:"customDeploy,omitempty"`
	UserData              *corev1.SecretReference `json:"userData,omitempty"`
	Online                bool                    `json:"online"`
	DisablePowerOff       bool                    `json:"disablePowerOff,omitempty"`
	ExternallyProvisioned bool                    `json:"externallyProvisioned,omitempty"`
}

// CustomDeploy provisions a host without an image.
type CustomDeploy struct {
	Method string `json:"method"`
}

// HostStatus has the fields that a machine mirrors.
type HostStatus struct {
	Provisioning Provisioning `json:"provisioning"`
	ErrorType    string       `json:"errorType,omitempty"`
	ErrorMessage string       `json:"errorMessage"`
	PoweredOn    bool         `json:"poweredOn"`
	Hardware     Hardware     `json:"hardware,omitzero"`
}

// Provisioning says how far a host is.
type Provisioning struct {
	State string `json:"state"`
}

// Hardware is what inspection has found.
type Hardware struct {
	Hostname string `json:"hostname,omitempty"`
	NICs     []NIC  `json:"nics,omitempty"`
}

// NIC is a network interface.
type NIC struct {
	IP string `json:"ip,omitempty"`
}

// BareMetalHostList is a list of hosts.
//
// +kubebuilder:object:root=true
type BareMetalHostList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BareMetalHost `json:"items"`
}
