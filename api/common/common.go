// Package common holds what all Trellis API groups share: the status that every
// reconciled kind reports, references, and well-known annotations and labels.
//
// +kubebuilder:object:generate=true
package common

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HubNamespace holds the hub's Lease, stored charts, and the Secrets and
// ConfigMaps that cluster-scoped objects refer to.
const HubNamespace = "trellis-system"

// Conditions of every reconciled kind, as kstatus reads them.
const (
	// ConditionReady is true when the current spec is what runs.
	ConditionReady = "Ready"
	// ConditionReconciling is true while the hub works toward the spec.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when the spec cannot be reached without help.
	ConditionStalled = "Stalled"
	// ConditionPaused is present only while AnnotationPaused is in force.
	ConditionPaused = "Paused"
)

const (
	// AnnotationPaused stops work on an object, unless its value is "false".
	AnnotationPaused = "trellis.dev/paused"
	// Finalizer holds an object until the hub has undone what it did for it.
	Finalizer = "trellis.dev/finalizer"
)

// Status is the part of status that every reconciled kind has.
type Status struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions include Ready, Reconciling and Stalled. One that is not as it
	// should be names the cause and the next step.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Current returns a condition if it describes the given generation, else nil.
func (s *Status) Current(conditionType string, generation int64) *metav1.Condition {
	condition := meta.FindStatusCondition(s.Conditions, conditionType)
	if condition == nil || condition.ObservedGeneration != generation {
		return nil
	}
	return condition
}

// IsTrue reports whether a condition is true for the given generation.
func (s *Status) IsTrue(conditionType string, generation int64) bool {
	condition := s.Current(conditionType, generation)
	return condition != nil && condition.Status == metav1.ConditionTrue
}

// Reference names an object whose kind and namespace follow from the field that holds it.
type Reference struct {
	// name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}

// ProviderResult is what the hub brings back from an extension's controller.
type ProviderResult struct {
	// providerStatus is whatever the controller reports.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderStatus *apiextensionsv1.JSON `json:"providerStatus,omitempty"`

	// generatedSecretRef names a copy, in this namespace, of the Secret that the controller has made.
	// +optional
	GeneratedSecretRef *Reference `json:"generatedSecretRef,omitempty"`
}

// HasFlag reports whether an annotation is present with any value but "false".
func HasFlag(object metav1.Object, annotation string) bool {
	value, present := object.GetAnnotations()[annotation]
	return present && value != "false"
}
