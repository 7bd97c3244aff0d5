package packages

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// RuntimeConfigResource is the plural of DeploymentRuntimeConfig.
	RuntimeConfigResource = "deploymentruntimeconfigs"
	// RuntimeConfigName is that of the hub's own, since the one called default is the tenant's to edit.
	RuntimeConfigName = "trellis-ca-bundle"

	defaultRuntimeConfig = "default"
	runtimeConfigVersion = Group + "/v1beta1"
	runtimeConfigPath    = "/apis/" + runtimeConfigVersion + "/" + RuntimeConfigResource + "/" + RuntimeConfigName
	caDirectory          = "/etc/trellis/ca"
)

type runtimeConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		DeploymentTemplate struct {
			Spec appsv1.DeploymentSpec `json:"spec"`
		} `json:"deploymentTemplate"`
	} `json:"spec"`
}

// EnsureRuntimeConfig keeps the DeploymentRuntimeConfig that adds a ConfigMap's authorities to a package's own.
func (c Client) EnsureRuntimeConfig(ctx context.Context, configMap string) error {
	wanted := &runtimeConfig{TypeMeta: metav1.TypeMeta{APIVersion: runtimeConfigVersion, Kind: "DeploymentRuntimeConfig"}, ObjectMeta: metav1.ObjectMeta{Name: RuntimeConfigName}}
	wanted.Spec.DeploymentTemplate.Spec = appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{}, Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:         "package-runtime",
			Env:          []corev1.EnvVar{{Name: "SSL_CERT_DIR", Value: "/etc/ssl/certs:" + caDirectory}},
			VolumeMounts: []corev1.VolumeMount{{Name: configMap, MountPath: caDirectory, ReadOnly: true}},
		}},
		Volumes: []corev1.Volume{{Name: configMap, VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}},
		}}},
	}}}
	live := &runtimeConfig{}
	if err := receive(ctx, c.rest.Get().AbsPath(runtimeConfigPath), live); client.IgnoreNotFound(err) != nil {
		return err
	}
	if equality.Semantic.DeepDerivative(wanted.Spec, live.Spec) {
		return nil
	}
	return send(ctx, c.rest.Patch(types.ApplyPatchType).AbsPath(runtimeConfigPath).Param("force", "true"), wanted, live)
}

// DeleteRuntimeConfig deletes it if it is there.
func (c Client) DeleteRuntimeConfig(ctx context.Context) error {
	err := c.rest.Get().AbsPath(runtimeConfigPath).Do(ctx).Error()
	if err == nil {
		err = c.rest.Delete().AbsPath(runtimeConfigPath).Do(ctx).Error()
	}
	return client.IgnoreNotFound(err)
}

// RuntimeConfigFor returns the reference that a package should have. One that the tenant has chosen stays.
func RuntimeConfigFor(present *corev1.LocalObjectReference, withCA bool) *corev1.LocalObjectReference {
	switch {
	case withCA && (present == nil || present.Name == defaultRuntimeConfig):
		return &corev1.LocalObjectReference{Name: RuntimeConfigName}
	case !withCA && present != nil && present.Name == RuntimeConfigName:
		return &corev1.LocalObjectReference{Name: defaultRuntimeConfig}
	}
	return present
}
