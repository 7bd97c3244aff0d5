package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// ProviderConfigName is that of the one ProviderConfig.
const ProviderConfigName = "default"

// ConditionValid is true when every entry of a ProviderConfig can be installed.
const ConditionValid = "Valid"

// Availability says whether a version can be ordered.
// +kubebuilder:validation:Enum=Offered;Deprecated;Withdrawn
type Availability string

const (
	// Offered can be ordered.
	Offered Availability = "Offered"
	// Deprecated can be ordered, and tenants are told to move on.
	Deprecated Availability = "Deprecated"
	// Withdrawn cannot be ordered. Where it runs, it is still looked after.
	Withdrawn Availability = "Withdrawn"
)

// ProviderConfigSpec is the catalogue. The Secrets and the ConfigMap that it names are in the hub's namespace.
type ProviderConfigSpec struct {
	// versions of Crossplane itself.
	// +listType=map
	// +listMapKey=version
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Versions []CoreVersion `json:"versions,omitempty"`

	// providers that tenants can order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Providers []CataloguePackage `json:"providers,omitempty"`

	// functions that tenants can order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Functions []CataloguePackage `json:"functions,omitempty"`

	// configurations that tenants can order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Configurations []CataloguePackage `json:"configurations,omitempty"`

	// caBundleRef names more authorities for Crossplane and its packages to trust.
	// +optional
	CABundleRef *ConfigMapKeyReference `json:"caBundleRef,omitempty"`

	// trust lists the kinds of shoot that may have Crossplane. List Tenant only
	// if those who bring their own cluster may read the pull secrets and values.
	// +listType=set
	// +kubebuilder:default={Operator}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +optional
	Trust []fleet.Trust `json:"trust,omitempty"`

	// rollout says how an edit of a version that is in use reaches the instances.
	// +optional
	Rollout *install.RolloutPolicy `json:"rollout,omitempty"`
}

// CoreVersion is one version of Crossplane.
type CoreVersion struct {
	// version, such as 2.1.4. The chart must be of the same minor version.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^v?(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})(-[A-Za-z][-A-Za-z0-9]*(\.(0|[1-9][0-9]*))*)?$`
	Version string `json:"version"`

	// availability is Offered, Deprecated or Withdrawn.
	// +kubebuilder:default=Offered
	// +optional
	Availability Availability `json:"availability,omitempty"`

	// chart says where the chart comes from. With a url, its version defaults to this entry's.
	Chart install.ChartSource `json:"chart"`

	// image replaces the chart's own.
	// +optional
	Image *Image `json:"image,omitempty"`

	// pullSecretRefs are for the image, and for the packages that Crossplane pulls in as dependencies.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	PullSecretRefs []common.Reference `json:"pullSecretRefs,omitempty"`

	// values for the chart. ${shoot.…} is replaced for each shoot.
	// +kubebuilder:validation:Type=object
	// +optional
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
}

// Image locates Crossplane's image.
// +kubebuilder:validation:MinProperties=1
type Image struct {
	// repository, with its registry.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Repository string `json:"repository,omitempty"`

	// tag defaults to the chart's.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Tag string `json:"tag,omitempty"`
}

// CataloguePackage is a package and its versions.
type CataloguePackage struct {
	// name by which tenants order it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// repository is HOST/PATH, without a tag. Crossplane 2 takes only a host that has a dot.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)+(:[0-9]+)?(/[-._a-z0-9]+)+$`
	Repository string `json:"repository"`

	// pullSecretRefs are copied to the shoots that have the package.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	// +optional
	PullSecretRefs []common.Reference `json:"pullSecretRefs,omitempty"`

	// versions of the package.
	// +listType=map
	// +listMapKey=version
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Versions []PackageVersion `json:"versions"`
}

// PackageVersion is one version of a package.
type PackageVersion struct {
	// version is the tag.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-._A-Za-z0-9]*$`
	Version string `json:"version"`

	// availability is Offered, Deprecated or Withdrawn.
	// +kubebuilder:default=Offered
	// +optional
	Availability Availability `json:"availability,omitempty"`

	// digest pins the tag to one content.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`
}

// ConfigMapKeyReference names one key of a ConfigMap.
type ConfigMapKeyReference struct {
	common.Reference `json:",inline"`

	// key in the ConfigMap's data.
	// +kubebuilder:default=ca.crt
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// ProviderConfigStatus says what is wrong with the catalogue, and what of it is in use.
type ProviderConfigStatus struct {
	common.Status `json:",inline"`

	// instances counts the shoots for which Crossplane is ordered.
	// +optional
	Instances int32 `json:"instances"`

	// readyInstances counts those that run what was ordered.
	// +optional
	ReadyInstances int32 `json:"readyInstances"`

	// outdatedInstances counts those that an edit of the catalogue has yet to reach.
	// +optional
	OutdatedInstances int32 `json:"outdatedInstances"`

	// awaitingApproval is EDITION/WAVE while a wave waits for that in the annotation install.trellis.dev/approve-waves.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	AwaitingApproval string `json:"awaitingApproval,omitempty"`

	// usage counts the instances of each version that has any.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	// +optional
	Usage []Usage `json:"usage,omitempty"`

	// problems name the entries that cannot be installed. The others are served all the same.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	Problems []string `json:"problems,omitempty"`
}

// Usage counts the instances of a version.
type Usage struct {
	Item `json:",inline"`

	// availability is Withdrawn also for a version that the catalogue no longer lists.
	Availability Availability `json:"availability"`

	// instances that have been given it.
	Instances int32 `json:"instances"`
}

// ProviderConfig is the operators' catalogue of Crossplane's versions and packages.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=xpconfig
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'default'",message="the one ProviderConfig is called default"
// +kubebuilder:printcolumn:name=Instances,type=integer,JSONPath=`.status.instances`
// +kubebuilder:printcolumn:name=Outdated,type=integer,JSONPath=`.status.outdatedInstances`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ProviderConfigStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ProviderConfig) CommonStatus() *common.Status { return &in.Status.Status }

// ProviderConfigList is a list of ProviderConfigs.
//
// +kubebuilder:object:root=true
type ProviderConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ProviderConfig `json:"items"`
}
