package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

type blueprintRolloutCommand struct {
	*app
	wait    bool
	timeout timeout
}

func newBlueprintRollout(a *app) *cobra.Command {
	c := &blueprintRolloutCommand{app: a}
	cmd := &cobra.Command{
		Use:   "rollout CLASS",
		Short: "Give a class's existing clusters its present blueprint",
		Long: `Let the clusters of a ShootClass have its blueprint as it is now. A later edit needs another rollout.

They get it one at a time, and each must be Ready before the next. To stop, remove
the class's annotation ` + fleet.AnnotationRollOut + `.`,
		Args: arguments("CLASS"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.onPlatform(func(p *platform.Platform) error { return c.run(cmd.Context(), p, args[0]) })
		},
	}
	cmd.Flags().BoolVar(&c.wait, "wait", false, "wait until every cluster has it")
	c.timeout.add(cmd.Flags(), 2*time.Hour)
	return cmd
}

func (c *blueprintRolloutCommand) run(ctx context.Context, p *platform.Platform, name string) error {
	class, err := lookup.Find[fleet.ShootClass](ctx, p, client.ObjectKey{Name: name})
	switch {
	case err != nil:
		return err
	case class == nil || class.Spec.Source.Blueprint == nil:
		return fmt.Errorf("there is no ShootClass %q with a blueprint: see `kubectl get shootclasses`", name)
	}
	if err := blueprint.Check(class.Spec.Source.Blueprint); err != nil {
		return fmt.Errorf("ShootClass %s: spec.source.blueprint.%w", name, err)
	}
	revision := blueprint.Revision(class.Spec.Source.Blueprint.Recipe)
	if err := p.Annotate(ctx, class, fleet.AnnotationRollOut, revision); err != nil {
		return err
	}
	display.Say(c.Out, "The clusters of class %s get revision %s, one at a time.", name, revision)
	if !c.wait {
		return nil
	}
	return c.follow(ctx, p, name, revision)
}

func (c *blueprintRolloutCommand) follow(ctx context.Context, p *platform.Platform, name, revision string) error {
	ctx, cancel := c.timeout.bound(ctx)
	defer cancel()
	m, last := mirror.New(p.Watcher), "the class has no answer: is a hub running?"
	classes := mirror.Add(m, &fleet.ShootClass{}, &fleet.ShootClassList{}, mirror.Named(client.ObjectKey{Name: name}))
	err := m.Until(ctx, func() (bool, error) {
		class := classes.One()
		if class == nil || class.Spec.Source.Blueprint == nil || blueprint.Revision(class.Spec.Source.Blueprint.Recipe) != revision {
			return false, fmt.Errorf("ShootClass %s has changed, which stops the rollout", name)
		}
		switch ready, status := class.Status.Current(common.ConditionReady, class.Generation), class.Status.Blueprint; {
		case ready == nil:
		case ready.Reason == "RolloutBlocked", state.Of(class).State == state.Failed:
			return false, errors.New(ready.Message)
		case ready.Reason == "Open":
			return status != nil && status.Outdated == 0, nil
		case ready.Message != last:
			last = ready.Message
			display.Say(c.ErrOut, "%s", last)
		}
		return false, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out, and the rollout goes on: %s", last)
	}
	return err
}
