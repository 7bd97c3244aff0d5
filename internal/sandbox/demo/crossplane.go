package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/chartstore"
	simulator "github.com/trellis-hub/trellis/internal/sandbox/crossplane"
)

// catalogueRegistry is under a name that is reserved for examples. The simulator pulls nothing.
const catalogueRegistry = "registry.example.org/crossplane/"

// EnsureCatalogue stores stand-ins for Crossplane's charts, and creates the ProviderConfig unless there is one.
// The client must read Secrets uncached, and the hub must have applied its CRDs.
func EnsureCatalogue(ctx context.Context, platform client.Client) error {
	config := &services.ProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: services.ProviderConfigName}}
	if err := platform.Get(ctx, client.ObjectKeyFromObject(config), &services.ProviderConfig{}); !apierrors.IsNotFound(err) {
		return err
	}
	store := chartstore.New(platform, common.HubNamespace)
	for _, version := range []string{"1.20.11", "2.0.8", "2.1.4"} {
		digest, err := storeCrossplaneChart(ctx, store, version)
		if err != nil {
			return err
		}
		config.Spec.Versions = append(config.Spec.Versions, services.CoreVersion{Version: version, Chart: install.ChartSource{Digest: digest}})
	}
	config.Spec.Providers = []services.CataloguePackage{cataloguePackage("provider-helm", "v1.0.0", "v1.1.0"), cataloguePackage("provider-kubernetes", "v1.0.0")}
	config.Spec.Functions = []services.CataloguePackage{cataloguePackage("function-patch-and-transform", "v0.9.0")}
	config.Spec.Configurations = []services.CataloguePackage{cataloguePackage("configuration-platform", "v1.0.0")}
	return client.IgnoreAlreadyExists(platform.Create(ctx, config))
}

func cataloguePackage(name string, versions ...string) services.CataloguePackage {
	entry := services.CataloguePackage{Name: name, Repository: catalogueRegistry + name}
	for _, version := range versions {
		entry.Versions = append(entry.Versions, services.PackageVersion{Version: version})
	}
	return entry
}

// storeCrossplaneChart stores the simulator's stand-in for one version, and returns its digest.
func storeCrossplaneChart(ctx context.Context, store *chartstore.Store, version string) (string, error) {
	dir, err := os.MkdirTemp("", "trellis-crossplane-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, content := range simulator.Chart(version) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return "", err
		}
	}
	archive, err := charts.Pack(dir)
	if err != nil {
		return "", err
	}
	return archive.Digest, store.Put(ctx, archive)
}
