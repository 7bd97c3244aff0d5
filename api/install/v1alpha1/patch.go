package v1alpha1

// Patch changes rendered objects, as an entry of a kustomization's patches does.
type Patch struct {
	// patch is a strategic merge patch or a JSON patch, in YAML.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	Patch string `json:"patch"`

	// target selects the objects. A strategic merge patch can do without, and then names its own.
	// +optional
	Target *PatchTarget `json:"target,omitempty"`
}

// PatchTarget selects objects. All but the selectors are regular expressions.
type PatchTarget struct {
	// group of the objects.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Group string `json:"group,omitempty"`

	// version of the objects.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Version string `json:"version,omitempty"`

	// kind of the objects.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Kind string `json:"kind,omitempty"`

	// namespace as the objects are rendered with it.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name of the objects.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Name string `json:"name,omitempty"`

	// labelSelector is in kubectl's syntax.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	LabelSelector string `json:"labelSelector,omitempty"`

	// annotationSelector is in the same syntax.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}
