package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// ControllerDeploymentSpec says what to install.
// +kubebuilder:validation:XValidation:rule="has(self.helm) != has(self.manifests)",message="set either helm or manifests"
type ControllerDeploymentSpec struct {
	// helm is a chart and its values.
	// +optional
	Helm HelmDeployment `json:"helm,omitzero"`

	// manifests are plain objects, which become a Helm release too.
	// +optional
	Manifests *ManifestDeployment `json:"manifests,omitempty"`

	// resources are Secrets and ConfigMaps in the hub's namespace, whose keys
	// values read as ${resources.NAME.KEY}.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Resources []NamedResource `json:"resources,omitempty"`

	// rights narrow what the chart may read and write in a shoot, from cluster-admin
	// to these and the Secrets of the release's namespace, where Helm keeps its records.
	// +optional
	Rights *Rights `json:"rights,omitempty"`

	Conduct `json:",inline"`
}

// RepairPolicy says what the hub does about drift.
// +kubebuilder:validation:Enum=Enforce;Report
type RepairPolicy string

// The policies for drift.
const (
	RepairEnforce RepairPolicy = "Enforce"
	RepairReport  RepairPolicy = "Report"
)

// Conduct says how the hub treats what others have done in a shoot.
type Conduct struct {
	// adopt takes over a release of the same name, or objects without a release, where the hub would report a conflict.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// repair is Enforce (the default), which puts drift back, or Report.
	// +optional
	Repair RepairPolicy `json:"repair,omitempty"`
}

// Rights are what a release is installed with. None of them means only the Secrets of its namespace.
type Rights struct {
	// roleRefs are roles that exist in the shoot.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	RoleRefs []fleet.RoleReference `json:"roleRefs,omitempty"`

	// permissions are rules for which the hub creates roles.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Permissions []fleet.Permission `json:"permissions,omitempty"`
}

// HelmDeployment is a chart and how to release it.
type HelmDeployment struct {
	// chart says where the chart comes from.
	Chart ChartSource `json:"chart"`

	HelmSettings `json:",inline"`
}

// ChartSource locates a chart. The hub fetches it once, and keeps that content
// until url, version or digest changes.
// +kubebuilder:validation:XValidation:rule="has(self.url) || has(self.digest)",message="set url, or digest for a chart that `trellis install` stored"
type ChartSource struct {
	// url is oci://HOST/PATH/CHART, https://REPOSITORY/CHART, or the https address of an archive.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^(oci|https?)://[^/@]+/.+$')",message="want oci://HOST/PATH/CHART or https://REPOSITORY/CHART, with credentials in secretRef and not in the URL"
	// +optional
	URL string `json:"url,omitempty"`

	// version is a version or a semantic version range. Without it, the highest is taken.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Version string `json:"version,omitempty"`

	// digest is the SHA-256 of the chart archive. Without url, it names a stored
	// chart. With url, any other content is refused.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`

	// secretRef names a Secret in the hub's namespace with the keys username
	// and password, or .dockerconfigjson.
	// +optional
	SecretRef *common.Reference `json:"secretRef,omitempty"`

	// caSecretRef names a Secret in the hub's namespace whose key ca.crt holds more authorities to trust.
	// +optional
	CASecretRef *common.Reference `json:"caSecretRef,omitempty"`

	// registryProtocol is HTTP for an OCI registry without TLS. The default is HTTPS.
	// +optional
	RegistryProtocol RegistryProtocol `json:"registryProtocol,omitempty"`
}

// RegistryProtocol is how an OCI registry is spoken to.
// +kubebuilder:validation:Enum=HTTPS;HTTP
type RegistryProtocol string

// The protocols of an OCI registry.
const (
	RegistryHTTPS RegistryProtocol = "HTTPS"
	RegistryHTTP  RegistryProtocol = "HTTP"
)

// CRDPolicy says what becomes of the CRDs that a release no longer holds.
// +kubebuilder:validation:Enum=Keep;DeleteTemplated
type CRDPolicy string

const (
	// CRDsKeep never deletes a CRD, since that deletes every object of its kind.
	CRDsKeep CRDPolicy = "Keep"
	// CRDsDeleteTemplated deletes those under templates/, as Helm does.
	CRDsDeleteTemplated CRDPolicy = "DeleteTemplated"
)

