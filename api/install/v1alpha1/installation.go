package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// Conditions of a ControllerInstallation, beside the common ones.
const (
	// ConditionValid is true when the values can be completed and the chart renders with them.
	ConditionValid = "Valid"
	// ConditionInstalled is true when the wanted release is deployed.
	ConditionInstalled = "Installed"
	// ConditionHealthy is true when kstatus reads every object of the running release as current.
	ConditionHealthy = "Healthy"
	// ConditionRequired is true while the shoot holds objects that the controller must
	// finalize, or cannot be asked. Only an installation that serves such a kind has it.
	ConditionRequired = "Required"
)

// Reasons of a stalled installation that the rollout tells apart.
const (
	// ReasonMissingInput means that the shoot or a referenced resource lacks something that the values read.
	ReasonMissingInput = "MissingInput"
	// ReasonConflict means that the release, or an object of it, is somebody else's.
	ReasonConflict = "Conflict"
	// ReasonOwnerActive means that Flux, Argo CD or another hub still writes the release.
	ReasonOwnerActive = "OwnerActive"
	// ReasonSkippedMinor means that an upgrade was refused, because it would skip a minor version.
	ReasonSkippedMinor = "SkippedMinorVersion"
	// ReasonStorageVersionChanged means that a rollback was refused, because a CRD now stores another version.
	ReasonStorageVersionChanged = "StorageVersionChanged"
)

// Labels of a ControllerInstallation, for selecting with kubectl.
const (
	// LabelShoot repeats spec.shootRef.name.
	LabelShoot = "trellis.dev/shoot"
	// LabelSource repeats spec.source.name.
	LabelSource = "install.trellis.dev/source"
)

// AnnotationKeepMinor on a ControllerInstallation makes the installer refuse a chart of a lower minor version than the release has.
const AnnotationKeepMinor = "install.trellis.dev/keep-minor"

// KindControllerRegistration is the source kind of installations that follow a registration.
const KindControllerRegistration = "ControllerRegistration"

