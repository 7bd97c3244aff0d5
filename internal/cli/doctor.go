package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/cli/doctor"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
)

type doctorCommand struct {
	*app
	options       doctor.Options
	onboarding    doctor.Access
	allNamespaces bool
	output        display.Format
}

func newDoctor(a *app) *cobra.Command {
	c := &doctorCommand{app: a}
	cmd := &cobra.Command{
		Use:     "doctor [CHECK...]",
		GroupID: groupIncident,
		Short:   "Find what is wrong with the hub and its fleet, and how to fix it",
		Long: `Check the connections, the hub and its rights, the CRDs, the shoots, credentials
near expiry and stuck deletions, and give the fix for each finding. It changes nothing.

The checks are ` + strings.Join(doctor.Checks(), ", ") + `.
They cover all namespaces, unless -n names one. How the hub is run is read from its
chart's Deployment; for any other hub, say so with --hub-user and --enable.

The exit code is 0 if nothing was found, 1 if something was, 2 for an error, and 3 if
nothing was found but a check could not be made, as for lack of a right.`,
		Example: `  trellis doctor
  trellis doctor --onboarding-kubeconfig onboarding.yaml

  # What ends in the next 90 days
  trellis doctor credentials --expiry-window 2160h -o json`,
		Annotations: map[string]string{exitsAsDiff: "true"},
		RunE: func(cmd *cobra.Command, args []string) error {
			c.options.Checks = args
			if err := c.validate(); err != nil {
				return usageError(cmd, err)
			}
			return c.run(cmd.Context())
		},
	}
	flags, hub := cmd.Flags(), &c.options.Hub
	flags.SortFlags = false
	flags.StringVar(&c.onboarding.Kubeconfig, "onboarding-kubeconfig", "", "kubeconfig `file` of a separate onboarding cluster (default: that cluster is not checked)")
	flags.StringVar(&c.onboarding.Context, "onboarding-context", "", "`name` of the context in that file (default: its current one)")
	addLifetime(flags, &c.options.ExpiryWindow, "expiry-window", 30*24*time.Hour, "report credentials that end within this time")
	addLifetime(flags, &c.options.StuckAfter, "stuck-after", 15*time.Minute, "report deletions that have taken this long")
	flags.BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "check all namespaces, even with -n")
	flags.StringVar(&hub.User, "hub-user", "", "the hub's `user` on the platform, such as system:serviceaccount:NAMESPACE:NAME (default: its Deployment's)")
	flags.StringVar(&hub.OnboardingUser, "hub-onboarding-user", "", "the hub's `user` on a separate onboarding cluster (default: that of its stored kubeconfig)")
	flags.StringArrayVar(&hub.Groups, "hub-group", nil, "a `group` of those users, beside a ServiceAccount's own; repeatable")
	flags.StringSliceVar(&hub.Parts, "enable", nil, "optional `parts` that the hub runs (default: its Deployment's, or else those whose CRDs exist)")
	flags.BoolVar(&hub.SkipCRDs, "skip-crds", false, "the hub runs with --skip-crds (default: as its Deployment says)")
	addOutput(flags, &c.output, "the report")
	return cmd
}

func (c *doctorCommand) validate() error {
	switch {
	case c.options.ExpiryWindow < 0:
		return errors.New("--expiry-window is negative")
	case c.options.StuckAfter < 0:
		return errors.New("--stuck-after is negative")
	case c.onboarding.Context != "" && c.onboarding.Kubeconfig == "":
		return errors.New("--onboarding-context needs --onboarding-kubeconfig")
	}
	return cmp.Or(checkLabel("--namespace", c.namespace), c.options.Validate())
}

func (c *doctorCommand) run(ctx context.Context) error {
	from, err := c.findKubeconfig("platform")
	if err != nil {
		return err
	}
	c.options.Platform, c.options.RequestTimeout = doctor.Access{From: from, Kubeconfig: c.kubeconfig, Context: c.context}, c.requestTimeout
	if c.onboarding.Kubeconfig != "" {
		if c.onboarding.From, err = kubeconfigfile.Load(c.onboarding.Kubeconfig, c.onboarding.Context, nil); err != nil {
			return fmt.Errorf("--onboarding-kubeconfig: %w", err)
		}
		c.options.Onboarding = &c.onboarding
	}
	if !c.allNamespaces {
		c.options.Namespace = c.namespace
	}
	report, err := doctor.Run(ctx, c.options, c.ErrOut)
	if err != nil {
		return err
	}
	if c.output == display.Text {
		report.Print(c.Out)
	} else if err := c.output.Value(c.Out, report); err != nil {
		return err
	}
	switch {
	case !report.Healthy:
		return exitStatus(exitFindings)
	case report.Prevented():
		return exitStatus(exitUnchecked)
	}
	return nil
}
