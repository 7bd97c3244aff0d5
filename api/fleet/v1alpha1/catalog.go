package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CatalogName is that of the one Catalog in a tenant's namespace.
const CatalogName = "trellis"

// CatalogSpec is what a namespace may order.
type CatalogSpec struct {
	// classes are those that the namespace may claim.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Classes []OfferedClass `json:"classes,omitempty"`

	// items are what services offer for a claimed shoot.
	// +listType=atomic
	// +optional
	Items []CatalogItem `json:"items,omitempty"`
}

// OfferedClass is what a tenant may know of a ShootClass.
type OfferedClass struct {
	// name is for a claim's className.
	Name string `json:"name"`

	// description is the operators'.
	// +optional
	Description string `json:"description,omitempty"`

	// tenancy says what a claim gets.
	Tenancy Tenancy `json:"tenancy"`

	// kubernetesVersions are those that a claim may get.
	// +listType=atomic
	// +optional
	KubernetesVersions []string `json:"kubernetesVersions,omitempty"`

	// maxClaims is how many claims the namespace may have.
	// +optional
	MaxClaims *int32 `json:"maxClaims,omitempty"`

	// maxClaimTTL is the longest ttl of a ShootClaim.
	// +optional
	MaxClaimTTL *metav1.Duration `json:"maxClaimTTL,omitempty"`

	// extensions are the types that a claim may turn on.
	// +listType=atomic
	// +optional
	Extensions []string `json:"extensions,omitempty"`

	// parameters are the variables that a claim may set.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Parameters []Parameter `json:"parameters,omitempty"`

	// reclaimPolicy says what becomes of a cluster that was made for a claim, when that ends.
	// +optional
	ReclaimPolicy ReclaimPolicy `json:"reclaimPolicy,omitempty"`

	// access says what an AccessClaim may ask for.
	// +optional
	Access AccessPolicy `json:"access,omitzero"`
}

// CatalogItem is something that a service offers in versions.
type CatalogItem struct {
	// kind, such as Crossplane or Provider.
	Kind string `json:"kind"`

	// name to order it by.
	Name string `json:"name"`

	// versions are those that can be ordered.
	// +listType=atomic
	// +optional
	Versions []string `json:"versions,omitempty"`

	// deprecatedVersions can still be ordered.
	// +listType=atomic
	// +optional
	DeprecatedVersions []string `json:"deprecatedVersions,omitempty"`
}

// Catalog tells a tenant what is open to their namespace. The hub writes it, and `trellis catalog` prints all of it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=trellis;trellis-tenant,shortName=scatalog
// +kubebuilder:printcolumn:name=First-Class,type=string,JSONPath=`.spec.classes[0].name`
// +kubebuilder:printcolumn:name=Tenancy,type=string,JSONPath=`.spec.classes[0].tenancy`
// +kubebuilder:printcolumn:name=Description,type=string,priority=1,JSONPath=`.spec.classes[0].description`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Catalog struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CatalogSpec `json:"spec"`
}

// CatalogList is a list of Catalogs.
//
// +kubebuilder:object:root=true
type CatalogList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Catalog `json:"items"`
}
