package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
)

const (
	// HostNamespace holds the simulated hosts.
	HostNamespace = "metal"
	// ExampleCluster names a cluster that the user can have built on them.
	ExampleCluster = "edge"
	// ExampleClusterFile describes it, in the sandbox's folder.
	ExampleClusterFile = ExampleCluster + ".yaml"

	hostCount = 6
	slotCount = 2
)

// startClusterAPI runs the managers, and gives them hosts.
func startClusterAPI(ctx context.Context, opts Options, set *clusters.Set) error {
	platform, err := clusterapi.NewClient(set.Platform.Config())
	if err != nil {
		return err
	}
	if err := clusterapi.GrantProvider(ctx, platform); err != nil {
		return err
	}
	if err := clusterapi.Start(ctx, set, hardware.CRD(), opts.Progress); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(opts.Progress, "Cluster API's managers are up")
	if err := hardware.AddHosts(ctx, platform, HostNamespace, hostCount); err != nil {
		return err
	}
	ports, err := set.EndpointPorts(1)
	if err != nil {
		return err
	}
	example, err := clusterapi.Render(ExampleCluster, ports[0], nil)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(opts.Dir, ExampleClusterFile), []byte(example), 0o600)
}

// offerMetal lets the tenant claim clusters on the hosts.
func offerMetal(ctx context.Context, opts Options, set *clusters.Set, platform, tenants client.Client) error {
	// The first port is the example cluster's.
	ports, err := set.EndpointPorts(1 + slotCount)
	if err != nil {
		return err
	}
	if err := demo.WriteNetworkChart(opts.Dir); err != nil {
		return err
	}
	return demo.OfferMetal(ctx, platform, tenants, HostNamespace, ports[1:])
}
