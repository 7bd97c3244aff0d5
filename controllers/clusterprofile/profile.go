package clusterprofile

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/registry"
)

const (
	// propertyClusterID is the About API's name for a cluster's identity.
	propertyClusterID  = "cluster.clusterset.k8s.io"
	propertyProvider   = "trellis.dev/provider"
	propertyNetworking = "trellis.dev/networking"

	execExtension = "client.authentication.k8s.io/exec"
)

// isOwn goes by the one field that no edit can change.
func isOwn(profile *inventory.ClusterProfile) bool {
	return profile.Spec.ClusterManager.Name == fleet.ClusterManagerName
}

// isPublishable leaves out a Shoot that comes from a profile: a tool that makes a Shoot for each profile would never end.
func isPublishable(shoot *fleet.Shoot) bool {
	return shoot.DeletionTimestamp.IsZero() && shoot.Spec.Connection.ClusterProfile == nil
}

// describe sets a profile's name, labels and spec.
func describe(profile *inventory.ClusterProfile, shoot *fleet.Shoot) {
	labels := map[string]string{}
	maps.Copy(labels, shoot.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool { return marksOwner(key) })
	labels[inventory.LabelClusterManagerKey] = fleet.ClusterManagerName
	delete(labels, inventory.LabelInventoryMemberIDKey)
	member := cmp.Or(shoot.Labels[inventory.LabelInventoryMemberIDKey], clusterID(profile, shoot))
	if member != "" && len(validation.IsValidLabelValue(member)) == 0 {
		labels[inventory.LabelInventoryMemberIDKey] = member
	}
	profile.Namespace, profile.Name, profile.Labels = shoot.Namespace, shoot.Name, labels
	profile.Spec = inventory.ClusterProfileSpec{DisplayName: shoot.Name, ClusterManager: inventory.ClusterManager{Name: fleet.ClusterManagerName}}
}

// marksOwner reports whether a label would make the tool that applied the Shoot take the profile for its own, and prune it.
func marksOwner(label string) bool {
	prefix, _, _ := strings.Cut(label, "/")
	return label == "app.kubernetes.io/instance" || label == "app.kubernetes.io/managed-by" ||
		prefix == "applyset.kubernetes.io" || prefix == "argocd.argoproj.io" || strings.HasSuffix(prefix, ".toolkit.fluxcd.io")
}

// clusterID is the identity that the hub has seen. A Shoot that was restored without status keeps the published one.
func clusterID(profile *inventory.ClusterProfile, shoot *fleet.Shoot) string {
	if shoot.Status.ClusterID != "" {
		return shoot.Status.ClusterID
	}
	for _, property := range profile.Status.Properties {
		if property.Name == propertyClusterID && property.Value == shoot.AcceptedClusterID() {
			return property.Value
		}
	}
	return ""
}

// statusOf keeps what is not known now. The address is nil while the shoot is not connected.
func statusOf(profile *inventory.ClusterProfile, shoot *fleet.Shoot, address *rest.Config) (inventory.ClusterProfileStatus, error) {
	id := clusterID(profile, shoot)
	status := inventory.ClusterProfileStatus{Conditions: conditionsOf(profile, shoot), Properties: propertiesOf(shoot, id)}
	if id != "" {
		// Without an identity, what the profile holds may be that of an earlier Shoot of this name.
		status.Version.Kubernetes = cmp.Or(shoot.Status.KubernetesVersion, profile.Status.Version.Kubernetes)
		status.AccessProviders = slices.DeleteFunc(slices.Clone(profile.Status.AccessProviders), func(offer inventory.AccessProvider) bool {
			return offer.Name != fleet.ClusterManagerName || !slices.Contains(profile.Status.Properties, inventory.Property{Name: propertyClusterID, Value: id})
		})
	}
	if address == nil {
		return status, nil
	}
	offer, err := offerOf(shoot, address)
	status.AccessProviders = []inventory.AccessProvider{offer}
	return status, err
}

func propertiesOf(shoot *fleet.Shoot, clusterID string) []inventory.Property {
	var properties []inventory.Property
	if clusterID != "" {
		properties = append(properties, inventory.Property{Name: propertyClusterID, Value: clusterID})
	}
	if provider := shoot.Spec.Provider; provider != nil {
		properties = append(properties, inventory.Property{Name: propertyProvider, Value: provider.Type})
	}
	if networking := shoot.Spec.Networking; networking != nil {
		properties = append(properties, inventory.Property{Name: propertyNetworking, Value: networking.Type})
	}
	return properties
}

// conditionsOf follows the Shoot's last report, which a restart of the hub does not change.
func conditionsOf(profile *inventory.ClusterProfile, shoot *fleet.Shoot) []metav1.Condition {
	conditions := slices.DeleteFunc(slices.Clone(profile.Status.Conditions), func(condition metav1.Condition) bool {
		return condition.Type != inventory.ClusterConditionControlPlaneHealthy
	})
	health := metav1.Condition{Type: inventory.ClusterConditionControlPlaneHealthy, ObservedGeneration: profile.Generation}
	switch ready := meta.FindStatusCondition(shoot.Status.Conditions, common.ConditionReady); {
	case ready == nil && len(conditions) > 0 && clusterID(profile, shoot) != "":
		return conditions
	case ready == nil:
		health.Status, health.Reason, health.Message = metav1.ConditionUnknown, "Connecting", "the hub has not reached the cluster yet"
	case ready.Status == metav1.ConditionTrue:
		health.Status, health.Reason, health.Message = metav1.ConditionTrue, ready.Reason, "the API server answers the hub"
	case ready.Reason == registry.ReasonUnreachable:
		health.Status, health.Reason, health.Message = metav1.ConditionFalse, ready.Reason, "the API server does not answer the hub; see the Shoot's status"
	default:
		health.Status, health.Reason, health.Message = metav1.ConditionUnknown, ready.Reason, "the hub cannot probe the cluster; see the Shoot's status"
	}
	meta.SetStatusCondition(&conditions, health)
	return conditions
}

// pluginConfig points the standard's kubeconfig-secretreader at the Secret of an AccessRequest that is
// named as the Shoot is, and tells other plugins the Shoot. The fields are in the API server's order, by name.
type pluginConfig struct {
	ClusterName string `json:"clusterName"`
	Key         string `json:"key"`
	Name        string `json:"name"`
	Namespace   string `json:"namespace"`
}

func offerOf(shoot *fleet.Shoot, address *rest.Config) (inventory.AccessProvider, error) {
	config, err := json.Marshal(pluginConfig{ClusterName: shoot.Name, Key: fleet.KubeconfigKey, Name: names.Join(shoot.Name, "access"), Namespace: shoot.Namespace})
	cluster := kubeconfig.ClusterOf(address)
	return inventory.AccessProvider{Name: fleet.ClusterManagerName, Cluster: clientcmdv1.Cluster{
		Server:                   cluster.Server,
		TLSServerName:            cluster.TLSServerName,
		CertificateAuthorityData: cluster.CertificateAuthorityData,
		InsecureSkipTLSVerify:    cluster.InsecureSkipTLSVerify,
		ProxyURL:                 cluster.ProxyURL,
		Extensions:               []clientcmdv1.NamedExtension{{Name: execExtension, Extension: runtime.RawExtension{Raw: config}}},
	}}, err
}
