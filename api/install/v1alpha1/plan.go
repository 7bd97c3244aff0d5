package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// PlanSpec is a proposed edit. Whatever it does not name stays as it is.
type PlanSpec struct {
	// registrations are added, or replace those of the same name.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Registrations []ProposedObject `json:"registrations,omitempty"`

	// deployments are added, or replace those of the same name.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Deployments []ProposedObject `json:"deployments,omitempty"`

	// shoots get other labels.
	// +listType=map
	// +listMapKey=namespace
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=4096
	// +optional
	Shoots []ProposedShoot `json:"shoots,omitempty"`

	// shootTimeoutSeconds is how long one shoot may take before it is listed as unknown.
	// +kubebuilder:default=30
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=300
	// +optional
	ShootTimeoutSeconds int32 `json:"shootTimeoutSeconds,omitempty"`

	// ttlSeconds is how long after its creation the hub deletes this Plan.
	// +kubebuilder:default=900
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	// +optional
	TTLSeconds int32 `json:"ttlSeconds,omitempty"`
}

// ProposedObject is a ControllerRegistration or ControllerDeployment as it would be.
type ProposedObject struct {
	common.Reference `json:",inline"`

	// spec is the whole spec. The hub has it defaulted and validated in a dry run:
	// repeated here, its kind's rules would be over the API server's budget.
	// +kubebuilder:validation:Type=object
	Spec apiextensionsv1.JSON `json:"spec"`
}

