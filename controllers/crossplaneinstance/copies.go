package crossplaneinstance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// copyLabel marks the Secrets and ConfigMaps that the hub keeps in Crossplane's namespace.
const copyLabel = "services.trellis.dev/copy"

var ownCopies = metav1.ListOptions{LabelSelector: copyLabel}

func copyMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: xp.Namespace, Name: name, Labels: map[string]string{copyLabel: "true"}}
}

// copySecrets copies what the assignments need, and nothing else. A missing source leaves
// its copy as it is and holds up no component; the catalogue's status names it.
func (p *pass) copySecrets(ctx context.Context) error {
	for _, need := range xp.Needs(p.instance.Spec.Assigned...) {
		content, err := need.Read(ctx, p.Referenced)
		switch {
		case errors.Is(err, referenced.ErrMissing):
			continue
		case err == nil && need.Kind == install.KindSecret:
			err = p.shoot.putPullSecret(ctx, xp.CopyName(common.Reference{Name: need.Name}), content)
		case err == nil:
			err = p.shoot.putConfigMap(ctx, xp.CABundleName, xp.CABundleKey, string(content))
		}
		if err != nil {
			return fmt.Errorf("copying %s %s: %w", need.Kind, need.Name, err)
		}
	}
	return nil
}

func (s *session) putPullSecret(ctx context.Context, name string, config []byte) error {
	secrets := s.clientset.CoreV1().Secrets(xp.Namespace)
	wanted := &corev1.Secret{ObjectMeta: copyMeta(name), Type: corev1.SecretTypeDockerConfigJson, Data: map[string][]byte{corev1.DockerConfigJsonKey: config}}
	live, err := secrets.Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		_, err = secrets.Create(ctx, wanted, metav1.CreateOptions{})
	case err == nil && (!bytes.Equal(live.Data[corev1.DockerConfigJsonKey], config) || live.Labels[copyLabel] == ""):
		live.Data = wanted.Data
		metav1.SetMetaDataLabel(&live.ObjectMeta, copyLabel, "true")
		_, err = secrets.Update(ctx, live, metav1.UpdateOptions{})
	}
	return err
}

func (s *session) putConfigMap(ctx context.Context, name, key, value string) error {
	configMaps := s.clientset.CoreV1().ConfigMaps(xp.Namespace)
	wanted := &corev1.ConfigMap{ObjectMeta: copyMeta(name), Data: map[string]string{key: value}}
	live, err := configMaps.Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		_, err = configMaps.Create(ctx, wanted, metav1.CreateOptions{})
	case err == nil && (live.Data[key] != value || live.Labels[copyLabel] == ""):
		live.Data = wanted.Data
		metav1.SetMetaDataLabel(&live.ObjectMeta, copyLabel, "true")
		_, err = configMaps.Update(ctx, live, metav1.UpdateOptions{})
	}
	return err
}

// pruneCopies deletes what neither an assignment nor a package in the shoot uses. A restored record may not know every package.
func (p *pass) pruneCopies(ctx context.Context, assigned []services.Assignment, live []*packages.Package) error {
	var used []corev1.LocalObjectReference
	usesCA := false
	for _, assignment := range assigned {
		used, usesCA = append(used, xp.Copies(assignment.PullSecretRefs)...), usesCA || assignment.CABundleRef != nil
	}
	for _, pkg := range live {
		ref := pkg.Spec.RuntimeConfigRef
		used, usesCA = append(used, pkg.Spec.PullSecrets...), usesCA || ref != nil && ref.Name == packages.RuntimeConfigName
	}
	core := p.shoot.clientset.CoreV1()
	secrets, err := core.Secrets(xp.Namespace).List(ctx, ownCopies)
	for i := 0; err == nil && i < len(secrets.Items); i++ {
		if name := secrets.Items[i].Name; !slices.Contains(used, corev1.LocalObjectReference{Name: name}) {
			err = client.IgnoreNotFound(core.Secrets(xp.Namespace).Delete(ctx, name, metav1.DeleteOptions{}))
		}
	}
	if err != nil || usesCA {
		return err
	}
	if _, err = core.ConfigMaps(xp.Namespace).Get(ctx, xp.CABundleName, metav1.GetOptions{}); err == nil {
		err = p.shoot.packages.DeleteRuntimeConfig(ctx)
	}
	if err == nil {
		err = core.ConfigMaps(xp.Namespace).Delete(ctx, xp.CABundleName, metav1.DeleteOptions{})
	}
	return client.IgnoreNotFound(err)
}
