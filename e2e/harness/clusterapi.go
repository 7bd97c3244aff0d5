package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
)

// enabling returns the chart's values with one more part in enable={a,b}.
func enabling(values []string, part string) []string {
	values = slices.Clone(values)
	for i, value := range values {
		if parts, found := strings.CutPrefix(value, "enable={"); found {
			values[i] = "enable={" + part + "," + parts
			return values
		}
	}
	return append(values, "enable={"+part+"}")
}

// startClusterAPI leaves the managers' rights on the provider's kinds to the hub's chart.
func (f *Fleet) startClusterAPI(t testing.TB) {
	t.Helper()
	Check(t, clusterapi.Start(t.Context(), f.set, HostCRD(t), os.Stderr))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- clusterapi.Simulate(ctx, f.set) }()
	f.stopHardware = func() error {
		cancel()
		return <-ended
	}
}

// HostCRD returns Metal3's definition of BareMetalHost if there is a copy beside the repository, or else one that validates nothing.
func HostCRD(t testing.TB) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(repository(), "..", "shared", "data", "metal3", "metal3.io_baremetalhosts.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Logf("hosts are not validated, for lack of Metal3's CRD: %v", err)
		return hardware.CRD()
	}
	Check(t, err)
	crd := &apiextensionsv1.CustomResourceDefinition{}
	Check(t, yaml.Unmarshal(manifest, crd))
	return crd
}

// AddHosts makes a namespace of the platform, with host-1 to host-COUNT in the failure domains rack-a and rack-b by turns.
func (f *Fleet) AddHosts(t testing.TB, namespace string, count int) {
	t.Helper()
	Check(t, hardware.AddHosts(t.Context(), f.Platform, namespace, count))
}

// Booted waits until a host has started the cluster whose endpoint has a port, which FreePort gives.
func (f *Fleet) Booted(t testing.TB, port int) *Cluster {
	t.Helper()
	Eventually(t, func() error {
		if f.set.Booted(port) == nil {
			return fmt.Errorf("no host has started a cluster on port %d", port)
		}
		return nil
	})
	return f.newCluster(t, f.set.Booted(port))
}
