package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/heapfloor"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
)

type hubCommand struct {
	*app
	config                                   hub.Config
	platformKubeconfig, onboardingKubeconfig string
	leaderElect                              bool
	log                                      logFlags
	pprofAddr, auditLog                      string
}

func newHub(a *app) *cobra.Command {
	c := &hubCommand{app: a}
	cmd := &cobra.Command{
		Use:     "hub",
		GroupID: groupRun,
		Short:   "Run the hub",
		Long: `Run the hub, which connects to the shoots, grants access and installs charts.

All its state is in the platform cluster, so it can be stopped at any time. SIGINT or
SIGTERM stops it in order, and a second signal at once. It logs to standard error,
and writes the audit stream to standard output.`,
		Example: `  # One cluster is both platform and onboarding
  trellis hub --platform-kubeconfig platform.kubeconfig

  # In a Pod of the platform cluster
  trellis hub --onboarding-kubeconfig /etc/onboarding/kubeconfig --health-addr :8081 --metrics-addr :8080`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			heapfloor.Keep()
			c.config.DashboardAddr = orAnotherPort(cmd.Context(), cmd.Flag("dashboard-addr"))
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.platformKubeconfig, "platform-kubeconfig", "", "kubeconfig `file` of the platform cluster (default: --kubeconfig's rules, then the Pod's account)")
	flags.StringVar(&c.onboardingKubeconfig, "onboarding-kubeconfig", "", "kubeconfig `file` of the onboarding cluster (default: the platform plays both roles)")
	flags.StringVar(&c.config.HealthAddr, "health-addr", "127.0.0.1:8081", "`address` of /healthz and /readyz; 0 for none")
	flags.StringVar(&c.config.MetricsAddr, "metrics-addr", "127.0.0.1:8080", "`address` of /metrics; 0 for none")
	flags.StringVar(&c.config.DashboardAddr, "dashboard-addr", "127.0.0.1:8082", "`address` of the dashboard, which needs a Kubernetes token on any but loopback; 0 for none")
	flags.BoolVar(&c.config.DashboardRequireToken, "dashboard-require-token", false, "make the dashboard ask for a token on loopback too")
	flags.StringVar(&c.config.DashboardCertFile, "dashboard-cert-file", "", "`file` with the dashboard's TLS certificate (default: no TLS)")
	flags.StringVar(&c.config.DashboardKeyFile, "dashboard-key-file", "", "`file` with that certificate's key")
	flags.StringVar(&c.pprofAddr, "pprof-addr", "0", "`address` of /debug/pprof/; 0 for none")
	flags.StringVar(&c.config.GatewayAddr, "gateway-addr", "0", "`address` at which spokes and their shoots' users connect; 0 for none")
	flags.StringVar(&c.config.GatewayURL, "gateway-url", "", "that address as they see it, an https `URL`")
	flags.StringVar(&c.config.SpokeChart, "spoke-chart", "", "`chart` in the command that joins a cluster (default: charts/trellis-spoke)")
	flags.StringVar(&c.config.SpokeImage, "spoke-image", "", "`image` in that command, as REPOSITORY:TAG or REPOSITORY@DIGEST (default: the chart's)")
	flags.StringSliceVar(&c.config.Enable, "enable", nil, "optional `parts` to run: crossplane, cluster-api, bosh, cluster-profiles, cluster-profile-publishing")
	flags.StringVar(&c.config.ClusterProfileProviders, "clusterprofile-provider-file", "", "`file` that names the credential plugin for each access provider of a ClusterProfile")
	flags.StringToIntVar(&c.config.Workers, "workers", nil, "objects that a controller works on at once, as `controller=N`; repeatable")
	flags.StringArrayVar(&c.config.AllowedExecCommands, "allow-exec-plugin", nil, "`command` that a Shoot's kubeconfig may run on the hub; repeatable")
	flags.BoolVar(&c.config.SkipCRDs, "skip-crds", false, "do not apply the CRDs at start")
	flags.BoolVar(&c.leaderElect, "leader-elect", true, "share the work with other replicas through Leases; turn off only where no second hub can run")
	flags.StringVar(&c.config.Identity, "identity", "", "this replica's `name` in the Leases; a restart under the same one need not wait for them to expire (default: unique)")
	flags.StringVar(&c.config.PeerAddr, "peer-addr", "127.0.0.1:0", "IP `address` and port at which other replicas reach this one; 0 for none")
	c.log.add(flags)
	flags.StringVar(&c.auditLog, "audit-log", "-", "`file` that gets the audit stream, whatever the log level; - for standard output, 0 for none")
	return cmd
}

func (c *hubCommand) run(ctx context.Context) error {
	logger, err := c.log.route(c.ErrOut)
	if err != nil {
		return err
	}
	c.config.Logger, c.config.DisableLeaderElection = logger, !c.leaderElect
	if err := c.loadKubeconfigs(); err != nil {
		return err
	}
	switch c.auditLog {
	case "0":
	case "-":
		c.config.AuditLog = c.Out
	default:
		file, err := audit.OpenFile(c.auditLog)
		if err != nil {
			return fmt.Errorf("--audit-log: %w", err)
		}
		defer func() { _ = file.Close() }()
		c.config.AuditLog = file
	}
	if c.pprofAddr != "" && c.pprofAddr != "0" {
		server, err := servePprof(ctx, c.pprofAddr)
		if err != nil {
			return fmt.Errorf("--pprof-addr: %w", err)
		}
		defer func() { _ = server.Close() }()
	}

	logger.Info("Starting the hub", "version", currentVersion().Version, "platform", c.config.Platform.Host)
	if err := hub.Run(ctx, c.config); ctx.Err() == nil || !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *hubCommand) loadKubeconfigs() error {
	platform, err := kubeconfigfile.Find(cmp.Or(c.platformKubeconfig, c.kubeconfig), c.context)
	if err != nil {
		return fmt.Errorf("--platform-kubeconfig: %w", err)
	}
	c.config.Platform = platform.Config
	if c.onboardingKubeconfig == "" {
		return nil
	}
	onboarding, err := kubeconfigfile.Load(c.onboardingKubeconfig, "", nil)
	if err != nil {
		return fmt.Errorf("--onboarding-kubeconfig: %w", err)
	}
	c.config.Onboarding = onboarding.Config
	return nil
}

// orAnotherPort lets a second hub on a machine start although a default that nobody asked for is taken. Its log names the port.
func orAnotherPort(ctx context.Context, address *pflag.Flag) string {
	if !address.Changed {
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.Value.String()); err != nil || listener.Close() != nil {
			return "127.0.0.1:0"
		}
	}
	return address.Value.String()
}

func servePprof(ctx context.Context, address string) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // The hub can do without profiles.
	return server, nil
}
