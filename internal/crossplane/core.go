package crossplane

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/values"
)

// Names in a shoot.
const (
	Namespace   = "crossplane-system"
	ReleaseName = "crossplane"
	// CABundleName and CABundleKey locate the copy of the catalogue's authorities.
	CABundleName = "trellis-ca-bundle"
	CABundleKey  = "ca.crt"
)

// RevisionOwner labels the catalogue's DeploymentRevisions. No ControllerDeployment can have this name.
const RevisionOwner = "Crossplane_catalogue"

// CopyName names a pull secret in a shoot, without telling the platform's name for it.
func CopyName(ref common.Reference) string { return names.Suffixed("trellis-pull", ref.Name) }

// Copies is CopyName for a list.
func Copies(refs []common.Reference) []corev1.LocalObjectReference {
	var copies []corev1.LocalObjectReference
	for _, ref := range refs {
		copies = append(copies, corev1.LocalObjectReference{Name: CopyName(ref)})
	}
	return copies
}

type chartValues struct {
	Image            *services.Image                 `json:"image,omitempty"`
	ImagePullSecrets []string                        `json:"imagePullSecrets,omitempty"`
	CABundle         *services.ConfigMapKeyReference `json:"registryCaBundleConfig,omitempty"`
}

// Deployment returns the ControllerDeployment that a version stands for. It is never stored.
func Deployment(spec *services.ProviderConfigSpec, version services.CoreVersion) (*install.ControllerDeployment, error) {
	if image := version.Image; image != nil && strings.Count(image.Tag, ".") > 1 && IsVersion(image.Tag) && !SameMinor(image.Tag, version.Version) {
		return nil, fmt.Errorf("image.tag %s is of another minor version", image.Tag)
	}
	own := chartValues{Image: version.Image}
	for _, ref := range version.PullSecretRefs {
		own.ImagePullSecrets = append(own.ImagePullSecrets, CopyName(ref))
	}
	if spec.CABundleRef != nil {
		own.CABundle = &services.ConfigMapKeyReference{Reference: common.Reference{Name: CABundleName}, Key: CABundleKey}
	}
	merged, err := mergeValues(cmp.Or(version.Values, &apiextensionsv1.JSON{Raw: []byte("{}")}), own)
	if err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	chart := version.Chart
	if chart.URL != "" {
		chart.Version = cmp.Or(chart.Version, strings.TrimPrefix(version.Version, "v"))
	}
	return &install.ControllerDeployment{
		ObjectMeta: metav1.ObjectMeta{Name: RevisionOwner},
		Spec: install.ControllerDeploymentSpec{Helm: install.HelmDeployment{
			Chart: chart, HelmSettings: install.HelmSettings{Namespace: Namespace, ReleaseName: ReleaseName, Values: &apiextensionsv1.JSON{Raw: merged}},
		}},
	}, nil
}

func mergeValues(given *apiextensionsv1.JSON, own chartValues) ([]byte, error) {
	base, err := values.Parse(given.Raw)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	over, err := values.Parse(encoded)
	if err != nil {
		return nil, err
	}
	return json.Marshal(values.Merge(base, over))
}
