package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/steer"
)

type rolloutStatusCommand struct {
	*app
	watch   bool
	timeout timeout
	output  display.Format
}

func newRolloutStatus(a *app) *cobra.Command {
	c := &rolloutStatusCommand{app: a}
	cmd := a.steering(c.run, &cobra.Command{
		Use:   "status NAME",
		Short: "Show the latest run, wave by wave",
		Long: `Show the latest run, its waves, what it waits for, its failures and the held removals.

The exit code is 0 whatever the state. With --watch it is 0 only if the run completes,
or has nothing left but held removals.`,
		Example: `  trellis rollout status dns
  trellis rollout status dns --watch --timeout 1h`,
	})
	flags := cmd.Flags()
	flags.BoolVarP(&c.watch, "watch", "w", false, "show the waves until the run ends; fail unless it completes")
	c.timeout.add(flags, 0)
	addOutput(flags, &c.output, "the status")
	return cmd
}

func (c *rolloutStatusCommand) run(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	if !c.watch {
		if c.output != display.Text {
			return c.output.Value(c.Out, s.Report())
		}
		s.Report().Print(c.Out)
		return nil
	}

	ctx, cancel := c.timeout.bound(ctx)
	defer cancel()
	report, err := s.Watch(ctx, p.Watcher, display.NewProgress(c.messages(c.output)))
	switch {
	case report == nil || errors.Is(err, context.Canceled):
	case c.output != display.Text:
		err = errors.Join(err, c.output.Value(c.Out, report))
	case err == nil:
		display.Say(c.Out, "%s", report.Headline())
	}
	return err
}

func newRolloutHistory(a *app) *cobra.Command {
	var output display.Format
	show := func(_ context.Context, _ *platform.Platform, s *steer.Subject) error {
		if output != display.Text {
			return output.Value(a.Out, s.History())
		}
		s.History().Print(a.Out)
		return nil
	}
	cmd := a.steering(show, &cobra.Command{Use: "history NAME", Short: "List the latest runs, and the revisions that are known to be bad"})
	addOutput(cmd.Flags(), &output, "the runs")
	return cmd
}
