// Package clusterapi runs Cluster API's real managers against a sandbox's platform, over simulated hardware.
package clusterapi

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// Start installs the managers and the hosts' CRD, and returns once the webhooks answer. The managers
// run until the set stops, which must have Options.PlatformWebhooks. Progress may be nil.
func Start(ctx context.Context, set *clusters.Set, hostCRD *apiextensionsv1.CustomResourceDefinition, progress io.Writer) error {
	managers, err := binaries.FindManagers(ctx, progress)
	if err != nil {
		return err
	}
	c, err := NewClient(set.Platform.Config())
	if err != nil {
		return err
	}
	// Each manager watches the others' kinds, so none starts before all are installed.
	servers := make([]clusters.Server, len(managers))
	installing, installCtx := errgroup.WithContext(ctx)
	installing.Go(func() error { return apply(installCtx, c, hostCRD) })
	for i, manager := range managers {
		installing.Go(func() (err error) {
			if servers[i], err = install(installCtx, c, set, manager); err != nil {
				return fmt.Errorf("install Cluster API's %s manager: %w", manager.Name, err)
			}
			return nil
		})
	}
	if err := installing.Wait(); err != nil {
		return err
	}
	starting, ctx := errgroup.WithContext(ctx)
	for _, server := range servers {
		starting.Go(func() error { return set.StartServer(ctx, server) })
	}
	return starting.Wait()
}

// Simulate plays the hosts, and their external etcd, until ctx ends or a write fails.
func Simulate(ctx context.Context, set *clusters.Set) error {
	c, err := NewClient(set.Platform.Config())
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return hardware.RunBooting(ctx, c, set) })
	group.Go(func() error { return supplyEtcdSecrets(ctx, c) })
	return group.Wait()
}

// NewClient returns a client that knows KubeadmControlPlanes beside Trellis's kinds.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	kinds := scheme.New()
	if err := controlplanev1.AddToScheme(kinds); err != nil {
		return nil, err
	}
	return client.NewWithWatch(config, client.Options{Scheme: kinds})
}

// install applies a manager's objects, and returns the process that takes the place of its Deployment.
func install(ctx context.Context, c client.Client, set *clusters.Set, manager binaries.Manager) (clusters.Server, error) {
	name := "cluster-api-" + manager.Name
	address, err := set.Address(name)
	if err != nil {
		return clusters.Server{}, err
	}
	objects, user, err := readManifest(manager.Manifest, c.Scheme(), webhookServer{address: address, ca: set.Platform.Config().CAData})
	if err != nil {
		return clusters.Server{}, err
	}
	if err := apply(ctx, c, objects...); err != nil {
		return clusters.Server{}, err
	}
	kubeconfig, err := set.Platform.KubeconfigAs(name, user)
	if err != nil {
		return clusters.Server{}, err
	}
	trust, err := rest.TLSConfigFor(set.Platform.Config())
	if err != nil {
		return clusters.Server{}, err
	}
	_, port, _ := net.SplitHostPort(address) // Address has joined them.
	dir, pair := filepath.Split(set.Platform.ServingPairPath())
	return clusters.Server{
		Name: name, Path: manager.Program,
		Args: []string{
			manager.Name, "--kubeconfig=" + kubeconfig,
			"--webhook-port=" + port, "--webhook-cert-dir=" + dir, "--webhook-cert-name=" + pair, "--webhook-key-name=" + pair,
			"--health-addr=0", "--diagnostics-address=0", // Both would listen on every interface.
			"--feature-gates=ClusterTopology=true,ReconcilerRateLimiting=false",
		},
		Ready: func(ctx context.Context) error {
			connection, err := (&tls.Dialer{Config: trust}).DialContext(ctx, "tcp", address)
			if err != nil {
				return err
			}
			return connection.Close()
		},
	}, nil
}