// ControllerInstallationSpec is one release slot on one shoot.
type ControllerInstallationSpec struct {
	// shootRef names a Shoot in this namespace.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="shootRef cannot change"
	ShootRef common.Reference `json:"shootRef"`

	// release names the Helm release.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="release cannot change"
	Release Release `json:"release"`

	// source is the object that wants this release.
	Source Source `json:"source"`

	// reasons say why a registration's installation exists. Without any, it is on its way out.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Reasons []Reason `json:"reasons,omitempty"`

	// serves are the pairs that the installed controller looks after on this shoot.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Serves []Duty `json:"serves,omitempty"`

	// dependsOn names the registrations whose installations on this shoot outlast this one.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	DependsOn []common.Reference `json:"dependsOn,omitempty"`

	// extensionType selects the entry of the Shoot's extensions that ${extension.…} reads.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ExtensionType string `json:"extensionType,omitempty"`

	// revisionRef names the DeploymentRevision to run. Nothing is installed without it.
	// +optional
	RevisionRef *common.Reference `json:"revisionRef,omitempty"`

	// inputsDigest covers the shoot fields and referenced content that the values
	// use. The chart is rendered only while the live inputs match it.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	InputsDigest string `json:"inputsDigest,omitempty"`

	// chartDigest names the revision's chart for this shoot, if an override has given it another.
	// +kubebuilder:validation:MaxLength=71
	// +optional
	ChartDigest string `json:"chartDigest,omitempty"`

	// pin repeats the Shoot's, once the rollout has seen it.
	// +optional
	Pin *Pin `json:"pin,omitempty"`

	// move is the rollout's record of how revisionRef and inputsDigest were last set.
	// +optional
	Move *Move `json:"move,omitempty"`

	// removal is set while an edit has made the release unwanted. It keeps running until that is approved.
	// +optional
	Removal *Removal `json:"removal,omitempty"`

	// deletionPolicy says whether deleting this object removes the release (Uninstall) or leaves
	// it running (Orphan). The hub sets it just before it deletes the object, so a deletion
	// by hand removes nothing. While the Shoot is being deleted, its policy decides unless this is Orphan.
	// +optional
	DeletionPolicy fleet.DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Move records an assignment.
type Move struct {
	// run is the number of the run that made it.
	Run int32 `json:"run"`

	// at is when it was made.
	At metav1.Time `json:"at"`

	// previous names the last revision that was healthy here before revisionRef, which is where a rollback goes.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Previous string `json:"previous,omitempty"`

	// wasUnhealthy means that the release was failing already, so that a failure now is not the rollout's.
	// +optional
	WasUnhealthy bool `json:"wasUnhealthy,omitempty"`

	// rollback means that the shoot came back to revisionRef, and keeps the newer CRDs that it has.
	// +optional
	Rollback bool `json:"rollback,omitempty"`

	// helmTest means that the release is ready only once the chart's tests have passed.
	// +optional
	HelmTest bool `json:"helmTest,omitempty"`

	// sequential makes the installer refuse an upgrade that skips a minor version.
	// +optional
	Sequential bool `json:"sequential,omitempty"`

	// interim means that revisionRef is a minor version on the way to the run's.
	// +optional
	Interim bool `json:"interim,omitempty"`
}

// Removal is a held removal.
type Removal struct {
	// because names the edit.
	// +kubebuilder:validation:MaxLength=1024
	Because string `json:"because"`

	// since is when the hold began.
	Since metav1.MicroTime `json:"since"`

	// token approves this hold and no later one, as the value of the annotation install.trellis.dev/approve-removal.
	// +kubebuilder:validation:MaxLength=63
	Token string `json:"token"`
}

// HealthyAssignment is an assignment that has been seen ready.
type HealthyAssignment struct {
	// revision names the DeploymentRevision.
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision"`

	// inputsDigest is as in the spec.
	// +kubebuilder:validation:MaxLength=63
	InputsDigest string `json:"inputsDigest"`

	// chartDigest is as in the spec.
	// +kubebuilder:validation:MaxLength=71
	// +optional
	ChartDigest string `json:"chartDigest,omitempty"`

	// since is when it was first ready.
	Since metav1.Time `json:"since"`
}

// Cause is a kind of reason for an installation.
// +kubebuilder:validation:Enum=Always;Demanded;AutoEnabled;Dependency
type Cause string

const (
	// CauseAlways is the registration's policy.
	CauseAlways Cause = "Always"
	// CauseDemanded is a pair that the Shoot, or a bucket or entry of it, asks for.
	CauseDemanded Cause = "Demanded"
	// CauseAutoEnabled is an extension that a registration gives to every shoot.
	CauseAutoEnabled Cause = "AutoEnabled"
	// CauseDependency is another registration that depends on this one.
	CauseDependency Cause = "Dependency"
)

// Reason is one reason for an installation.
type Reason struct {
	// cause is the kind of reason.
	Cause Cause `json:"cause"`

	// resource is the pair, for Demanded and AutoEnabled.
	// +optional
	Resource *Pair `json:"resource,omitempty"`

	// dependent is the other registration, for Dependency.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Dependent string `json:"dependent,omitempty"`
}

// Duty is a pair that an installed controller serves.
type Duty struct {
	Pair `json:",inline"`

	// primary is true if this controller does the work for the pair.
	// +optional
	Primary bool `json:"primary,omitempty"`
}

// Release names a Helm release in a shoot.
type Release struct {
	// namespace of the release.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Namespace string `json:"namespace"`

	// name of the release.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}

// String returns namespace/name.
func (in Release) String() string { return in.Namespace + "/" + in.Name }

// Source names the object that an installation exists for.
type Source struct {
	// kind of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// ControllerInstallationStatus compares what is wanted with what runs.
type ControllerInstallationStatus struct {
	common.Status `json:",inline"`

	// wanted is the chart of spec.revisionRef.
	// +optional
	Wanted *Chart `json:"wanted,omitempty"`

	// running is the release that was last deployed.
	// +optional
	Running *RunningRelease `json:"running,omitempty"`

	// lastHealthy is the latest assignment that has been ready.
	// +optional
	LastHealthy *HealthyAssignment `json:"lastHealthy,omitempty"`

	// hold is the one in force that ends last.
	// +optional
	Hold *Hold `json:"hold,omitempty"`
}

// RunningRelease describes a deployed Helm release.
type RunningRelease struct {
	// name of the chart.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// version of the chart.
	// +kubebuilder:validation:MaxLength=253
	Version string `json:"version"`

	// helmRevision is the number that `helm history` shows.
	HelmRevision int32 `json:"helmRevision"`
}

// ControllerInstallation is one Helm release on one shoot. The hub writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis,shortName=ctrlinst
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.shootRef.name`
// +kubebuilder:printcolumn:name=Source,type=string,JSONPath=`.spec.source.name`
// +kubebuilder:printcolumn:name=Wanted,type=string,JSONPath=`.status.wanted.version`
// +kubebuilder:printcolumn:name=Running,type=string,JSONPath=`.status.running.version`
// +kubebuilder:printcolumn:name=Release,type=string,priority=1,JSONPath=`.spec.release.name`
// +kubebuilder:printcolumn:name=Release-Namespace,type=string,priority=1,JSONPath=`.spec.release.namespace`
// +kubebuilder:printcolumn:name=Revision,type=string,priority=1,JSONPath=`.spec.revisionRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ControllerInstallation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ControllerInstallationSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ControllerInstallationStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ControllerInstallation) CommonStatus() *common.Status { return &in.Status.Status }

// HasBeenHealthy reports whether the present assignment has ever been ready.
func (in *ControllerInstallation) HasBeenHealthy() bool {
	last, ref := in.Status.LastHealthy, in.Spec.RevisionRef
	return last != nil && ref != nil && last.Revision == ref.Name && last.InputsDigest == in.Spec.InputsDigest && last.ChartDigest == in.Spec.ChartDigest
}

// ControllerInstallationList is a list of ControllerInstallations.
//
// +kubebuilder:object:root=true
type ControllerInstallationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControllerInstallation `json:"items"`
}
