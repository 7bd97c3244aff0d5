package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Phase is how far a run has come.
// +kubebuilder:validation:Enum=Progressing;Complete;Superseded;Halted;RolledBack;Undone
type Phase string

const (
	// PhaseProgressing is a run whose waves have not all passed.
	PhaseProgressing Phase = "Progressing"
	// PhaseComplete is a run whose waves have all passed. Shoots that were away still catch up.
	PhaseComplete Phase = "Complete"
	// PhaseSuperseded is a run that a newer one took over from.
	PhaseSuperseded Phase = "Superseded"
	// PhaseHalted is a run that failed, and left its shoots as they were.
	PhaseHalted Phase = "Halted"
	// PhaseRolledBack is a run that failed, and whose shoots go back.
	PhaseRolledBack Phase = "RolledBack"
	// PhaseUndone is a run whose shoots go back because somebody asked.
	PhaseUndone Phase = "Undone"
)

// Trigger is what started a run.
// +kubebuilder:validation:Enum=Revision;Resources;Retry
type Trigger string

const (
	// TriggerRevision is a change of the deployment.
	TriggerRevision Trigger = "Revision"
	// TriggerResources is a change of a Secret or ConfigMap that the values read.
	TriggerResources Trigger = "Resources"
	// TriggerRetry is somebody's request.
	TriggerRetry Trigger = "Retry"
)

// Run is one attempt to bring a revision to the fleet.
type Run struct {
	// number counts a registration's runs, from 1.
	Number int32 `json:"number"`

	// revision names the DeploymentRevision.
	// +kubebuilder:validation:MaxLength=253
	Revision string `json:"revision"`

	// chart of that revision.
	Chart Chart `json:"chart"`

	// resourcesDigest covers the referenced content that the values read.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ResourcesDigest string `json:"resourcesDigest,omitempty"`

	// trigger is what started the run.
	Trigger Trigger `json:"trigger"`

	// phase is how far it has come.
	Phase Phase `json:"phase"`

	// startedAt is when it began.
	StartedAt metav1.Time `json:"startedAt"`

	// endedAt is when it last changed phase.
	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`

	// passedWaves names the waves that are behind it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=17
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	PassedWaves []string `json:"passedWaves,omitempty"`

	// expedited is the reason for which it skips soak, windows and approvals.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Expedited string `json:"expedited,omitempty"`

	// failure is the first of those that ended it.
	// +optional
	Failure *ShootFailure `json:"failure,omitempty"`
}

// RolloutSpec is a record, not a wish. It is in spec so that it survives a restore without status.
type RolloutSpec struct {
	// runs are the latest, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Runs []Run `json:"runs,omitempty"`

	// badRevisions are not rolled out again without a retry.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	BadRevisions []string `json:"badRevisions,omitempty"`

	// approvedRemovals are the tokens of the set that the registration's annotation approved, until all are under way.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20000
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	ApprovedRemovals []string `json:"approvedRemovals,omitempty"`

	// budgetSpent holds the removals that the budget has approved in the last hour.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	BudgetSpent []BudgetEntry `json:"budgetSpent,omitempty"`

	// budgetExceededAt is when an edit was last over the budget. What was held by then needs approval for good.
	// +optional
	BudgetExceededAt *metav1.MicroTime `json:"budgetExceededAt,omitempty"`
}

// BudgetEntry is one removal without approval.
type BudgetEntry struct {
	// removal is its token.
	// +kubebuilder:validation:MaxLength=63
	Removal string `json:"removal"`

	// at is when the budget allowed it.
	At metav1.Time `json:"at"`
}

// Rollout is the hub's record for the ControllerRegistration of the same name. Back it up with the rest.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=ctrlrollout
// +kubebuilder:printcolumn:name=Run,type=integer,JSONPath=`.spec.runs[-1:].number`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.spec.runs[-1:].revision`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.spec.runs[-1:].phase`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec RolloutSpec `json:"spec"`
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Rollout `json:"items"`
}
