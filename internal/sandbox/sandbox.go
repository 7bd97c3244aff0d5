// Package sandbox runs a whole Trellis on one machine: real control planes, a
// hub in this process, and registered shoots.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/logging"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/clusterapi"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// HubLog is the hub's log file in the sandbox's folder.
const HubLog = "hub.log"

// hubIdentity is fixed, so that a resumed sandbox need not wait for its old Lease to expire.
const hubIdentity = "sandbox"

// Options says what a sandbox holds.
type Options struct {
	// Dir must be missing, empty, or the folder of an earlier sandbox, which then resumes.
	Dir    string
	Shoots int
	// Spokes is how many of the shoots, counted from the last, join through a spoke.
	Spokes int
	// Bare leaves out the hub and the registration of shoots.
	Bare bool
	// ClusterAPI adds Cluster API's managers and simulated hosts, and enables cluster-api in the hub.
	ClusterAPI bool
	// BOSH adds a stand-in for a Director, and enables bosh in the hub.
	BOSH bool
	// Progress receives a line for each slow step, and warnings. It may be nil.
	Progress io.Writer
	// OnLogger, if set, gets the hub's logger before the hub starts.
	OnLogger func(logr.Logger)
	// OnDashboard and OnMetrics, if set, get those URLs before the hub starts.
	OnDashboard, OnMetrics func(url string)
}

// Sandbox is a running sandbox's clusters.
type Sandbox = clusters.Set

// Run starts a sandbox, calls ready once its shoots are Ready, and returns when
// ctx ends. If the hub or a server dies, or ready fails, it stops everything and says why.
func Run(ctx context.Context, opts Options, ready func(context.Context, *Sandbox) error) error {
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	if opts.Spokes < 0 || opts.Spokes > max(opts.Shoots, 0) {
		return fmt.Errorf("the number of spokes is %d; it must be between 0 and the number of shoots", opts.Spokes)
	}
	set, err := clusters.Start(ctx, clusters.Options{Dir: opts.Dir, Shoots: opts.Shoots, PlatformWebhooks: opts.ClusterAPI, Progress: opts.Progress})
	if err != nil {
		return err
	}
	// The servers stop last, so that the hub can give up its Lease.
	defer set.Stop()
	if opts.ClusterAPI {
		if err := startClusterAPI(ctx, opts, set); err != nil {
			return err
		}
	}
	var director *standin.Server
	if opts.BOSH {
		if director, err = startDirector(opts); err != nil {
			return err
		}
		defer director.Close()
	}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		select {
		case err := <-set.Failed():
			return err
		case <-running.Done():
			return nil
		}
	})
	if opts.ClusterAPI {
		group.Go(func() error { return clusterapi.Simulate(running, set) })
	}
	if opts.Bare {
		group.Go(func() error { return ready(running, set) })
	} else {
		group.Go(func() error { return runFleet(running, opts, set, director, ready) })
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// runFleet runs the hub and the spokes until ctx ends.
func runFleet(ctx context.Context, opts Options, set *clusters.Set, director *standin.Server, ready func(context.Context, *Sandbox) error) error {
	log, err := os.OpenFile(filepath.Join(opts.Dir, HubLog), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The file stays open: libraries log from goroutines that end a moment after the hub.
	logger, err := logging.New(log, "info", logging.FormatConsole)
	if err != nil {
		return err
	}
	if opts.OnLogger != nil {
		opts.OnLogger(logger)
	}
	gateway, err := set.Address("gateway")
	if err != nil {
		return err
	}
	dashboard, err := set.Address("dashboard")
	if err != nil {
		return err
	}
	if opts.OnDashboard != nil {
		opts.OnDashboard("http://" + dashboard)
	}

	metrics, err := set.Address("metrics")
	if err != nil {
		return err
	}
	if opts.OnMetrics != nil {
		opts.OnMetrics("http://" + metrics + "/metrics")
	}

	auditLog, err := prepareAudit(ctx, opts, set)
	if err != nil {
		return err
	}
	defer func() { _ = auditLog.Close() }()

	group, ctx := errgroup.WithContext(ctx)
	hubReady := make(chan struct{})
	config := hub.Config{
		Platform: set.Platform.Config(), Onboarding: set.Onboarding.Config(), GatewayAddr: gateway, GatewayURL: "https://" + gateway, DashboardAddr: dashboard, MetricsAddr: metrics,
		Enable: opts.EnabledParts(), Identity: hubIdentity, Logger: logger, AuditLog: auditLog, OnReady: sync.OnceFunc(func() { close(hubReady) }),
	}
	group.Go(func() error {
		if err := hub.Run(ctx, config); ctx.Err() == nil {
			return fmt.Errorf("the hub stopped: %w; its log is %s", cmp.Or(err, errors.New("it gave no reason")), log.Name())
		}
		return nil
	})
	group.Go(func() error {
		select {
		case <-hubReady:
		case <-ctx.Done():
			return nil
		}
		agents := &spokes{lifetime: ctx, group: group, gatewayURL: config.GatewayURL, logger: logger.WithName("spoke")}
		if err := registerShoots(ctx, set, opts, agents); err != nil {
			return err
		}
		if err := openForTenants(ctx, set, opts, director); err != nil {
			return err
		}
		return ready(ctx, set)
	})
	return group.Wait()
}
