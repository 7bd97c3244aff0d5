package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// Labels of the namespace that holds a blueprint's cluster, beside fleet.trellis.dev/class.
const (
	// LabelInstance names its BlueprintInstance.
	LabelInstance = "fleet.trellis.dev/instance"
	// LabelSlot names its slot, which is taken for as long as the namespace exists.
	LabelSlot = "fleet.trellis.dev/slot"
)

// ConditionControlPlaneUp of a BlueprintInstance is true once its cluster can have a Shoot.
const ConditionControlPlaneUp = "ControlPlaneUp"

// BlueprintInstanceSpec is all that a cluster is made from.
type BlueprintInstanceSpec struct {
	// className names the ShootClass.
	// +kubebuilder:validation:MaxLength=63
	ClassName string `json:"className"`

	// bindingName names the ShootBinding that it was made for.
	// +kubebuilder:validation:MaxLength=63
	BindingName string `json:"bindingName"`

	// recipe is the class's, as it was when the cluster was made or last rolled out to.
	Recipe Recipe `json:"recipe"`

	// shoot is what the Shoot starts with.
	// +optional
	Shoot ShootTemplate `json:"shoot,omitzero"`

	// values are the tenant's, and those of immutable parameters.
	// +optional
	Values Variables `json:"values,omitempty"`

	// slot is the one that it has.
	// +optional
	Slot *Slot `json:"slot,omitempty"`

	// objects are those that the hub may have made, and so may prune.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Objects []MadeObject `json:"objects,omitempty"`

	// createdAt is when the Cluster was made. It is never made a second time.
	// +optional
	CreatedAt *metav1.Time `json:"createdAt,omitempty"`

	// releasedAt is when the claim ended. From then on, the reclaim policy Delete destroys the cluster.
	// +optional
	ReleasedAt *metav1.Time `json:"releasedAt,omitempty"`
}

// MadeObject names an object in an instance's namespace.
type MadeObject struct {
	// apiVersion in which it was written.
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`

	// kind of the object.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`

	// name of the object.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// BlueprintInstanceStatus reports on the cluster.
type BlueprintInstanceStatus struct {
	common.Status `json:",inline"`

	// revision is a digest of the recipe.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Revision string `json:"revision,omitempty"`
}

// BlueprintInstance is the hub's record of a cluster that it has made for a claim.
// The cluster's namespace, Cluster and Shoot have the same name as it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=bpi
// +kubebuilder:printcolumn:name=Class,type=string,JSONPath=`.spec.className`
// +kubebuilder:printcolumn:name=Revision,type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name=Reclaim,type=string,JSONPath=`.spec.recipe.reclaimPolicy`
// +kubebuilder:printcolumn:name=Released,type=date,JSONPath=`.spec.releasedAt`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BlueprintInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BlueprintInstanceSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status BlueprintInstanceStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BlueprintInstance) CommonStatus() *common.Status { return &in.Status.Status }

// BlueprintInstanceList is a list of BlueprintInstances.
//
// +kubebuilder:object:root=true
type BlueprintInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BlueprintInstance `json:"items"`
}
