package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RoleSource names a job.
type RoleSource struct {
	// release names a Release of this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Release string `json:"release"`

	// job is a job of that release.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	Job string `json:"job"`
}

// RoleSpec is a job with its settings.
type RoleSpec struct {
	// source of the job.
	Source RoleSource `json:"source"`

	// properties are the job's. They can use a Deployment's variables as ((name)) or ((name.key)).
	// +kubebuilder:validation:Type=object
	// +optional
	Properties *apiextensionsv1.JSON `json:"properties,omitempty"`
}

// Role is a job for Deployments to run. It has nothing on the Director, and no status.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=roles,shortName=brole,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Release,type=string,JSONPath=`.spec.source.release`
// +kubebuilder:printcolumn:name=Job,type=string,JSONPath=`.spec.source.job`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Role struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RoleSpec `json:"spec"`
}

// RoleList is a list of Roles.
//
// +kubebuilder:object:root=true
type RoleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Role `json:"items"`
}
