package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

func newPin(a *app) *cobra.Command {
	var pin install.Pin
	var lasts time.Duration
	cmd := &cobra.Command{
		Use:   "pin SHOOT NAME",
		Short: "Keep one shoot on its revision of an install",
		Long: `Keep one shoot on its revision of the install NAME, while rollouts go on without it.

Repair goes on, and the revision is not pruned. With --revision, the shoot moves to that
one at once, which takes a single shoot back.`,
		Example: `  trellis pin eu-1 ingress --reason "1.5 breaks the legacy clients" --for 30d`,
		Args:    arguments("SHOOT", "NAME"),
	}
	cmd.Flags().StringVar(&pin.Reason, "reason", "", "`text` for whoever finds the pin")
	addLifetime(cmd.Flags(), &lasts, "for", 0, "how long the pin lasts (default: until unpin)")
	cmd.Flags().StringVar(&pin.Revision, "revision", "", "`name` of a revision that trellis rollout history lists (default: the shoot's)")
	return a.onScene(cmd, func(ctx context.Context, s *scene) (err error) {
		if cmd.Flags().Changed("for") {
			if lasts < time.Second {
				return errors.New("--for must be at least 1s")
			}
			pin.Until = new(metav1.NewTime(time.Now().Add(lasts).Truncate(time.Second)))
		}
		if err := errors.Join(checkReason(pin.Reason, false), s.requireRelease()); err != nil {
			return err
		}
		if pin.Revision, err = a.revisionToPin(ctx, s, pin.Revision); err != nil {
			return err
		}
		if err := s.Annotate(ctx, s.shoot, install.AnnotationPinPrefix+s.name, incident.FormatPin(pin)); err != nil {
			return err
		}
		if pin.Reason == "" {
			a.note("Without --reason, the next person cannot tell why.")
		}
		display.Say(a.Out, "%s is pinned %s. To end that: trellis unpin %s %s", s, incident.DescribePin(&pin), s.argument, s.name)
		return nil
	})
}

func (a *app) revisionToPin(ctx context.Context, s *scene, asked string) (string, error) {
	for _, i := range platform.FromRegistration(s.installations) {
		if i.Spec.RevisionRef == nil || i.Spec.Removal != nil && len(s.installations) > 1 {
			continue
		}
		if asked == "" {
			if last := i.Status.LastHealthy; last != nil && last.Revision != i.Spec.RevisionRef.Name {
				a.note("This revision has not been healthy there yet. The last one that was: --revision %s", last.Revision)
			}
			return i.Spec.RevisionRef.Name, nil
		}
		registration, registrationErr := lookup.Find[install.ControllerRegistration](ctx, s, client.ObjectKey{Name: s.name})
		revision, err := lookup.Find[install.DeploymentRevision](ctx, s, client.ObjectKey{Name: asked})
		switch err = errors.Join(registrationErr, err); {
		case err != nil:
			return "", err
		case revision == nil || registration == nil || revision.Labels[install.LabelDeployment] != registration.Spec.Deployment.DeploymentRef.Name:
			return "", fmt.Errorf("%s has no revision %q, or has pruned it: see `trellis rollout history %[1]s`", s.name, asked)
		case demand.ReleaseOf(s.name, revision.Spec.Helm.HelmSettings) != i.Spec.Release:
			return "", fmt.Errorf("revision %s is for another release than %s", asked, i.Spec.Release)
		}
		return asked, nil
	}
	return "", fmt.Errorf("%s has no revision to be pinned to yet", s)
}

func newUnpin(a *app) *cobra.Command {
	return a.onScene(&cobra.Command{Use: "unpin SHOOT NAME", Short: "Let a pinned shoot catch up", Args: arguments("SHOOT", "NAME")}, func(ctx context.Context, s *scene) error {
		key := install.AnnotationPinPrefix + s.name
		if _, pinned := s.shoot.Annotations[key]; !pinned {
			if err := s.requireRelease(); err != nil {
				return err
			}
			display.Say(a.Out, "%s is not pinned.", s)
			return nil
		}
		if err := s.Annotate(ctx, s.shoot, key, ""); err != nil {
			return err
		}
		display.Say(a.Out, "%s is no longer pinned, and catches up with its wave.", s)
		return nil
	})
}
