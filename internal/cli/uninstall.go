package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/cli/display"
	"github.com/trellis-hub/trellis/internal/cli/installer"
	"github.com/trellis-hub/trellis/internal/cli/platform"
)

type uninstallCommand struct {
	*app
	yes, wait bool
	timeout   timeout
}

func newUninstall(a *app) *cobra.Command {
	c := &uninstallCommand{app: a}
	cmd := &cobra.Command{
		Use:     "uninstall NAME",
		GroupID: groupFleet,
		Short:   "Remove an install from every shoot",
		Long: `Remove an install, and with it the Helm release on every shoot that has it.

This deletes the ControllerRegistration NAME, and the ControllerDeployment NAME
unless another registration uses it. It shows what goes, and asks first.`,
		Example: `  trellis uninstall hello

  # In a script
  trellis uninstall hello --yes --wait`,
		Args: arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.onPlatform(func(p *platform.Platform) error { return c.run(cmd.Context(), p, args[0]) })
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&c.wait, "wait", false, "show progress until every release is gone")
	c.timeout.add(flags, 10*time.Minute)
	return cmd
}

func (c *uninstallCommand) run(ctx context.Context, p *platform.Platform, name string) error {
	removal, err := installer.PrepareRemoval(ctx, p, name)
	if err != nil {
		return err
	}
	c.describe(name, removal)
	if !c.yes && !removal.Underway() {
		if err := c.confirm(ctx); err != nil {
			return err
		}
	}
	if err := removal.Delete(ctx); err != nil {
		return err
	}
	if !c.wait {
		display.Say(c.Out, "%s is being uninstalled. Follow it with `trellis status`.", name)
		return nil
	}

	ctx, cancel := c.timeout.bound(ctx)
	defer cancel()
	progress := display.NewProgress(c.Out)
	if err := removal.Wait(ctx, progress); err != nil {
		return err
	}
	display.Say(c.Out, "%s is uninstalled (%s).", name, progress.Elapsed())
	return nil
}

func (c *uninstallCommand) describe(name string, removal *installer.Removal) {
	if len(removal.Shoots) == 0 {
		display.Say(c.Out, "%s has no release on any shoot.", name)
	} else {
		display.Say(c.Out, "Uninstalling %s removes %s, on %s.", name, display.Count(len(removal.Shoots), "release"), display.Some(removal.Shoots))
	}
	for _, hold := range removal.Holds {
		c.note("%s", hold)
	}
	if len(removal.SharedWith) > 0 {
		c.note("The ControllerDeployment %s stays, for %s.", name, display.Some(removal.SharedWith))
	}
	if removal.Paused() {
		c.note("%s is paused: its releases stay until its annotation %s is removed.", name, common.AnnotationPaused)
	}
}

func (c *uninstallCommand) confirm(ctx context.Context) error {
	if in, ok := c.In.(*os.File); !ok || !term.IsTerminal(int(in.Fd())) {
		return errors.New("nothing was removed: there is no terminal to ask on, so add --yes")
	}
	_, _ = fmt.Fprint(c.ErrOut, "Continue? [y/N] ")
	// A read from a terminal cannot be interrupted, so it is left behind on Ctrl-C.
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was removed")
		}
		return nil
	}
}
