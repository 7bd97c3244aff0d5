package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/access"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

type kubeconfigCommand struct {
	*app
	role    string
	ttl     time.Duration
	people  fleet.People
	timeout timeout
	dryRun  dryRun
	output  display.Format
}

func newKubeconfig(a *app) *cobra.Command {
	c := &kubeconfigCommand{app: a}
	cmd := &cobra.Command{
		Use:     "kubeconfig CLAIM --cluster-role ROLE",
		GroupID: groupTenant,
		Short:   "Print a kubeconfig for a cluster that you have claimed",
		Long: `Create an AccessClaim for a ShootClaim in your namespace, and print its kubeconfig.

Every copy stops working when the ttl ends, or either claim is deleted. Standard output
has the kubeconfig alone. "trellis catalog" lists the roles that a class offers.`,
		Example: `  trellis kubeconfig app --cluster-role edit --ttl 1h > app.kubeconfig

  # For people who log in with kubelogin; the kubeconfig then holds no secret
  trellis kubeconfig app --cluster-role view --oidc-group team-a > app.kubeconfig`,
		Args: arguments("CLAIM"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case c.role == "":
				return usageError(cmd, errors.New("missing --cluster-role, such as view or edit"))
			case cmd.Flags().Changed("ttl") && c.ttl < time.Second:
				return usageError(cmd, errors.New("--ttl must be at least 1s"))
			}
			return c.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.role, "cluster-role", "", "`name` of a ClusterRole that the claim's class offers")
	addLifetime(flags, &c.ttl, "ttl", 0, "how long the access lasts (default: as long as the class allows)")
	flags.StringArrayVar(&c.people.Users, "oidc-user", nil, "give the role to this `user`, and not to a token; repeatable")
	flags.StringArrayVar(&c.people.Groups, "oidc-group", nil, "the same for a `group`")
	c.timeout.add(flags, time.Minute)
	c.dryRun.add(flags)
	addOutput(flags, &c.output, "the kubeconfig, or under --dry-run the AccessClaim,")
	return cmd
}

func (c *kubeconfigCommand) accessClaim(namespace, shootClaim string) *fleet.AccessClaim {
	claim := &fleet.AccessClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: access.NewName(shootClaim)},
		Spec:       fleet.AccessClaimSpec{ShootClaimRef: common.Reference{Name: shootClaim}, ClusterRole: c.role},
	}
	if c.ttl > 0 {
		claim.Spec.TTL = &metav1.Duration{Duration: c.ttl}
	}
	if set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }; len(c.people.Users)+len(c.people.Groups) > 0 {
		claim.Spec.OIDC = &fleet.People{Users: set(c.people.Users), Groups: set(c.people.Groups)}
	}
	return claim
}

func (c *kubeconfigCommand) run(ctx context.Context, name string) error {
	if err := checkShootName(name); err != nil {
		return err
	}
	if c.offline(c.dryRun) {
		return c.output.Objects(c.Out, c.accessClaim(c.namespace, name))
	}
	return c.onOnboarding(func(p *platform.Platform) error {
		shootClaim, err := lookup.Find[fleet.ShootClaim](ctx, p, client.ObjectKey{Namespace: p.Namespace, Name: name})
		if err != nil {
			return err
		}
		if shootClaim == nil || !shootClaim.DeletionTimestamp.IsZero() {
			return fmt.Errorf("there is no ShootClaim %q in namespace %s, or it is being deleted: make one with `trellis claim`", name, p.Namespace)
		}
		claim := c.accessClaim(p.Namespace, name)
		if c.dryRun != dryRunOff {
			if err := p.Create(ctx, claim.DeepCopy(), client.DryRunAll); err != nil {
				return err
			}
			return c.output.Objects(c.Out, claim)
		}
		ctx, cancel := c.timeout.bound(ctx)
		defer cancel()
		return printGranted(ctx, c.app, p, claim, c.role, c.output)
	})
}
