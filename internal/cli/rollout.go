package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/steer"
)

func newRollout(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rollout",
		GroupID: groupFleet,
		Short:   "Show and steer how a change reaches the shoots",
		Long: `Show and steer the rollout of an install.

These commands write annotations and never a spec, so what they do survives GitOps
applying the spec again, and GitOps can set the same annotations.`,
	}
	cmd.AddCommand(
		newRolloutStatus(a), newRolloutHistory(a), newRolloutApprove(a), newRolloutExpedite(a),
		a.steering(a.pause, &cobra.Command{
			Use:   "pause NAME",
			Short: "Move no further shoot until resume",
			Long: `Move no further shoot until resume, not even to roll it back.

Shoots that are moving finish, and a shoot that joins gets the revision of its wave.`,
		}),
		a.steering(a.resume, &cobra.Command{Use: "resume NAME", Short: "Go on with a paused rollout"}),
		a.steering(a.undo, &cobra.Command{
			Use:   "undo NAME",
			Short: "Take the latest run's shoots back to their last healthy revisions",
			Long: `Take each shoot that has the latest run's revision back to its last healthy one.

The ControllerDeployment still names that revision. It is not rolled out again until
you retry it, and a changed spec starts a new run.`,
		}),
		a.steering(a.retry, &cobra.Command{Use: "retry NAME", Short: "Try a revision again that was halted, rolled back or undone"}),
	)
	return asGroup(cmd)
}

func newRolloutExpedite(a *app) *cobra.Command {
	var reason string
	cmd := a.steering(func(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
		if err := checkReason(reason, true); err != nil {
			return err
		}
		run, request, err := s.Expedite(reason)
		if err != nil {
			return err
		}
		if err := p.Annotate(ctx, s.Registration, request.Key, request.Value); err != nil {
			return err
		}
		display.Say(a.Out, "Run %d of %s, with revision %s, skips soak, windows and approvals. Follow it with `trellis rollout status %[2]s --watch`.", run.Number, s.Registration.Name, run.Revision)
		a.notePauses(s.Registration)
		return nil
	}, &cobra.Command{
		Use:   "expedite NAME --reason REASON",
		Short: "Let a hotfix skip soak, windows and approvals",
		Long: `Let the latest run skip soak, maintenance windows and approvals.

The waves keep their order, their limits and their tests, a failure still halts the run,
and held and pinned shoots are still passed by. The next run is an ordinary one.`,
	})
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for the history and the audit log")
	return cmd
}

// steering completes a command that works on the rollout of NAME.
func (a *app) steering(work func(context.Context, *platform.Platform, *steer.Subject) error, cmd *cobra.Command) *cobra.Command {
	cmd.Args = arguments("NAME")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.onPlatform(func(p *platform.Platform) error {
			subject, err := steer.Read(cmd.Context(), p, args[0])
			if err != nil {
				return err
			}
			return work(cmd.Context(), p, subject)
		})
	}
	return cmd
}

func (a *app) pause(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	r := s.Registration
	if r.DeletionTimestamp != nil {
		return fmt.Errorf("%s is being uninstalled, which a paused rollout does not stop", r.Name)
	}
	if common.HasFlag(r, install.AnnotationRolloutPaused) {
		display.Say(a.Out, "The rollout of %s is already paused.", r.Name)
		return nil
	}
	if err := p.Annotate(ctx, r, install.AnnotationRolloutPaused, "true"); err != nil {
		return err
	}
	display.Say(a.Out, "The rollout of %s is paused: no further shoot moves, not even back, until `trellis rollout resume %[1]s`.", r.Name)
	return nil
}

func (a *app) resume(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	r := s.Registration
	if !common.HasFlag(r, install.AnnotationRolloutPaused) {
		display.Say(a.Out, "The rollout of %s is not paused.", r.Name)
	} else {
		if err := p.Annotate(ctx, r, install.AnnotationRolloutPaused, ""); err != nil {
			return err
		}
		display.Say(a.Out, "The rollout of %s is resumed.", r.Name)
	}
	a.notePause(r)
	return nil
}

func (a *app) undo(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	r := s.Registration
	run, request, err := s.Undo()
	if err != nil {
		return err
	}
	if err := p.Annotate(ctx, r, request.Key, request.Value); err != nil {
		return err
	}
	display.Say(a.Out, "Undoing run %d of %s: its shoots go back to their last healthy revisions. Follow it with `trellis rollout status %[2]s --watch`.", run.Number, r.Name)
	display.Say(a.ErrOut, "Warning: the spec of ControllerDeployment %s still names the bad revision %s. Change it back, also in Git if it comes from there.", r.Spec.Deployment.DeploymentRef.Name, run.Revision)
	if run.Trigger == install.TriggerResources {
		a.note("A change of a Secret or ConfigMap started this run. The revision goes back, but that content does not.")
	}
	a.notePauses(r)
	return nil
}

func (a *app) retry(ctx context.Context, p *platform.Platform, s *steer.Subject) error {
	r := s.Registration
	run, request, err := s.Retry()
	if err != nil {
		return err
	}
	if err := p.Annotate(ctx, r, request.Key, request.Value); err != nil {
		return err
	}
	display.Say(a.Out, "Retrying revision %s of %s, as run %d. Follow it with `trellis rollout status %[2]s --watch`.", run.Revision, r.Name, run.Number+1)
	a.notePauses(r)
	return nil
}

// notePauses says what keeps a request from moving any shoot for now.
func (a *app) notePauses(r *install.ControllerRegistration) {
	if common.HasFlag(r, install.AnnotationRolloutPaused) {
		a.note("The rollout is paused: no shoot moves until `trellis rollout resume %s`.", r.Name)
	}
	a.notePause(r)
}

// notePause is for the pause of the whole object, which resume does not end.
func (a *app) notePause(r *install.ControllerRegistration) {
	if common.HasFlag(r, common.AnnotationPaused) {
		a.note("%s is paused: nothing happens until its annotation %s is removed.", r.Name, common.AnnotationPaused)
	}
}
