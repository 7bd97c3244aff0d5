package cli

import (
	"context"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/why"
)

type whyCommand struct {
	*app
	output display.Format
}

func newWhy(a *app) *cobra.Command {
	c := &whyCommand{app: a}
	cmd := &cobra.Command{
		Use:     "why SHOOT",
		GroupID: groupFleet,
		Short:   "Explain what a shoot has, and what it has not",
		Long: `Explain each installation on a shoot, and what keeps every other registration away.

This makes the hub's own decision again from the objects on the platform cluster, so
it needs neither a hub nor the shoot. The exit code is 0 whatever the shoot's state.`,
		Example: `  trellis why eu-1

  # What the shoot should have, and has not
  trellis why eu-1 -o json | jq '.unserved, (.absent | map(select(.wanted)))'`,
		Args: arguments("SHOOT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.onShoot(args[0], func(p *platform.Platform, name string) error { return c.run(cmd.Context(), p, name) })
		},
	}
	addOutput(cmd.Flags(), &c.output, "the explanation")
	return cmd
}

func (c *whyCommand) run(ctx context.Context, p *platform.Platform, name string) error {
	shoot, err := offers.LiveStateOf(ctx, p, client.ObjectKey{Namespace: p.Namespace, Name: name})
	if err != nil {
		return err
	}
	if shoot.Shoot == nil {
		return noShoot(name, p.Namespace)
	}
	all, err := offers.All(ctx, p)
	if err != nil {
		return err
	}
	explanation := why.Explain(shoot, all)
	if c.output != display.Text {
		return c.output.Value(c.Out, explanation)
	}
	explanation.Print(c.Out)
	return nil
}
