package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LabelDeployment on a DeploymentRevision names the ControllerDeployment that it came from.
const LabelDeployment = "install.trellis.dev/deployment"

// Chart identifies a stored chart.
type Chart struct {
	// name is the chart's, from its Chart.yaml.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// version is the chart's, from its Chart.yaml.
	// +kubebuilder:validation:MaxLength=253
	Version string `json:"version"`

	// digest is the SHA-256 of the archive.
	// +kubebuilder:validation:MaxLength=71
	// +optional
	Digest string `json:"digest,omitempty"`
}

// ChartOrigin is what a deployment asked for when its chart was fetched.
type ChartOrigin struct {
	// url, as asked for.
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// version, as asked for.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Version string `json:"version,omitempty"`
}

// HelmRevision is a HelmDeployment whose chart is pinned.
type HelmRevision struct {
	// chart is the stored chart.
	Chart Chart `json:"chart"`

	// origin pins a tag or range to that chart. A local chart has none.
	// +optional
	Origin *ChartOrigin `json:"origin,omitempty"`

	// overrideCharts are the stored charts that overrides ask for.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +optional
	OverrideCharts []OverrideChart `json:"overrideCharts,omitempty"`

	HelmSettings `json:",inline"`
}

// OverrideChart pins what an override asks for.
type OverrideChart struct {
	// asked is the override's chart.
	Asked ChartOverride `json:"asked"`

	// chart is the stored chart.
	Chart Chart `json:"chart"`
}

// ChartWith returns the override's chart that has a digest, or else the common one.
func (in *HelmRevision) ChartWith(digest string) Chart {
	for _, override := range in.OverrideCharts {
		if override.Chart.Digest == digest {
			return override.Chart
		}
	}
	return in.Chart
}

// DeploymentRevisionSpec is everything that a release is made from, except the
// shoot and the content of referenced resources.
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a revision cannot change: edit its ControllerDeployment"
type DeploymentRevisionSpec struct {
	// helm is the chart and its values.
	Helm HelmRevision `json:"helm"`

	// resources are the Secrets and ConfigMaps that the values read.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Resources []NamedResource `json:"resources,omitempty"`

	// rights are those that the release is installed with.
	// +optional
	Rights *Rights `json:"rights,omitempty"`

	Conduct `json:",inline"`
}

// DeploymentRevision is one immutable state of a ControllerDeployment. The hub writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=deployrev
// +kubebuilder:printcolumn:name=Chart,type=string,JSONPath=`.spec.helm.chart.name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.spec.helm.chart.version`
// +kubebuilder:printcolumn:name=Digest,type=string,priority=1,JSONPath=`.spec.helm.chart.digest`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DeploymentRevision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DeploymentRevisionSpec `json:"spec"`
}

// DeploymentRevisionList is a list of DeploymentRevisions.
//
// +kubebuilder:object:root=true
type DeploymentRevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DeploymentRevision `json:"items"`
}