// HelmSettings is all of a release but its chart.
type HelmSettings struct {
	// namespace of the release, created if missing. It defaults to the registration's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// releaseName defaults to the registration's name.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +optional
	ReleaseName string `json:"releaseName,omitempty"`

	// values for the chart. ${shoot.…}, ${resources.…} and ${extension.…} are replaced for each shoot.
	// +kubebuilder:validation:Type=object
	// +optional
	Values *apiextensionsv1.JSON `json:"values,omitempty"`

	// overrides are merged over values, in order, for the shoots that they select.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Overrides []Override `json:"overrides,omitempty"`

	// patches change what the chart renders, in order. They have no placeholders.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Patches []Patch `json:"patches,omitempty"`

	// ignore lists what drift repair leaves as it finds it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Ignore []IgnoreRule `json:"ignore,omitempty"`

	// crdPolicy is Keep (the default), which never deletes a CRD, or DeleteTemplated.
	// +optional
	CRDPolicy CRDPolicy `json:"crdPolicy,omitempty"`

	// hookTimeout is how long each hook may take. The default is 5m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="hookTimeout is between 1s and 24h"
	// +optional
	HookTimeout *metav1.Duration `json:"hookTimeout,omitempty"`
}

// Override holds what differs on some shoots.
type Override struct {
	// shootSelector selects Shoots by label.
	ShootSelector metav1.LabelSelector `json:"shootSelector"`

	// values are merged over the common ones on the selected shoots.
	// +kubebuilder:validation:Type=object
	// +optional
	Values apiextensionsv1.JSON `json:"values,omitzero"`

	// chart is another version of the chart. Of several that select a shoot, the last counts.
	// +optional
	Chart *ChartOverride `json:"chart,omitempty"`

	// patches are applied after the common ones.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Patches []Patch `json:"patches,omitempty"`
}

// ChartOverride takes the place of a ChartSource's version and digest.
// +kubebuilder:validation:MinProperties=1
type ChartOverride struct {
	// version is a version or a semantic version range, at the chart's url.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Version string `json:"version,omitempty"`

	// digest is the SHA-256 of the archive. Without version, it names a stored chart.
	// +kubebuilder:validation:MaxLength=71
	// +kubebuilder:validation:Pattern=`^sha256:[0-9a-f]{64}$`
	// +optional
	Digest string `json:"digest,omitempty"`
}

// IgnoreRule exempts objects of a release, or parts of them, from drift repair.
// +kubebuilder:validation:MinProperties=1
type IgnoreRule struct {
	// kind of the objects. Without it, every kind matches.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Kind string `json:"kind,omitempty"`

	// name of the objects. Without it, every name matches.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// paths are JSON pointers such as /spec/replicas, where * stands for any
	// key or index. Without them, the whole object is ignored.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^(/[^/]+)+$`
	// +optional
	Paths []string `json:"paths,omitempty"`
}

// NamedResource gives a Secret or ConfigMap a name for placeholders.
type NamedResource struct {
	// name, as in ${resources.NAME.KEY}.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-_A-Za-z0-9]*$`
	Name string `json:"name"`

	// resourceRef names the object.
	ResourceRef ResourceReference `json:"resourceRef"`
}

// The kinds that a ResourceReference can name.
const (
	KindSecret    = "Secret"
	KindConfigMap = "ConfigMap"
)

// ResourceReference names a Secret or ConfigMap in the hub's namespace.
type ResourceReference struct {
	// kind is Secret or ConfigMap.
	// +kubebuilder:validation:Enum=Secret;ConfigMap
	Kind string `json:"kind"`

	common.Reference `json:",inline"`
}

// ControllerDeploymentStatus says what the spec resolved to.
type ControllerDeploymentStatus struct {
	common.Status `json:",inline"`

	// revisionRef names the DeploymentRevision of the last valid spec.
	// +optional
	RevisionRef *common.Reference `json:"revisionRef,omitempty"`

	// chart of that revision.
	// +optional
	Chart *Chart `json:"chart,omitempty"`
}

// ControllerDeployment is a chart and its values. A ControllerRegistration puts it on shoots.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=ctrldeploy
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Chart,type=string,JSONPath=`.status.chart.name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.chart.version`
// +kubebuilder:printcolumn:name=Revision,type=string,priority=1,JSONPath=`.status.revisionRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ControllerDeployment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ControllerDeploymentSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ControllerDeploymentStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ControllerDeployment) CommonStatus() *common.Status { return &in.Status.Status }

// ControllerDeploymentList is a list of ControllerDeployments.
//
// +kubebuilder:object:root=true
type ControllerDeploymentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ControllerDeployment `json:"items"`
}
