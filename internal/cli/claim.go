package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/tenant"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

type claimCommand struct {
	*app
	class      string
	extensions []string
	variables  []string
	ttl        time.Duration
	wait       bool
	timeout    timeout
	dryRun     dryRun
	output     display.Format
}

func newClaim(a *app) *cobra.Command {
	c := &claimCommand{app: a}
	cmd := &cobra.Command{
		Use:     "claim NAME --class CLASS",
		GroupID: groupTenant,
		Short:   "Claim a cluster",
		Long: `Create the ShootClaim NAME in your namespace of the onboarding cluster, and print the hub's answer.

"trellis catalog" lists the classes. For one that imports your own cluster, standard
output has the helm command to run there.

Running it again changes only what you give. --extension replaces the list of extensions,
--var changes one variable, and --ttl can prolong the claim.
To give the cluster up: kubectl delete shootclaim NAME`,
		Example: `  trellis claim app --class dev --ttl 72h --wait
  trellis kubeconfig app --cluster-role edit > app.kubeconfig`,
		Args: arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("ttl") && c.ttl < time.Second {
				return usageError(cmd, errors.New("--ttl must be at least 1s"))
			}
			return c.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.class, "class", "", "`name` of the class (default: the claim's own, or the only one that is open to you)")
	flags.StringSliceVar(&c.extensions, "extension", nil, "`type` of an extension to turn on; repeatable; --extension= turns all off")
	flags.StringArrayVar(&c.variables, "var", nil, "value of one of the class's variables, as `NAME=VALUE`; repeatable; NAME= goes back to the default")
	addLifetime(flags, &c.ttl, "ttl", 0, "how long the claim lasts, from its creation (default: as long as the class allows)")
	flags.BoolVar(&c.wait, "wait", false, "wait until the cluster is ready")
	c.timeout.add(flags, 5*time.Minute)
	c.dryRun.add(flags)
	addOutput(flags, &c.output, "the claim")
	return cmd
}

func (c *claimCommand) claim(namespace, name string, variables map[string]string) *fleet.ShootClaim {
	claim := &fleet.ShootClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: fleet.ShootClaimSpec{ClassName: c.class}}
	if c.extensions != nil {
		claim.Spec.Extensions = []fleet.ExtensionChoice{}
	}
	for _, extension := range slices.Compact(slices.Sorted(slices.Values(c.extensions))) {
		claim.Spec.Extensions = append(claim.Spec.Extensions, fleet.ExtensionChoice{Type: extension})
	}
	for variable, value := range variables {
		if claim.Spec.Variables == nil {
			claim.Spec.Variables = fleet.Variables{}
		}
		// A number only if that keeps the text as it was typed.
		if claim.Spec.Variables[variable] = intstr.Parse(value); new(claim.Spec.Variables[variable]).String() != value {
			claim.Spec.Variables[variable] = intstr.FromString(value)
		}
	}
	if c.ttl > 0 {
		claim.Spec.TTL = &metav1.Duration{Duration: c.ttl}
	}
	return claim
}

func (c *claimCommand) run(ctx context.Context, name string) error {
	if err := checkShootName(name); err != nil {
		return err
	}
	variables, err := parseVariables(c.variables)
	if err != nil {
		return err
	}
	if c.offline(c.dryRun) {
		if c.class == "" {
			return errors.New("missing --class")
		}
		claim := c.claim(c.namespace, name, variables)
		claim.Spec.Variables = tenant.MergeVariables(nil, claim.Spec.Variables)
		return c.output.Objects(c.Out, claim)
	}
	return c.onOnboarding(func(p *platform.Platform) error {
		claim := c.claim(p.Namespace, name, variables)
		if err := tenant.Submit(ctx, p, claim, c.dryRun != dryRunOff); err != nil {
			return err
		}
		if c.dryRun != dryRunOff {
			return c.output.Objects(c.Out, claim)
		}
		ctx, cancel := c.timeout.bound(ctx)
		defer cancel()
		claim, err := tenant.Follow(ctx, p, claim, c.wait, tenant.Listener{
			OnState: func(line string) { display.Say(c.ErrOut, "%s", line) },
			OnJoin: func(command string) {
				display.Say(c.ErrOut, "To join your cluster, run this against it:")
				_, _ = fmt.Fprint(c.messages(c.output), display.Lines(command)) // Like any other message.
			},
		})
		if err != nil || c.output == display.Text {
			return err
		}
		return c.output.Objects(c.Out, claim)
	})
}
