package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// holdConfirmation is how long hold waits for the hub, so that a change that follows it is safe.
const holdConfirmation = 10 * time.Second

func newHold(a *app) *cobra.Command {
	var lasts time.Duration
	var reason string
	cmd := a.onScene(&cobra.Command{
		Use:   "hold SHOOT [NAME] --for DURATION",
		Short: "Keep the hub from changing a shoot for a while",
		Long: `Suspend repair, upgrades and removal on a shoot: of the install NAME, or of all.

It fails unless the hub confirms the hold within ` + holdConfirmation.String() + `. The hold stays stored even then.
When the hold ends, the hub puts back what was changed by hand, and the shoot catches up.
Without rights on the platform, annotate any object of the release in the shoot with
` + install.AnnotationHoldUntil + `=TIME instead.`,
		Example: `  trellis hold eu-1 ingress --for 4h --reason "debugging 502s"`,
	}, func(ctx context.Context, s *scene) error {
		if lasts == 0 {
			return errors.New("missing --for, which says how long the hold lasts, such as 4h")
		}
		if lasts < time.Second || lasts > incident.LongestHold {
			return errors.New("--for must be between 1s and 168h, or 7d: a hold is for an incident, and `trellis pin` for longer")
		}
		if err := errors.Join(checkReason(reason, false), s.requireRelease()); err != nil {
			return err
		}
		until := time.Now().Add(lasts + time.Second - 1).Truncate(time.Second)
		if err := s.Annotate(ctx, s.shoot, incident.HoldKey(s.name), incident.FormatHold(until, reason)); err != nil {
			return err
		}
		if err := s.awaitHold(ctx, until); err != nil {
			return err
		}
		display.Say(a.Out, "The hub leaves %s alone until %s. To end that sooner: %s", s, incident.FormatHold(until, ""), strings.TrimSpace("trellis unhold "+s.argument+" "+s.name))
		return nil
	})
	addLifetime(cmd.Flags(), &lasts, "for", 0, "how long the hold lasts, at most 7d")
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for whoever finds the hold")
	return cmd
}

func (s *scene) awaitHold(ctx context.Context, until time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, min(holdConfirmation, time.Until(until)))
	defer cancel()
	m := mirror.New(s.Watcher)
	installations := mirror.Add(m, &install.ControllerInstallation{}, &install.ControllerInstallationList{}, s.onShoot()...)
	err := m.Until(ctx, func() (bool, error) {
		return !slices.ContainsFunc(installations.List(), func(i *install.ControllerInstallation) bool {
			return s.has(i) && !reconciler.IsPaused(i) && i.DeletionTimestamp == nil && (i.Status.Hold == nil || i.Status.Hold.Until.Time.Before(until))
		}), nil
	})
	switch {
	case err == nil:
		return nil
	case !time.Now().Before(until):
		return fmt.Errorf("the hold on %s ended before the hub confirmed it: give a longer --for, and check that a hub is running", s)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no answer in %s; is a hub running?", holdConfirmation)
	}
	return fmt.Errorf("the hold on %s is stored but not yet confirmed by the hub, so change nothing until this command succeeds: %w", s, err)
}

func newUnhold(a *app) *cobra.Command {
	return a.onScene(&cobra.Command{
		Use:   "unhold SHOOT [NAME]",
		Short: "End a hold",
		Long:  "End the hold on the install NAME or, without NAME, every hold on the Shoot.",
	}, func(ctx context.Context, s *scene) error {
		ended := 0
		for _, key := range slices.Sorted(maps.Keys(s.shoot.Annotations)) {
			if name, isHold := incident.ParseHoldKey(key); isHold && (s.name == "" || name == s.name) {
				if err := s.Annotate(ctx, s.shoot, key, ""); err != nil {
					return err
				}
				ended++
			}
		}
		if ended > 0 {
			display.Say(a.Out, "The hold on %s has ended. The hub puts back what was changed by hand.", s)
		} else if err := s.requireRelease(); err != nil {
			return err
		} else {
			display.Say(a.Out, "The Shoot has no hold for %s.", s)
		}
		if whole, _ := incident.HoldOn(s.shoot, "", time.Now()); whole != nil && s.name != "" {
			a.note("The whole shoot is still held %s. To end that: trellis unhold %s", incident.DescribeHold(whole), s.argument)
		}
		for _, i := range s.installations {
			if hold := i.Status.Hold; hold != nil && hold.Object != "" {
				a.note("%s is still held %s. To end that, remove the annotation %s there.", i.Spec.Source.Name, incident.DescribeHold(hold), install.AnnotationHoldUntil)
			}
		}
		return nil
	})
}
