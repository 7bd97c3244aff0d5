package v1alpha1

// ManifestDeployment is plain objects, and how to release them. It has the settings
// of a chart but for values: placeholders stand in the objects themselves.
// +kubebuilder:validation:XValidation:rule="has(self.yaml) != has(self.digest)",message="set either yaml, or digest for manifests that `trellis install` stored"
// +kubebuilder:validation:XValidation:rule="!has(self.values)",message="manifests have no values: write placeholders into the objects, or use patches"
// +kubebuilder:validation:XValidation:rule="!has(self.overrides) || self.overrides.all(o, !has(o.values) && !has(o.chart))",message="an override of manifests has patches, and neither values nor chart"
type ManifestDeployment struct {
	// yaml holds the objects, as documents. ${shoot.…}, ${resources.…} and ${extension.…} are
	// replaced for each shoot. Each value of a Secret must be empty or have a placeholder.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1310720
	// +optional
	YAML string `json:"yaml,omitempty"`

	// digest names manifests that `trellis install` stored, because they are large or hold a Secret's data.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`

	HelmSettings `json:",inline"`
}

// Settings returns those of the chart or of the manifests, whichever the spec has.
func (in *ControllerDeploymentSpec) Settings() *HelmSettings {
	if in.Manifests != nil {
		return &in.Manifests.HelmSettings
	}
	return &in.Helm.HelmSettings
}
