package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationRollOut on a ShootClass names the revision of its blueprint that existing clusters may get, one at a time.
const AnnotationRollOut = "trellis.dev/roll-out"

// Variables are the values of a template's ${NAME}s, as whole numbers or text.
// +kubebuilder:validation:MaxProperties=128
type Variables map[string]intstr.IntOrString

// Blueprint makes a cluster for each claim, through Cluster API.
type Blueprint struct {
	Recipe `json:",inline"`

	// slots hold what no two clusters may share, such as an address. If there are any, each cluster needs one.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Slots []Slot `json:"slots,omitempty"`

	// shoot is what each cluster's Shoot starts with.
	// +optional
	Shoot ShootTemplate `json:"shoot,omitzero"`
}

// Recipe is the part of a blueprint that a cluster keeps until an operator rolls an edit out.
type Recipe struct {
	// template is Cluster API YAML with one Cluster, named ${CLUSTER_NAME}. The hub sets that variable and ${NAMESPACE}.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=262144
	Template string `json:"template"`

	// variables fill the template's placeholders, the same for every claim.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// parameters are the variables that a tenant may set.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Parameters []Parameter `json:"parameters,omitempty"`

	// secretRefs name Secrets of the hub's namespace, which are copied into each cluster's.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	// +optional
	SecretRefs []common.Reference `json:"secretRefs,omitempty"`

	// reclaimPolicy says what becomes of a cluster when its claim ends.
	// +kubebuilder:default=Retain
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`
}

// ReclaimPolicy says what becomes of a cluster that has had its claim.
// +kubebuilder:validation:Enum=Retain;Delete
type ReclaimPolicy string

const (
	// ReclaimRetain leaves it running, for an operator to decide.
	ReclaimRetain ReclaimPolicy = "Retain"
	// ReclaimDelete destroys it.
	ReclaimDelete ReclaimPolicy = "Delete"
)

// Parameter is a variable that a tenant may set, within bounds.
// +kubebuilder:validation:XValidation:rule="[has(self.integer), has(self.choices), has(self.text)].filter(given, given).size() == 1",message="give exactly one of integer, choices and text"
type Parameter struct {
	// name of the variable.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Name string `json:"name"`

	// description is shown to tenants.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Description string `json:"description,omitempty"`

	// default is the value for a claim that gives none.
	Default intstr.IntOrString `json:"default"`

	// integer admits whole numbers in a range.
	// +optional
	Integer *IntegerBounds `json:"integer,omitempty"`

	// choices admits exactly these values.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Choices []string `json:"choices,omitempty"`

	// text admits one word of letters and digits, which may have - . _ and + inside.
	// +optional
	Text *TextBounds `json:"text,omitempty"`

	// immutable keeps the value that a cluster was made with.
	// +optional
	Immutable bool `json:"immutable,omitempty"`
}

// IntegerBounds is a range, with both ends.
// +kubebuilder:validation:XValidation:rule="self.minimum <= self.maximum",message="minimum is above maximum"
type IntegerBounds struct {
	// minimum is the least value.
	Minimum int32 `json:"minimum"`

	// maximum is the greatest.
	Maximum int32 `json:"maximum"`
}

// TextBounds narrow a word.
type TextBounds struct {
	// maxLength is the most characters.
	// +kubebuilder:default=63
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=253
	// +optional
	MaxLength int32 `json:"maxLength,omitempty"`

	// pattern is a regular expression that all of it must match.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Pattern string `json:"pattern,omitempty"`
}

// Slot is a set of values that one cluster has for as long as it exists.
type Slot struct {
	// name is the same slot in every class that lists it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`

	// variables of the cluster that has it.
	// +optional
	Variables Variables `json:"variables,omitempty"`
}

// ShootTemplate has fields of a Shoot, which decide what is installed on it.
type ShootTemplate struct {
	// labels of the Shoot.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// provider is as in a Shoot.
	// +optional
	Provider *Component `json:"provider,omitempty"`

	// networking is as in a Shoot.
	// +optional
	Networking *Component `json:"networking,omitempty"`

	// vars are as in a Shoot.
	// +kubebuilder:validation:Type=object
	// +optional
	Vars *apiextensionsv1.JSON `json:"vars,omitempty"`

	// trust is as in a Shoot.
	// +optional
	Trust Trust `json:"trust,omitempty"`
}

// BlueprintStatus says how far the clusters of a class have its blueprint.
type BlueprintStatus struct {
	// revision is a digest of the blueprint, without its slots and shoot.
	// +kubebuilder:validation:MaxLength=64
	Revision string `json:"revision"`

	// outdated is the number of claimed clusters that have another revision.
	// +optional
	Outdated int32 `json:"outdated"`
}
