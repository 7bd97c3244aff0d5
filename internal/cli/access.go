package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/access"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

type accessCommand struct {
	*app
	roles       []string
	inNamespace string
	ttl         time.Duration
	timeout     timeout
	dryRun      dryRun
	output      display.Format
	list        accessList
}

func newAccess(a *app) *cobra.Command {
	c := &accessCommand{app: a}
	cmd := &cobra.Command{
		Use:     "access SHOOT --cluster-role ROLE --ttl DURATION",
		GroupID: groupFleet,
		Short:   "Print a kubeconfig with limited, expiring rights on a shoot, or list who has access",
		Long: `Print a kubeconfig for a new account in a shoot, with the given roles and no others.

The account is removed when the ttl ends or its AccessRequest is deleted, and every
copy of the kubeconfig then stops working. Standard output has the kubeconfig alone.

With --list, show who has access now.`,
		Example: `  # Read-only for a working day
  trellis access eu-1 --cluster-role view --ttl 8h > eu-1.kubeconfig

  # Edit one namespace for half an hour
  trellis access eu-1 --cluster-role edit --in-namespace shop --ttl 30m > shop.kubeconfig

  # Print the AccessRequest instead of creating it
  trellis access eu-1 --cluster-role view --ttl 8h --dry-run -o yaml

  # Who can get into production?
  trellis access --list -A -l env=prod`,
		Args: c.list.check,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var shoot string
			if len(args) > 0 {
				if shoot, err = c.shootName(args[0]); err != nil {
					return err
				}
			}
			if c.list.on {
				return c.runList(cmd, shoot)
			}
			if err := c.check(); err != nil {
				return usageError(cmd, err)
			}
			return c.run(cmd.Context(), shoot)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.roles, "cluster-role", nil, "`name` of a ClusterRole in the shoot, such as view or edit; repeatable")
	flags.StringVar(&c.inNamespace, "in-namespace", "", "bind the roles only in this `namespace` of the shoot")
	addLifetime(flags, &c.ttl, "ttl", 0, "how long the access lasts, such as 30m or 8h")
	c.timeout.add(flags, time.Minute)
	c.dryRun.add(flags)
	c.list.add(flags)
	addOutput(flags, &c.output, "the kubeconfig or the list, or under --dry-run the AccessRequest,")
	return cmd
}

func (c *accessCommand) check() error {
	switch {
	case len(c.roles) == 0 || slices.Contains(c.roles, ""):
		return errors.New("missing --cluster-role, such as view or edit")
	case c.ttl < time.Second:
		return errors.New("--ttl must be given, and be at least 1s")
	}
	return checkLabel("--in-namespace", c.inNamespace)
}

func (c *accessCommand) run(ctx context.Context, shoot string) error {
	newRequest := func(namespace string) *fleet.AccessRequest {
		return access.NewRequest(client.ObjectKey{Namespace: namespace, Name: shoot}, c.roles, c.inNamespace, c.ttl)
	}
	if c.offline(c.dryRun) {
		return c.output.Objects(c.Out, newRequest(c.namespace))
	}
	return c.onPlatform(func(p *platform.Platform) error {
		request := newRequest(p.Namespace)
		if err := access.Check(ctx, p, request); err != nil {
			return err
		}
		if c.dryRun != dryRunOff {
			return c.output.Objects(c.Out, request)
		}
		ctx, cancel := c.timeout.bound(ctx)
		defer cancel()
		return printGranted(ctx, c.app, p, request, strings.Join(c.roles, ", "), c.output)
	})
}

// printGranted asks for access, and prints the kubeconfig.
func printGranted[T access.Kind](ctx context.Context, a *app, p *platform.Platform, request T, roles string, output display.Format) error {
	granted, kubeconfig, err := access.Grant(ctx, p, request)
	if err != nil {
		return err
	}
	// Whatever becomes of the kubeconfig, the user needs to know how to revoke it.
	defer reportGranted(a, granted, roles)
	asJSON, err := yaml.YAMLToJSON(kubeconfig)
	if err != nil {
		return fmt.Errorf("the hub's kubeconfig is not YAML: %w", err)
	}
	return output.Value(a.Out, json.RawMessage(asJSON))
}

func reportGranted[T access.Kind](a *app, granted T, roles string) {
	stamp := func(t *metav1.Time) string { return t.Local().Format(time.RFC3339) }
	facts := access.FactsOf(granted)
	if facts.ExpiresAt == nil {
		display.Say(a.ErrOut, "Access to %s as %s lasts until it is revoked: %s", facts.Target, roles, access.RevokeCommand(granted))
	} else {
		display.Say(a.ErrOut, "Access to %s as %s expires at %s.", facts.Target, roles, stamp(facts.ExpiresAt))
		display.Say(a.ErrOut, "To revoke it sooner: %s", access.RevokeCommand(granted))
	}
	if facts.TokenExpiresAt != nil && (facts.ExpiresAt == nil || facts.TokenExpiresAt.Before(facts.ExpiresAt)) {
		display.Say(a.ErrOut, "Warning: the token in this kubeconfig ends earlier, at %s. The hub renews it before then. To get the renewed kubeconfig:", stamp(facts.TokenExpiresAt))
		display.Say(a.ErrOut, "  kubectl get secret %s -n %s -o jsonpath='{.data.%s}' | base64 -d", facts.SecretRef.Name, granted.GetNamespace(), fleet.KubeconfigKey)
	}
}
