package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// AnnotationHoldUntil suspends repair, upgrades and removal: of all releases on a Shoot, and of its own release
	// on an object in a shoot. It holds a time in RFC 3339, at most seven days ahead, and may go on with a reason.
	AnnotationHoldUntil = "trellis.dev/hold-until"
	// AnnotationHoldPrefix and a registration's name is AnnotationHoldUntil on a Shoot, for that release alone.
	AnnotationHoldPrefix = "hold-until.trellis.dev/"
	// AnnotationPinPrefix and a registration's name, on a Shoot, holds a Pin as JSON.
	AnnotationPinPrefix = "pin.trellis.dev/"
	// AnnotationExpedite on a registration holds the number of a run, a space and a reason. That run skips soak, windows and approvals.
	AnnotationExpedite = "install.trellis.dev/expedite"
)

// Conditions of a ControllerInstallation. Neither has a part in Ready.
const (
	// ConditionHeld is true during a hold. An installation that never had one lacks it.
	ConditionHeld = "Held"
	// ConditionDrifted is present only while there is drift that the hub may not repair.
	ConditionDrifted = "Drifted"
)

// ReasonHoldRefused is that of a false ConditionHeld whose annotation is no time, or too far ahead.
const ReasonHoldRefused = "HoldRefused"

// Pin keeps one shoot on a revision.
type Pin struct {
	// revision names the DeploymentRevision.
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision"`

	// reason is for whoever finds the pin.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`

	// until is when the pin ends by itself.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// Hold suspends the hub's changes to a release.
type Hold struct {
	// until is when it ends.
	Until metav1.Time `json:"until"`

	// reason is for whoever finds the hold.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`

	// object is the one in the shoot that has the annotation. A hold on the Shoot has none.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Object string `json:"object,omitempty"`

	// manager is the field manager that has annotated the object. The shoot's audit log has the person.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Manager string `json:"manager,omitempty"`
}
