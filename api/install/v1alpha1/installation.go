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
)

// Labels of a ControllerInstallation, for selecting with kubectl.
const (
	// LabelShoot repeats spec.shootRef.name.
	LabelShoot = "trellis.dev/shoot"
	// LabelSource repeats spec.source.name.
	LabelSource = "install.trellis.dev/source"
)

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

	// deletionPolicy says whether deleting this object removes the release
	// (Uninstall) or leaves it running (Orphan). While the Shoot is being
	// deleted, either object's Orphan keeps the release.
	// +kubebuilder:default=Uninstall
	// +optional
	DeletionPolicy fleet.DeletionPolicy `json:"deletionPolicy,omitempty"`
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

// ControllerInstallationList is a list of ControllerInstallations.
//
// +kubebuilder:object:root=true
type ControllerInstallationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControllerInstallation `json:"items"`
}
