package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const (
	// tenantNamespace is the demo's tenant.
	tenantNamespace = "team-a"
	// Class is what it may claim.
	Class = "dev"

	annotationOffered = "sandbox.trellis.dev/offered"
	accountName       = "tenant"
	tokenLifetime     = 30 * 24 * time.Hour
)

// TenantKubeconfig returns the path of the file that holds only a tenant's token.
func TenantKubeconfig(set *clusters.Set) string {
	return filepath.Join(filepath.Dir(set.Onboarding.KubeconfigPath), "tenant.kubeconfig")
}

// EnsureTenant makes a tenant, or renews its token.
func EnsureTenant(ctx context.Context, set *clusters.Set, tenants client.Client) error {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: tenantNamespace, Name: accountName}}
	switch err := tenants.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tenantNamespace}}); {
	case apierrors.IsAlreadyExists(err):
		// All else stays as the user has left it.
		return client.IgnoreNotFound(writeKubeconfig(ctx, set, tenants, account))
	case err != nil:
		return err
	}
	return errors.Join(
		tenants.Create(ctx, account.DeepCopy()),
		tenants.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: account.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: onboarding.TenantRole},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: tenantNamespace, Name: accountName}},
		}),
		writeKubeconfig(ctx, set, tenants, account),
	)
}

// OfferPool makes a tenant, and a class that offers it the shoots with env=dev. It reports whether that is for the first time.
func OfferPool(ctx context.Context, set *clusters.Set) (isNew bool, err error) {
	platform, platformErr := client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()})
	tenants, tenantsErr := client.New(set.Onboarding.Config(), client.Options{Scheme: scheme.New()})
	if err := errors.Join(platformErr, tenantsErr); err != nil {
		return false, err
	}
	if err := EnsureTenant(ctx, set, tenants); err != nil {
		return false, err
	}
	tenant := &corev1.Namespace{}
	if err := tenants.Get(ctx, client.ObjectKey{Name: tenantNamespace}, tenant); err != nil || metav1.HasAnnotation(tenant.ObjectMeta, annotationOffered) {
		return false, err
	}
	pool := &fleet.Pool{ShootSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": "dev"}}}
	if err := platform.Create(ctx, tenantClass(Class, "A whole cluster for development", fleet.ShootSource{Pool: pool})); client.IgnoreAlreadyExists(err) != nil {
		return false, err
	}
	if err := annotate(ctx, tenants, tenant, annotationOffered, Class); err != nil {
		return false, err
	}
	return true, awaitOffer(ctx, tenants, func(class fleet.OfferedClass) bool { return class.Name == Class && len(class.KubernetesVersions) > 0 })
}

func tenantClass(name, description string, source fleet.ShootSource) *fleet.ShootClass {
	return &fleet.ShootClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: fleet.ShootClassSpec{
		Description:       description,
		Source:            source,
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: tenantNamespace}},
		Access:            fleet.AccessPolicy{ClusterRoles: []string{"view", "edit", "cluster-admin"}, MaxTTL: &metav1.Duration{Duration: 8 * time.Hour}},
	}}
}

func annotate(ctx context.Context, c client.Client, namespace *corev1.Namespace, key, value string) error {
	patch := client.MergeFrom(namespace.DeepCopy())
	metav1.SetMetaDataAnnotation(&namespace.ObjectMeta, key, value)
	return c.Patch(ctx, namespace, patch)
}

func writeKubeconfig(ctx context.Context, set *clusters.Set, tenants client.Client, account *corev1.ServiceAccount) error {
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if err := tenants.SubResource("token").Create(ctx, account, token); err != nil {
		return err
	}
	content, err := kubeconfig.WithToken(accountName, set.Onboarding.Config(), token.Status.Token)
	if err == nil {
		content, err = kubeconfig.Renamed(content, accountName, tenantNamespace)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(TenantKubeconfig(set), content, 0o600)
}

// awaitOffer waits until the tenant's catalogue has Crossplane, and a class.
func awaitOffer(ctx context.Context, tenants client.Client, wanted func(fleet.OfferedClass) bool) error {
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		catalog := &fleet.Catalog{}
		err := tenants.Get(ctx, client.ObjectKey{Namespace: tenantNamespace, Name: fleet.CatalogName}, catalog)
		return len(catalog.Spec.Items) > 0 && slices.ContainsFunc(catalog.Spec.Classes, wanted), client.IgnoreNotFound(err)
	})
}