// ProposedShoot is an existing Shoot with the labels that it would have.
type ProposedShoot struct {
	common.Reference `json:",inline"`

	// namespace of the Shoot.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	// labels replace all that it has.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// PlanStatus is the hub's answer. Ready means that there is one, and Stalled that the proposal is not valid.
type PlanStatus struct {
	common.Status `json:",inline"`

	// result is what the edit would do.
	// +optional
	Result *PlanResult `json:"result,omitempty"`
}

// PlanResult says what an edit would do. Its size is bounded however large the fleet.
type PlanResult struct {
	// summary is complete even if something was cut.
	Summary PlanSummary `json:"summary"`

	// groups hold the shoots with the same change to a release.
	// +listType=atomic
	// +optional
	Groups []PlanGroup `json:"groups,omitempty"`

	// diffs holds each distinct diff once, by the key that objects name.
	// +optional
	Diffs map[string]string `json:"diffs,omitempty"`

	// reminders name the holds and pins on the releases that the edit concerns, whether or not those change.
	// +listType=atomic
	// +optional
	Reminders []string `json:"reminders,omitempty"`

	// cut says what was left out to bound the size.
	// +listType=atomic
	// +optional
	Cut []string `json:"cut,omitempty"`
}

// PlanSummary counts releases, each on one shoot.
type PlanSummary struct {
	// shoots is the number of shoots on which something changes.
	Shoots int32 `json:"shoots"`
	// install counts the releases that shoots gain.
	Install int32 `json:"install"`
	// change counts those that are upgraded, handed over, or adopted with a change.
	Change int32 `json:"change"`
	// remove counts those that are uninstalled or left behind.
	Remove int32 `json:"remove"`
	// adopt counts those that are taken over just as they are.
	// +optional
	Adopt int32 `json:"adopt,omitempty"`
	// failed counts those of all three that would fail.
	Failed int32 `json:"failed"`
	// unknown counts those of all three whose shoot could not be asked.
	Unknown int32 `json:"unknown"`
}

// ReleaseAction is what would happen to a release.
// +kubebuilder:validation:Enum=Install;Adopt;Upgrade;Handover;Remove;Orphan
type ReleaseAction string

// What can happen to a release. A handover changes only its registration, and an orphan keeps running without one.
const (
	ReleaseInstall  ReleaseAction = "Install"
	ReleaseAdopt    ReleaseAction = "Adopt"
	ReleaseUpgrade  ReleaseAction = "Upgrade"
	ReleaseHandover ReleaseAction = "Handover"
	ReleaseRemove   ReleaseAction = "Remove"
	ReleaseOrphan   ReleaseAction = "Orphan"
)

// PlanVerdict says how an action is expected to end.
// +kubebuilder:validation:Enum=Planned;Fails;Unknown
type PlanVerdict string

// The verdicts on an action.
const (
	VerdictPlanned PlanVerdict = "Planned"
	VerdictFails   PlanVerdict = "Fails"
	VerdictUnknown PlanVerdict = "Unknown"
)

// PlanGroup is one change to a release, and the shoots that get it.
type PlanGroup struct {
	ReleaseChange `json:",inline"`

	// count is the number of shoots.
	Count int32 `json:"count"`

	// waves split the shoots, in the order of the rollout.
	// +listType=atomic
	Waves []PlanWave `json:"waves"`
}

// ReleaseChange is what would happen to one release.
type ReleaseChange struct {
	// registration has the release, or had it.
	Registration string `json:"registration"`
	// release names the Helm release, as namespace/name.
	Release string `json:"release"`
	// action is what happens to it.
	Action ReleaseAction `json:"action"`
	// verdict is Planned, Fails, or Unknown for a shoot that could not be asked.
	Verdict PlanVerdict `json:"verdict"`

	// message gives the cause of a verdict other than Planned.
	// +optional
	Message string `json:"message,omitempty"`

	// from is the name and version of the chart that runs.
	// +optional
	From string `json:"from,omitempty"`

	// to is the name and version of the chart that would run.
	// +optional
	To string `json:"to,omitempty"`

	// awaitsApproval means that the release keeps running until its removal is approved.
	// +optional
	AwaitsApproval bool `json:"awaitsApproval,omitempty"`

	// notes say what else the action waits for.
	// +listType=atomic
	// +optional
	Notes []string `json:"notes,omitempty"`

	// objects are those that the action touches.
	// +listType=atomic
	// +optional
	Objects []ObjectChange `json:"objects,omitempty"`
}

// PlanWave is the part of a group that is in one wave.
type PlanWave struct {
	// number counts from 1. It is 0 for what no wave paces, such as a removal.
	Number int32 `json:"number"`

	// name of the wave.
	// +optional
	Name string `json:"name,omitempty"`

	// manual means that the wave starts only when it is approved.
	// +optional
	Manual bool `json:"manual,omitempty"`

	// count is the number of shoots.
	Count int32 `json:"count"`

	// shoots are namespace/name. There are fewer than count if the list was cut.
	// +listType=atomic
	// +optional
	Shoots []string `json:"shoots,omitempty"`
}

// ObjectAction is what would happen to an object in a shoot.
// +kubebuilder:validation:Enum=Create;Update;Delete;Keep;Hook
type ObjectAction string

// What can happen to an object. One that is kept leaves the release, and stays in the shoot.
const (
	ObjectCreate ObjectAction = "Create"
	ObjectUpdate ObjectAction = "Update"
	ObjectDelete ObjectAction = "Delete"
	ObjectKeep   ObjectAction = "Keep"
	ObjectHook   ObjectAction = "Hook"
)

// ObjectChange is what would happen to one object.
type ObjectChange struct {
	// action is what happens to it.
	Action ObjectAction `json:"action"`
	// apiVersion of the object.
	APIVersion string `json:"apiVersion"`
	// kind of the object.
	Kind string `json:"kind"`

	// namespace of the object.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name of the object.
	Name string `json:"name"`

	// hook holds the events at which a hook runs, with commas between them.
	// +optional
	Hook string `json:"hook,omitempty"`

	// diff is a key of the result's diffs, which lack it if it was cut.
	// +optional
	Diff string `json:"diff,omitempty"`

	// random means that the object has values that differ each time the chart is rendered.
	// +optional
	Random bool `json:"random,omitempty"`

	// unverified says why a dry run cannot vouch for the diff.
	// +optional
	Unverified string `json:"unverified,omitempty"`

	// error is why the shoot refuses the object.
	// +optional
	Error string `json:"error,omitempty"`
}

// Plan asks what an edit would do. Answering it changes no desired state and no shoot.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=ctrlplan
// +kubebuilder:printcolumn:name=Shoots,type=integer,JSONPath=`.status.result.summary.shoots`
// +kubebuilder:printcolumn:name=Install,type=integer,JSONPath=`.status.result.summary.install`
// +kubebuilder:printcolumn:name=Change,type=integer,JSONPath=`.status.result.summary.change`
// +kubebuilder:printcolumn:name=Remove,type=integer,JSONPath=`.status.result.summary.remove`
// +kubebuilder:printcolumn:name=Failed,type=integer,JSONPath=`.status.result.summary.failed`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Plan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PlanSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status PlanStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Plan) CommonStatus() *common.Status { return &in.Status.Status }

// PlanList is a list of Plans.
//
// +kubebuilder:object:root=true
type PlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Plan `json:"items"`
}
