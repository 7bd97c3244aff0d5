// Package scheme lists the kinds that Trellis reads and writes as Go types.
package scheme

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metal"
)

// New returns a scheme with Kubernetes' kinds, SIG-Multicluster's and Trellis's.
func New() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, fleet.AddToScheme, bosh.AddToScheme,
		infrastructure.AddToScheme, clusterv1.AddToScheme, metal.AddToScheme, install.AddToScheme, services.AddToScheme, extensions.AddToScheme, inventory.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}
