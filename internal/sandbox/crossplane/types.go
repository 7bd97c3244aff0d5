package crossplane

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// kind is a kind whose plural is regular.
type kind struct{ group, version, name string }

var (
	providerKind      = kind{"pkg.crossplane.io", "v1", "Provider"}
	functionKind      = kind{"pkg.crossplane.io", "v1", "Function"}
	configurationKind = kind{"pkg.crossplane.io", "v1", "Configuration"}
	runtimeConfigKind = kind{"pkg.crossplane.io", "v1beta1", "DeploymentRuntimeConfig"}
	imageConfigKind   = kind{"pkg.crossplane.io", "v1beta1", "ImageConfig"}

	compositeDefinitionKind = kind{"apiextensions.crossplane.io", "v1", "CompositeResourceDefinition"}
	managedDefinitionKind   = kind{"apiextensions.crossplane.io", "v1alpha1", "ManagedResourceDefinition"}
	crdKind                 = kind{apiextensionsv1.GroupName, "v1", "CustomResourceDefinition"}

	packageKinds = []kind{configurationKind, providerKind, functionKind}
)

func (k kind) revisions() kind { return kind{k.group, k.version, k.name + "Revision"} }

func (k kind) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: k.group, Version: k.version, Resource: strings.ToLower(k.name) + "s"}
}

func (k kind) typeMeta() metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: k.group + "/" + k.version, Kind: k.name}
}

// controller is the reference that objects carry to their controller of this kind.
func (k kind) controller(owner metav1.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, schema.GroupVersionKind{Group: k.group, Version: k.version, Kind: k.name})
}

// The types below hold only the fields that the simulator uses, so an existing
// object's spec is patched and never replaced.

// pkg is a Provider, Function or Configuration.
type pkg struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              packageSpec   `json:"spec"`
	Status            packageStatus `json:"status,omitzero"`
}

type packageSpec struct {
	Package                  string                        `json:"package"`
	PackagePullSecrets       []corev1.LocalObjectReference `json:"packagePullSecrets,omitempty"`
	PackagePullPolicy        corev1.PullPolicy             `json:"packagePullPolicy,omitempty"`
	RevisionActivationPolicy string                        `json:"revisionActivationPolicy,omitempty"`
	RevisionHistoryLimit     int                           `json:"revisionHistoryLimit,omitempty"`
	SkipDependencyResolution bool                          `json:"skipDependencyResolution,omitempty"`
}

type packageStatus struct {
	Conditions        []metav1.Condition `json:"conditions,omitempty"`
	CurrentIdentifier string             `json:"currentIdentifier,omitempty"`
	CurrentRevision   string             `json:"currentRevision,omitempty"`
	ResolvedPackage   string             `json:"resolvedPackage,omitempty"`
}

type revision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              revisionSpec   `json:"spec"`
	Status            revisionStatus `json:"status,omitzero"`
}

type revisionSpec struct {
	DesiredState string `json:"desiredState"`
	Image        string `json:"image"`
	Revision     int64  `json:"revision"`
	// Never omitted, so that a merge patch can clear them.
	PackagePullSecrets       []corev1.LocalObjectReference `json:"packagePullSecrets"`
	SkipDependencyResolution bool                          `json:"skipDependencyResolution"`
}

type revisionStatus struct {
	Conditions    []metav1.Condition `json:"conditions,omitempty"`
	ObjectRefs    []objectRef        `json:"objectRefs,omitempty"`
	ResolvedImage string             `json:"resolvedImage,omitempty"`
}

type objectRef struct {
	metav1.TypeMeta `json:",inline"`
	Name            string    `json:"name"`
	UID             types.UID `json:"uid,omitempty"`
}

// definition is a CompositeResourceDefinition or ManagedResourceDefinition.
type definition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              definitionSpec `json:"spec"`
}

type definitionSpec struct {
	Group    string                                        `json:"group"`
	Names    apiextensionsv1.CustomResourceDefinitionNames `json:"names"`
	Scope    string                                        `json:"scope,omitempty"`
	State    string                                        `json:"state,omitempty"`
	Versions []definitionVersion                           `json:"versions"`
}

type definitionVersion struct {
	Name          string `json:"name"`
	Served        bool   `json:"served"`
	Storage       bool   `json:"storage,omitempty"`
	Referenceable bool   `json:"referenceable,omitempty"`
}
