package v1alpha1

// OIDCProvider is what kubelogin needs to know. The shoot's API server must trust the provider already.
type OIDCProvider struct {
	// issuerURL of the provider.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^https://[^\s@]+$`
	IssuerURL string `json:"issuerURL"`

	// clientID of a public client there.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClientID string `json:"clientID"`

	// extraScopes to ask for, such as email or groups.
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	ExtraScopes []string `json:"extraScopes,omitempty"`
}

// People are users and groups.
// +kubebuilder:validation:XValidation:rule="(has(self.users) && size(self.users) > 0) || (has(self.groups) && size(self.groups) > 0)",message="name a user or a group"
type People struct {
	// users are the names of single people.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.startsWith('system:'))",message="names that start with system: are Kubernetes' own"
	// +optional
	Users []string `json:"users,omitempty"`

	// groups are the names of groups, all of whose members are meant.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.startsWith('system:'))",message="names that start with system: are Kubernetes' own"
	// +optional
	Groups []string `json:"groups,omitempty"`
}

// OIDCAccess names people as the shoot's API server does, with any prefix.
type OIDCAccess struct {
	OIDCProvider `json:",inline"`
	People       `json:",inline"`
}
