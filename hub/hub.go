// Package hub runs the Trellis hub.
package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// Config configures a hub. Only Platform is required.
type Config struct {
	// Platform reaches the operators' cluster.
	Platform *rest.Config
	// Onboarding reaches the tenants' cluster. Without it, the platform plays both roles.
	Onboarding *rest.Config

	// HealthAddr serves /healthz and /readyz, and MetricsAddr serves /metrics. Empty or "0" is off.
	HealthAddr, MetricsAddr string

	// DashboardAddr serves the read-only dashboard. Empty or "0" is off. On any address
	// but loopback, it needs a token of the platform cluster and checks its holder's rights.
	DashboardAddr string
	// DashboardRequireToken makes it do so on loopback too.
	DashboardRequireToken bool
	// DashboardCertFile and DashboardKeyFile turn on TLS for it. They are read again when they change.
	DashboardCertFile, DashboardKeyFile string

	// GatewayAddr is where spokes, and people with access to their shoots, connect. Empty or "0" is off.
	GatewayAddr string
	// GatewayURL is that address as they see it, such as https://gateway.example.org:8443.
	GatewayURL string
	// SpokeChart and SpokeImage go into the helm command that joins a cluster.
	// They default to the chart's folder in a checkout, and to the chart's own image.
	SpokeChart, SpokeImage string

	// Enable names the optional parts to run: crossplane, cluster-api, bosh, cluster-profiles and cluster-profile-publishing.
	Enable []string
	// ClusterProfileProviders is the path of SIG-Multicluster's providers file, which
	// names the credential plugin to run for each access provider of a ClusterProfile.
	ClusterProfileProviders string

	// AllowedExecCommands are the credential plugins that a shoot's stored kubeconfig may run.
	AllowedExecCommands []string
	// SkipCRDs leaves the CRDs to somebody else.
	SkipCRDs bool

	// Workers sets how many objects a controller works on at once, by the controller's name: access,
	// backupbucket, backupentry, baremetal, binding, blueprint, bosh, claim, crossplane, demand, deployment, extension, installer, plan, registry or rollout.
	Workers map[string]int

	// DisableLeaderElection is safe only if no other hub runs against the platform.
	DisableLeaderElection bool
	// Identity names this replica in the Leases, and is unique by default. A process that
	// restarts under the same identity is back at work at once; two that run must never share one.
	Identity string
	// PeerAddr is the IP address and port at which other replicas reach this one, to pass on
	// spokes, their shoots' users and plans. Empty or "0" is off, which is enough for one replica.
	PeerAddr string

	// Logger gets the hub's log. The zero value discards it.
	Logger logr.Logger
	// AuditLog gets the audit stream: a line of JSON in each Write. Nil discards it.
	// While a Write fails, the hub grants no access.
	AuditLog io.Writer
	// OnReady is called once the CRDs are served and the platform's cache has synced.
	OnReady func()
}

// Run runs a hub until ctx ends, and returns nil after a graceful shutdown.
// It returns an error if it cannot start, or loses the leader's Lease.
func Run(ctx context.Context, config Config) error {
	if config.Platform == nil {
		return errors.New("hub.Config.Platform is required")
	}
	var err error
	if config.Workers, err = withDefaultWorkers(config.Workers); err != nil {
		return err
	}
	if err := checkFeatures(config.Enable); err != nil {
		return err
	}
	if config.Onboarding == nil {
		config.Onboarding = config.Platform
	}
	if config.Logger.GetSink() == nil {
		config.Logger = logr.FromSlogHandler(slog.DiscardHandler)
	}
	config.Platform, config.Onboarding = tuned(config.Platform), tuned(config.Onboarding)

	err = run(logr.NewContext(ctx, config.Logger), config)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func run(ctx context.Context, config Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	kinds := scheme.New()
	if err := preparePlatform(ctx, config, kinds); err != nil {
		return fmt.Errorf("preparing the platform cluster at %s: %w", config.Platform.Host, err)
	}
	m, err := newManagers(ctx, config, kinds)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	// The shoot manager holds the cache, and so stops after the fleet manager that reads it.
	shootCtx, stopShootManager := context.WithCancel(context.WithoutCancel(ctx))
	defer stopShootManager()
	group.Go(func() error { return m.shoot.Start(shootCtx) })
	group.Go(func() error {
		defer stopShootManager()
		return m.fleet.Start(ctx)
	})
	return group.Wait()
}

// tuned leaves rate limiting to the server's priority and fairness, unless the caller has set a limit.
func tuned(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	if config.QPS == 0 && config.RateLimiter == nil {
		config.QPS = -1
	}
	if config.UserAgent == "" {
		config.UserAgent = "trellis"
	}
	return config
}

func preparePlatform(ctx context.Context, config Config, kinds *runtime.Scheme) error {
	bounded := rest.CopyConfig(config.Platform)
	bounded.Timeout = requestTimeout
	platform, err := client.New(bounded, client.Options{Scheme: kinds})
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}
	if err = platform.Get(ctx, client.ObjectKeyFromObject(namespace), namespace); apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(platform.Create(ctx, namespace))
	}
	if err != nil || config.SkipCRDs {
		return err
	}
	return crds.Platform.Apply(ctx, platform, config.Enable)
}
