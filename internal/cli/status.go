package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/overview"
)

type statusCommand struct {
	*app
	allNamespaces bool
	selector      string
	output        display.Format
}

func newStatus(a *app) *cobra.Command {
	c := &statusCommand{app: a}
	cmd := &cobra.Command{
		Use:     "status",
		GroupID: groupFleet,
		Short:   "Show the shoots, the installs and what is not ready",
		Long: `Show the shoots, the installs, and the cause of whatever is not ready.

-n, -A and -l choose the shoots. Installs are not namespaced: all are shown, and
their counts cover the whole fleet. The exit code is 0 whatever the fleet's state.`,
		Example: `  trellis status
  trellis status -A -l env=prod

  # Fail a script unless everything is ready
  trellis status -A -o json | jq -e .ready`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("unexpected argument %q: for one shoot use `trellis why SHOOT`, and for one install `trellis rollout status NAME`", args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "show the shoots of all namespaces")
	flags.VarP(&once{value: &c.selector}, "selector", "l", "show the shoots with these labels, such as env=prod")
	addOutput(flags, &c.output, "the status")
	return cmd
}

func (c *statusCommand) run(ctx context.Context) error {
	selector, err := labels.Parse(c.selector)
	if err != nil {
		return fmt.Errorf("-l %q: %w", c.selector, err)
	}
	return c.onPlatform(func(p *platform.Platform) error {
		namespace := ""
		if !c.allNamespaces {
			namespace = p.Namespace
			if err := p.RequireNamespace(ctx); err != nil {
				return err
			}
		}
		o, err := overview.Read(ctx, p, namespace, selector)
		if err != nil {
			return err
		}
		if c.output != display.Text {
			return c.output.Value(c.Out, o)
		}
		noShoots := ""
		if len(o.Shoots) == 0 {
			noShoots = c.whyNoShoots(ctx, p)
		}
		o.Print(c.Out, namespace, noShoots)
		return nil
	})
}

func (c *statusCommand) whyNoShoots(ctx context.Context, p *platform.Platform) string {
	var anywhere fleet.ShootList
	switch err := p.List(ctx, &anywhere, client.Limit(1)); {
	case err == nil && len(anywhere.Items) == 0:
		return "No shoots are registered. To add a cluster: trellis register NAME --from-kubeconfig FILE"
	case c.allNamespaces:
		return fmt.Sprintf("No shoots match %s.", c.selector)
	case c.selector != "":
		return fmt.Sprintf("No shoots in namespace %s match %s.", p.Namespace, c.selector)
	}
	return fmt.Sprintf("No shoots are in namespace %s. To see all namespaces: trellis status -A", p.Namespace)
}
