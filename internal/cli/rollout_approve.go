package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/steer"
)

type approveCommand struct {
	*app
	wave          string
	removals, yes bool
}

func newRolloutApprove(a *app) *cobra.Command {
	c := &approveCommand{app: a}
	cmd := a.steering(c.run, &cobra.Command{
		Use:   "approve NAME",
		Short: "Approve the wave or the removals that wait",
		Long: `Approve the wave that waits, or the held removals. If both wait, choose with a flag.

A wave is approved for the present revision only. Removals are listed first, and the
approval covers exactly that list.`,
		Example: `  trellis rollout approve dns

  # A wave that the rollout has not reached yet
  trellis rollout approve dns --wave prod

  # In a script
  trellis rollout approve dns --removals --yes`,
	})
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case cmd.Flags().Changed("wave") && c.wave == "":
			return usageError(cmd, errors.New("--wave is empty"))
		case c.wave != "" && c.removals:
			return usageError(cmd, errors.New("give either --wave or --removals"))
		}
		return nil
	}
	flags := cmd.Flags()
	flags.StringVar(&c.wave, "wave", "", "approve the wave of this `name`, also ahead of its turn")
	flags.BoolVar(&c.removals, "removals", false, "approve the held removals")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask before removals")
	return cmd
}

func (c *approveCommand) run(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	approval, err := s.Approval(c.wave, c.removals)
	if err != nil {
		return err
	}
	if approval.Wave == "" {
		return c.approveRemovals(ctx, p, s, approval.Removals)
	}
	written, err := approval.WriteWave(ctx, p, s.Registration.Name)
	if err != nil {
		return err
	}
	display.Say(c.Out, "Wave %s of %s is approved for revision %s.", approval.Wave, s.Registration.Name, approval.Revision)
	display.Say(c.Out, "With GitOps, annotate the ControllerRegistration:  %s", written)
	c.notePauses(s.Registration)
	return nil
}

func (c *approveCommand) approveRemovals(ctx context.Context, p *platform.Platform, s *steer.Subject, held []*install.ControllerInstallation) error {
	s.Report().PrintRemovals(c.Out)
	if !c.yes {
		if err := c.confirm(ctx, "nothing was approved"); err != nil {
			return err
		}
	}
	// A token is void once its hold has ended, however long the question took.
	if err := p.ApproveRemovals(ctx, held, func(i *install.ControllerInstallation) string { return i.Spec.Removal.Token }); err != nil {
		return fmt.Errorf("not every removal is approved; run this again: %w", err)
	}
	display.Say(c.Out, "The removal of %s is approved. Follow it with `trellis status`.", display.Count(len(held), "release"))
	c.notePause(s.Registration)
	return nil
}
