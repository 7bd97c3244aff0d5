package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// DeploymentPolicy says which of the selected shoots get a registration.
// +kubebuilder:validation:Enum=Always
type DeploymentPolicy string

// PolicyAlways installs on every selected shoot.
const PolicyAlways DeploymentPolicy = "Always"

// ReasonDeploymentInvalid is the reason of a registration whose deployment is stalled.
const ReasonDeploymentInvalid = "DeploymentInvalid"

// KindExtension is the resource kind that a Shoot's extensions stand for.
const KindExtension = "Extension"

// ControllerRegistrationSpec says which shoots get a deployment.
type ControllerRegistrationSpec struct {
	// resources are the kind and type pairs that the installed controller serves.
	// +listType=map
	// +listMapKey=kind
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Resources []ServedResource `json:"resources,omitempty"`

	// deployment says what is installed, and where.
	Deployment RegistrationDeployment `json:"deployment"`
}

// ServedResource is a kind and type pair.
type ServedResource struct {
	// kind, such as Extension.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// type, such as dns.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Type string `json:"type"`
}

// RegistrationDeployment ties a ControllerDeployment to shoots.
type RegistrationDeployment struct {
	// deploymentRef names the ControllerDeployment.
	DeploymentRef common.Reference `json:"deploymentRef"`

	// policy Always installs on every selected shoot.
	Policy DeploymentPolicy `json:"policy"`

	// shootSelector selects Shoots by label, in all namespaces. Without it, all are selected.
	// +optional
	ShootSelector *metav1.LabelSelector `json:"shootSelector,omitempty"`

	// trust lists the kinds of shoot that may be reached. List Tenant only if
	// tenants may read everything in the release.
	// +listType=set
	// +kubebuilder:default={Operator}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +optional
	Trust []fleet.Trust `json:"trust,omitempty"`
}

// ControllerRegistrationStatus sums up the fleet. Its size does not grow with it.
type ControllerRegistrationStatus struct {
	common.Status `json:",inline"`

	// revisionRef names the DeploymentRevision that the counts refer to.
	// +optional
	RevisionRef *common.Reference `json:"revisionRef,omitempty"`

	// shoots counts the shoots by state.
	// +optional
	Shoots ShootCounts `json:"shoots"`

	// failures are the first few failed shoots, by name.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	// +optional
	Failures []ShootFailure `json:"failures,omitempty"`
}

// ShootCounts splits the shoots of a registration: wanted = ready + progressing + failed.
type ShootCounts struct {
	// wanted is the number of shoots that should have the release.
	// +optional
	Wanted int32 `json:"wanted"`
	// ready shoots run the current revision, and it is healthy.
	// +optional
	Ready int32 `json:"ready"`
	// progressing shoots are on their way, or cannot be reached.
	// +optional
	Progressing int32 `json:"progressing"`
	// failed shoots need help.
	// +optional
	Failed int32 `json:"failed"`
	// removing shoots still have a release that is no longer wanted.
	// +optional
	Removing int32 `json:"removing"`
}

// ShootFailure says why one shoot does not have a release.
type ShootFailure struct {
	// shoot is namespace/name.
	// +kubebuilder:validation:MaxLength=127
	Shoot string `json:"shoot"`
	// reason, as in a condition.
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason"`
	// message names the cause.
	// +kubebuilder:validation:MaxLength=2048
	Message string `json:"message"`
}

// ControllerRegistration puts a ControllerDeployment on a set of shoots.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=ctrlreg
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Shoots,type=integer,JSONPath=`.status.shoots.wanted`
// +kubebuilder:printcolumn:name=Up-to-date,type=integer,JSONPath=`.status.shoots.ready`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.shoots.failed`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ControllerRegistration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ControllerRegistrationSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ControllerRegistrationStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ControllerRegistration) CommonStatus() *common.Status { return &in.Status.Status }

// ControllerRegistrationList is a list of ControllerRegistrations.
//
// +kubebuilder:object:root=true
type ControllerRegistrationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControllerRegistration `json:"items"`
}
