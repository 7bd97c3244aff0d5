package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/cli/installer"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

type uninstallCommand struct {
	*app
	yes, wait, orphan bool
	timeout           timeout
}

func newUninstall(a *app) *cobra.Command {
	c := &uninstallCommand{app: a}
	cmd := &cobra.Command{
		Use:     "uninstall NAME",
		GroupID: groupFleet,
		Short:   "Remove an install from every shoot",
		Long: `Remove an install, and with it the Helm release on every shoot that has it.

This deletes the ControllerRegistration NAME, and the ControllerDeployment NAME
unless another registration uses it. It shows what goes, asks, and then approves the
removal of exactly those releases. With --orphan, or removal.policy Orphan, the
releases keep running, and stock helm can take them from there.`,
		Example: `  trellis uninstall hello

  # In a script
  trellis uninstall hello --yes --wait

  # Stop managing it, and leave the releases as they are
  trellis uninstall hello --orphan`,
		Args: arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.onPlatform(func(p *platform.Platform) error { return c.run(cmd.Context(), p, args[0]) })
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&c.orphan, "orphan", false, "leave the releases running, and only stop managing them")
	flags.BoolVar(&c.wait, "wait", false, "show progress until every release is gone")
	c.timeout.add(flags, 10*time.Minute)
	return cmd
}

func (c *uninstallCommand) run(ctx context.Context, p *platform.Platform, name string) error {
	prepare := installer.PrepareRemoval
	if c.orphan {
		prepare = installer.PrepareOrphaning
	}
	removal, err := prepare(ctx, p, name)
	if err != nil {
		return err
	}
	c.describe(name, removal)
	if !c.yes && !removal.Approved() {
		if err := c.confirm(ctx, "nothing was removed"); err != nil {
			return err
		}
	}
	if err := removal.Delete(ctx); err != nil {
		return err
	}
	done := "uninstalled"
	if c.orphan {
		done = "let go"
	}
	if !c.wait {
		display.Say(c.Out, "%s is being %s. Follow it with `trellis status`.", name, done)
		return nil
	}

	ctx, cancel := c.timeout.bound(ctx)
	defer cancel()
	progress := display.NewProgress(c.Out)
	if err := removal.Wait(ctx, progress); err != nil {
		return err
	}
	display.Say(c.Out, "%s is %s (%s).", name, done, progress.Elapsed())
	return nil
}

func (c *uninstallCommand) describe(name string, removal *installer.Removal) {
	switch {
	case len(removal.Shoots) == 0:
		display.Say(c.Out, "%s has no release on any shoot.", name)
	case c.orphan:
		display.Say(c.Out, "The releases of %s stay, and the hub stops managing %s, on %s.", name, display.Count(len(removal.Shoots), "release"), display.Some(removal.Shoots))
	case removal.Orphans():
		display.Say(c.Out, "%s has removal.policy Orphan: its releases stay, and the hub stops managing %s, on %s.", name, display.Count(len(removal.Shoots), "release"), display.Some(removal.Shoots))
	default:
		display.Say(c.Out, "Uninstalling %s removes %s, on %s.", name, display.Count(len(removal.Shoots), "release"), display.Some(removal.Shoots))
	}
	for _, hold := range removal.Holds {
		c.note("%s", hold)
	}
	if len(removal.Leaving) > 0 {
		c.note("On %s an uninstall has begun, and goes on. To stop it, set the installation's spec.deletionPolicy to Orphan.", display.Some(removal.Leaving))
	}
	if len(removal.SharedWith) > 0 {
		c.note("The ControllerDeployment %s stays, for %s.", name, display.Some(removal.SharedWith))
	}
	if removal.Paused() {
		c.note("%s is paused: its releases stay until its annotation %s is removed.", name, common.AnnotationPaused)
	}
}
