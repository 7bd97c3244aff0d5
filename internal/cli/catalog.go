package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/cli/tenant"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

type catalogCommand struct {
	*app
	output display.Format
}

func newCatalog(a *app) *cobra.Command {
	c := &catalogCommand{app: a}
	cmd := &cobra.Command{
		Use:     "catalog",
		GroupID: groupTenant,
		Short:   "List the classes and versions that are open to your namespace",
		Long: `List the classes that your namespace of the onboarding cluster may claim, and the
versions that services offer. "kubectl get catalog trellis -o yaml" has the same.`,
		Example: `  trellis catalog -n team-a`,
		Args:    arguments(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	addOutput(cmd.Flags(), &c.output, "the Catalog")
	return cmd
}

func (c *catalogCommand) run(ctx context.Context) error {
	return c.onOnboarding(func(p *platform.Platform) error {
		catalog, err := tenant.ReadCatalog(ctx, p)
		if err != nil {
			return err
		}
		if c.output != display.Text {
			return c.output.Objects(c.Out, catalog)
		}
		tenant.PrintCatalog(c.Out, catalog)
		return nil
	})
}
