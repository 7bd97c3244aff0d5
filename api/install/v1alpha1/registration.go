package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// DeploymentPolicy says which of the selected shoots get a registration.
// +kubebuilder:validation:Enum=OnDemand;Always
type DeploymentPolicy string

const (
	// PolicyOnDemand installs on the selected shoots that need one of the registration's resources.
	PolicyOnDemand DeploymentPolicy = "OnDemand"
	// PolicyAlways installs on every selected shoot.
	PolicyAlways DeploymentPolicy = "Always"
)

// Reasons of a registration that is not ready.
const (
	// ReasonDeploymentInvalid means that its deployment is stalled.
	ReasonDeploymentInvalid = "DeploymentInvalid"
	// ReasonRollingBack means that shoots are on their way back. Once they are there, the reason is the run's phase.
	ReasonRollingBack = "RollingBack"
	// ReasonRollbackHalted means that shoots could not go back.
	ReasonRollbackHalted = "RollbackHalted"
	// ReasonShootsFailed means that some shoots need help, without that having ended a run.
	ReasonShootsFailed = "ShootsFailed"
	// ReasonRemovalHeld means that all is done but removals, which wait for approval.
	ReasonRemovalHeld = "RemovalHeld"
)

// The kinds that a shoot demands beside those of extensions.trellis.dev. They have no objects.
const (
	// KindInfrastructure is demanded by a Shoot's provider.
	KindInfrastructure = "Infrastructure"
	// KindNetwork is demanded by a Shoot's networking.
	KindNetwork = "Network"
)

// ControllerRegistrationSpec says which shoots get a deployment.
type ControllerRegistrationSpec struct {
	// resources are the kind and type pairs that the installed controller serves.
	// +listType=map
	// +listMapKey=kind
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Resources []ServedResource `json:"resources,omitempty"`

	// dependsOn names registrations that come along to each shoot that gets this one.
	// They are ready there before it is installed, and stay until it is gone.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	// +optional
	DependsOn []common.Reference `json:"dependsOn,omitempty"`

	// deployment says what is installed, and where.
	Deployment RegistrationDeployment `json:"deployment"`

	// rollout says how a change reaches the shoots. By default it takes one, then 25% at a time, and is rolled back at the first failure.
	// +optional
	Rollout *RolloutPolicy `json:"rollout,omitempty"`

	// removal says what becomes of releases that an edit makes unwanted. By default they keep running until their removal is approved.
	// +optional
	Removal RemovalPolicy `json:"removal,omitzero"`
}

// ServedResource is a pair that a registration's controller serves.
// +kubebuilder:validation:XValidation:rule="!has(self.autoEnable) || !self.autoEnable || self.kind == 'Extension'",message="autoEnable is for the kind Extension"
// +kubebuilder:validation:XValidation:rule="self.kind != 'Extension' || self.type.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="the type of an Extension is a DNS label"
type ServedResource struct {
	Pair `json:",inline"`

	// primary is true for the one controller that does the work for this pair, and
	// false for any number that only look on.
	// +kubebuilder:default=true
	// +optional
	Primary *bool `json:"primary,omitempty"`

	// autoEnable gives an Extension to every selected shoot that does not disable it.
	// +optional
	AutoEnable bool `json:"autoEnable,omitempty"`
}

// IsPrimary applies the default.
func (in ServedResource) IsPrimary() bool { return in.Primary == nil || *in.Primary }

// String returns kind/type.
func (in Pair) String() string { return in.Kind + "/" + in.Type }

// Pair is something that a shoot can need, and a controller can serve.
type Pair struct {
	// kind is Extension, BackupBucket, BackupEntry, Infrastructure or Network.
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

	// policy is OnDemand for the selected shoots that need one of the resources, or Always for all of them.
	// +kubebuilder:default=OnDemand
	// +optional
	Policy DeploymentPolicy `json:"policy,omitempty"`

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

	// rollout is where the latest run stands.
	// +optional
	Rollout *RolloutProgress `json:"rollout,omitempty"`

	// removals wait for approval.
	// +optional
	Removals *HeldRemovals `json:"removals,omitempty"`

	// failures are the first few failed shoots, by name.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	// +optional
	Failures []ShootFailure `json:"failures,omitempty"`
}

// ShootCounts splits the shoots of a registration: wanted = ready + progressing + failed + pinned + readOnly.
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
	// pinned shoots stay on another revision.
	// +optional
	Pinned int32 `json:"pinned,omitempty"`
	// readOnly shoots get nothing until they are managed.
	// +optional
	ReadOnly int32 `json:"readOnly,omitempty"`
	// removing shoots still have a release that is no longer wanted.
	// +optional
	Removing int32 `json:"removing"`
}

// ShootFailure says why one shoot does not have a release.
type ShootFailure struct {
	// shoot names the Shoot, as namespace/name.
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
// +kubebuilder:printcolumn:name=Rollout,type=string,JSONPath=`.status.rollout.phase`
// +kubebuilder:printcolumn:name=Revision,type=string,priority=1,JSONPath=`.status.revisionRef.name`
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
