package v1alpha1

// ManifestDeployment is plain objects, and how to release them.
type ManifestDeployment struct {
	// yaml holds the objects, as documents.
	// +optional
	YAML string `json:"yaml,omitempty"`
}
