package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/logging"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/sandbox"
)

const (
	maxReleaseName = 53
	defaultShoots  = 3
)

type sandboxCommand struct {
	*app
	options sandbox.Options
	// demo is a local chart, and demoName what it is installed as.
	demo, demoName string
	// dashboard and metrics are URLs, and empty without a hub.
	dashboard, metrics string
}

func newSandbox(a *app) *cobra.Command {
	c := &sandboxCommand{app: a}
	cmd := &cobra.Command{
		Use:     "sandbox",
		GroupID: groupRun,
		Short:   "Run a hub and a fleet of real API servers on this machine",
		Long: `Run a platform cluster, an onboarding cluster, some shoots and a hub on this machine.

The clusters are real Kubernetes control planes on loopback ports. They have no nodes:
a simulator marks workloads as ready, or as failed if an image tag contains "broken".

The sandbox prints "sandbox ready" and runs until Ctrl-C. Started again on the same
folder, it resumes. To start afresh, delete the folder.`,
		Example: `  trellis sandbox
  export KUBECONFIG=$PWD/.sandbox/platform.kubeconfig   # in another terminal

  # Only the clusters, for a hub that you run yourself
  trellis sandbox --dir /tmp/fleet --shoots 5 --bare`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.options.Bare && c.demo != "" {
				return usageError(cmd, errors.New("--demo needs the hub, which --bare leaves out"))
			}
			if !cmd.Flags().Changed("spokes") && c.options.Shoots >= defaultShoots {
				c.options.Spokes = 1
			}
			err := c.run(cmd.Context())
			if cmd.Context().Err() != nil {
				display.Say(c.ErrOut, "The sandbox is stopped. Its data stays in %s.", c.options.Dir)
				return nil
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.options.Dir, "dir", ".sandbox", "`folder` for data, logs and kubeconfigs")
	flags.IntVar(&c.options.Shoots, "shoots", defaultShoots, "`number` of shoots")
	flags.IntVar(&c.options.Spokes, "spokes", 0, "`number` of those, counted from the last, that join through a spoke (default: 1 if there are 3 or more)")
	flags.BoolVar(&c.options.Bare, "bare", false, "start only the clusters: no hub, and nothing registered")
	flags.BoolVar(&c.options.ClusterAPI, "cluster-api", false, "also run Cluster API's managers, over six simulated hosts that boot real API servers")
	flags.BoolVar(&c.options.BOSH, "bosh", false, "also run a stand-in for a BOSH Director, which makes no VM, and register it")
	flags.StringVar(&c.demo, "demo", "", "local `chart` to install on every shoot; with 3 shoots or more, a tenant then claims one")
	return cmd
}

func (c *sandboxCommand) run(ctx context.Context) error {
	if c.demo != "" {
		archive, err := charts.Pack(c.demo)
		if err != nil {
			return fmt.Errorf("--demo: %w", err)
		}
		c.demoName = names.Fit(archive.Name, maxReleaseName)
	}
	c.options.Progress, c.options.OnLogger = c.ErrOut, logging.Route
	c.options.OnDashboard = func(url string) { c.dashboard = url }
	c.options.OnMetrics = func(url string) { c.metrics = url }
	return sandbox.Run(ctx, c.options, func(ctx context.Context, s *sandbox.Sandbox) error {
		display.Say(c.Out, "sandbox ready")
		if c.dashboard != "" {
			display.Say(c.Out, "Dashboard: %s", c.dashboard)
		}
		if c.demo != "" {
			if err := c.runDemo(ctx, s); err != nil {
				return err
			}
		}
		c.printGuide(s)
		return nil
	})
}
