package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Annotations that steer a ControllerRegistration. They leave its spec alone, so they survive its being applied again.
const (
	// AnnotationRolloutPaused stops all moves, rollbacks too. A shoot that joins still gets the revision of its wave.
	AnnotationRolloutPaused = "install.trellis.dev/rollout-paused"
	// AnnotationApproveWaves holds REVISION/WAVE for each approved wave, separated by commas.
	AnnotationApproveWaves = "install.trellis.dev/approve-waves"
	// AnnotationUndo holds the number of the latest run, to take its shoots back to their last healthy revisions.
	AnnotationUndo = "install.trellis.dev/undo"
	// AnnotationRetry holds the number of the latest run, to try a revision again that was halted, rolled back or undone.
	AnnotationRetry = "install.trellis.dev/retry"
	// AnnotationApproveRemoval holds status.removals.token on a registration, and Removal.Token on one
	// installation. On either, ApproveDeletion approves what the registration's deletion removes.
	AnnotationApproveRemoval = "install.trellis.dev/approve-removal"
)

// ApproveDeletion is a value of AnnotationApproveRemoval.
const ApproveDeletion = "deletion"

// FailurePolicy says what a rollout does past its tolerated failures.
// +kubebuilder:validation:Enum=Rollback;Halt
type FailurePolicy string

const (
	// FailureRollback returns each shoot that was touched to its own last healthy revision.
	FailureRollback FailurePolicy = "Rollback"
	// FailureHalt leaves every shoot as it is.
	FailureHalt FailurePolicy = "Halt"
)

// Approval says whether a wave waits for somebody.
// +kubebuilder:validation:Enum=Automatic;Manual
type Approval string

// The kinds of approval.
const (
	ApprovalAutomatic Approval = "Automatic"
	ApprovalManual    Approval = "Manual"
)

// RolloutPolicy says in which order, and how fast, a change reaches the shoots.
type RolloutPolicy struct {
	// waves come in this order. A shoot belongs to the first that selects it, or else to a last one.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Waves []Wave `json:"waves,omitempty"`

	// maxUnavailable is for the waves that set none. Without it, they take one shoot and then 25% at a time.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 1",message="want a number from 1, or a share from 1% to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// progressDeadline is how long a shoot may take to become healthy. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="progressDeadline is at least 1s"
	// +optional
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`

	// toleratedFailures is how many shoots may fail before the rollout halts.
	// +kubebuilder:validation:Minimum=0
	// +optional
	ToleratedFailures int32 `json:"toleratedFailures,omitempty"`

	// onFailure is Rollback (the default) or Halt.
	// +optional
	OnFailure FailurePolicy `json:"onFailure,omitempty"`

	// minorVersions Sequential takes a shoot that is behind through each minor version of the chart. The default is Any.
	// +optional
	MinorVersions MinorVersionPolicy `json:"minorVersions,omitempty"`
}

// MinorVersionPolicy says whether an upgrade may skip minor versions.
// +kubebuilder:validation:Enum=Any;Sequential
type MinorVersionPolicy string

// The policies for minor versions.
const (
	MinorVersionsAny        MinorVersionPolicy = "Any"
	MinorVersionsSequential MinorVersionPolicy = "Sequential"
)

// Wave is a set of shoots that moves before the next.
type Wave struct {
	// name of the wave.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// shootSelector selects Shoots by label. Without it, the wave has all that are left.
	// +optional
	ShootSelector *metav1.LabelSelector `json:"shootSelector,omitempty"`

	// maxUnavailable is how many of the wave's shoots may be changing at once. A share is rounded down, to no less than one.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 1",message="want a number from 1, or a share from 1% to 100%"
	// +optional
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// soak is how long the wave must stay healthy before the next begins.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('8760h')",message="soak is at most 8760h"
	// +optional
	Soak *metav1.Duration `json:"soak,omitempty"`

	// approval Manual makes the wave wait for `trellis rollout approve`. The default is Automatic.
	// +optional
	Approval Approval `json:"approval,omitempty"`

	// helmTest counts a shoot of the wave as healthy only once the chart's tests have passed there.
	// +optional
	HelmTest bool `json:"helmTest,omitempty"`
}

// RemovalMode says what becomes of a release that a registration no longer wants.
// +kubebuilder:validation:Enum=Uninstall;Orphan
type RemovalMode string

const (
	// RemovalUninstall removes the release, once that is approved.
	RemovalUninstall RemovalMode = "Uninstall"
	// RemovalOrphan leaves the release running, and needs no approval.
	RemovalOrphan RemovalMode = "Orphan"
)

// RemovalPolicy guards a registration's releases against edits.
type RemovalPolicy struct {
	// policy is Uninstall (the default) or Orphan.
	// +optional
	Policy RemovalMode `json:"policy,omitempty"`

	// budgetPerHour is how many releases may be removed in an hour without approval. An edit that is over it removes none.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	BudgetPerHour int32 `json:"budgetPerHour,omitempty"`
}

// RolloutProgress is where the latest run stands.
type RolloutProgress struct {
	// run is its number, as in the Rollout of the same name.
	Run int32 `json:"run"`

	// phase of the run.
	Phase Phase `json:"phase"`

	// awaitingApproval names the wave that waits for `trellis rollout approve`.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	AwaitingApproval string `json:"awaitingApproval,omitempty"`

	// waves are in order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=17
	// +optional
	Waves []WaveProgress `json:"waves,omitempty"`
}

// WaveProgress counts one wave's shoots. Those in no other count are yet to move.
type WaveProgress struct {
	// name of the wave.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// passed is true once the next wave may begin.
	Passed bool `json:"passed"`
	// shoots is the size of the wave.
	Shoots int32 `json:"shoots"`
	// healthy shoots run what they should.
	Healthy int32 `json:"healthy"`
	// moving shoots are changing.
	Moving int32 `json:"moving"`
	// failed shoots need help.
	Failed int32 `json:"failed"`
	// away shoots are unreachable, paused or held, and catch up later.
	Away int32 `json:"away"`
	// pinned shoots stay on another revision.
	// +optional
	Pinned int32 `json:"pinned,omitempty"`
}

// HeldRemovals are the releases that keep running until their removal is approved.
type HeldRemovals struct {
	// count of the releases.
	Count int32 `json:"count"`

	// token approves exactly this set, as the value of the annotation install.trellis.dev/approve-removal.
	// +kubebuilder:validation:MaxLength=63
	Token string `json:"token"`
}
