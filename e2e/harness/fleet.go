package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// Options describe a private fleet.
type Options struct {
	Shoots int
	// Onboarding adds an onboarding cluster, and gives it to the hub with `trellis init`.
	Onboarding bool
	// Unregistered leaves registering the shoots to the test.
	Unregistered bool
	// HubStopped leaves starting the hub, which applies the CRDs, to the test. It implies Unregistered.
	HubStopped bool
	// HubFlags are the extraArgs of the hub's chart.
	HubFlags []string
	// HubValues are other values of that chart, as helm's --set takes them, such as "enable={cluster-profiles}".
	HubValues []string
	// HubInCluster is PodOptions.InCluster for the hub.
	HubInCluster bool
	// Gateway turns the gateway on, at Hub.GatewayAddr.
	Gateway bool
	// GatewayURL is https:// and that address by default.
	GatewayURL string
	// ShootFlags are added to those of the shoots' API servers.
	ShootFlags []string
	// AdmissionWebhooks makes the API servers call webhooks that have a URL.
	AdmissionWebhooks bool
	// ClusterAPI runs Cluster API's managers and hosts that boot, and enables cluster-api in the hub. AddHosts adds the hosts.
	ClusterAPI bool
}

// Fleet is a set of audited clusters and a hub. The hub runs from its chart, and
// the fleet fails at its end if the platform or onboarding cluster denied it anything.
//
// Shoots[0] is registered as shoot-1, and so on, with these labels:
//
//	shoot-1  name=shoot-1 env=prod region=eu
//	shoot-2  name=shoot-2 env=prod region=us
//	shoot-3  name=shoot-3 env=dev  region=eu
type Fleet struct {
	Platform *Cluster
	// Onboarding is nil without Options.Onboarding.
	Onboarding *Cluster
	Shoots     []*Cluster
	Hub        *Hub

	options Options
	hubs    []*Hub
	dir     string
	set     *clusters.Set
	group   *process.Group
	// stopHardware is nil without Options.ClusterAPI.
	stopHardware func() error
}

var shared struct {
	once  sync.Once
	fleet *Fleet
	ready bool
}

// Shared returns the fleet of three Ready shoots that tests use side by side.
// They use unique names, and leave its hub, servers and Shoots as they are.
// Shoots of their own that an install with no selector must not await go into a private fleet.
func Shared(t testing.TB) *Fleet {
	t.Helper()
	shared.once.Do(func() {
		options := Options{Shoots: 3}
		shared.fleet = startClusters(t, filepath.Join(workDir, "shared"), options)
		shared.fleet.equip(t, options)
		shared.ready = true
	})
	if !shared.ready {
		t.Fatal("the shared fleet did not start; the first test that failed says why")
	}
	shared.fleet.Hub.pod.showLogOnFailure(t)
	return shared.fleet
}

// Private starts a fleet that ends with the test. Registered shoots are Ready when it returns.
func Private(t testing.TB, options Options) *Fleet {
	t.Helper()
	f := startClusters(t, t.TempDir(), options)
	t.Cleanup(func() {
		if err := f.stop(); err != nil {
			t.Error(err)
		}
	})
	f.Hub.pod.showLogOnFailure(t)
	f.equip(t, options)
	return f
}

func startClusters(t testing.TB, dir string, options Options) *Fleet {
	t.Helper()
	Binary(t) // A build that fails should cost no clusters.
	if options.ClusterAPI {
		options.HubValues = enabling(options.HubValues, "cluster-api")
	}
	set, err := clusters.Start(context.Background(), clusters.Options{
		Dir: filepath.Join(dir, "clusters"), Shoots: options.Shoots, SkipOnboarding: !options.Onboarding,
		ShootFlags: options.ShootFlags, AdmissionWebhooks: options.AdmissionWebhooks, PlatformWebhooks: options.ClusterAPI,
		Audit: true, NoSync: true, Progress: os.Stderr,
	})
	Check(t, err)
	f := &Fleet{options: options, dir: dir, set: set}
	f.Platform = f.newCluster(t, set.Platform)
	if options.Onboarding {
		f.Onboarding = f.newCluster(t, set.Onboarding)
	}
	for _, shoot := range set.Shoots {
		f.Shoots = append(f.Shoots, f.newCluster(t, shoot))
	}
	f.group, err = process.NewGroup()
	Check(t, err)
	f.Hub = f.newHub(t, "hub", options.HubFlags)
	return f
}

func (f *Fleet) equip(t testing.TB, options Options) {
	t.Helper()
	if options.ClusterAPI {
		f.startClusterAPI(t)
	}
	if options.Onboarding {
		f.initOnboarding(t)
	}
	f.Hub.install(t)
	if options.HubStopped {
		return
	}
	f.Hub.Start(t)
	if options.Unregistered {
		return
	}
	for i, shoot := range f.Shoots {
		f.MustTrellis(t, "register", shoot.Name, "--from-kubeconfig", shoot.KubeconfigPath, "-n", Namespace,
			"-l", "name="+shoot.Name, "-l", "env="+[]string{"prod", "prod", "dev"}[i%3], "-l", "region="+[]string{"eu", "us"}[i%2])
	}
	for _, shoot := range f.Shoots {
		f.AwaitReady(t, Named[fleet.Shoot](Namespace, shoot.Name))
	}
}

// stop returns the death of a server or of the hub, if nobody caused it, and the rights that the hub lacked.
func (f *Fleet) stop() error {
	err := errors.Join(f.Hub.pod.crash(), f.checkRights())
	if f.stopHardware != nil {
		err = errors.Join(err, f.stopHardware())
	}
	f.group.Close()
	f.set.Stop()
	select {
	case failure := <-f.set.Failed():
		return errors.Join(err, fmt.Errorf("a server died: %w", failure))
	default:
		return err
	}
}

// Trellis runs the CLI against the platform.
func (f *Fleet) Trellis(t testing.TB, args ...string) Result {
	t.Helper()
	return Run(t, Command{Path: Binary(t), Args: args, Env: f.Platform.env()})
}

// MustTrellis runs the CLI against the platform, and fails the test unless it succeeds.
func (f *Fleet) MustTrellis(t testing.TB, args ...string) Result {
	t.Helper()
	return f.Trellis(t, args...).Must(t)
}

// Apply gives YAML to `kubectl apply` on the platform.
func (f *Fleet) Apply(t testing.TB, yaml string) {
	t.Helper()
	f.Platform.ApplyYAML(t, yaml).Must(t)
}
