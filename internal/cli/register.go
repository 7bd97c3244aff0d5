package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/register"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

type registerCommand struct {
	*app
	from, fromContext string
	labels            []string
	acceptNewCluster  bool
	allContexts       bool
	readOnly, yes     bool
	wait              bool
	timeout           timeout
	output            display.Format
}

func newRegister(a *app) *cobra.Command {
	c := &registerCommand{app: a}
	cmd := &cobra.Command{
		Use:     "register (NAME | --all-contexts) --from-kubeconfig FILE",
		GroupID: groupFleet,
		Short:   "Add a cluster to the fleet",
		Long: `Add a cluster to the fleet, as the Shoot NAME.

Your kubeconfig is used once, on this machine, to create an account for the hub in
that cluster. The account is bound to cluster-admin and its token does not expire.
Only that token is stored, never your own credentials.

Registering again replaces the token and adds labels. The Shoot's other settings
and its installations stay.

With --read-only the account can only read, and the hub writes nothing to the cluster.
It can read every Secret, since Helm keeps its records in Secrets. Registering again
without the flag makes the Shoot managed. Making a managed Shoot read-only revokes
all access that the hub has granted there, so that asks first.

--all-contexts registers every context under a name made from its own, and goes on
past those that fail.`,
		Example: `  # Register the current context of a kubeconfig
  trellis register eu-1 --from-kubeconfig eu-1.yaml -l env=prod -l region=eu

  # Pick a context, and wait until the hub is connected
  trellis register dev --from-kubeconfig ~/.kube/config --from-context kind-dev --wait

  # Try Trellis on a whole fleet, without letting it write
  trellis register --all-contexts --from-kubeconfig ~/.kube/config --read-only`,
		Args: func(cmd *cobra.Command, args []string) error {
			if c.allContexts {
				return arguments()(cmd, args)
			}
			return arguments("NAME")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.from == "" {
				return usageError(cmd, errors.New("missing --from-kubeconfig, the kubeconfig of the cluster to register"))
			}
			if !c.allContexts {
				return c.run(cmd.Context(), args[0])
			}
			if c.fromContext != "" || c.acceptNewCluster {
				return usageError(cmd, errors.New("--from-context and --accept-new-cluster are for one cluster, not for --all-contexts"))
			}
			return c.runAll(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.from, "from-kubeconfig", "", "kubeconfig `file` of the cluster's administrator, at most 8 MiB; - for standard input")
	flags.StringVar(&c.fromContext, "from-context", "", "`name` of the context in that file (default: its current one)")
	flags.BoolVar(&c.allContexts, "all-contexts", false, "register every context of that file")
	flags.BoolVar(&c.readOnly, "read-only", false, "let the hub only read, which includes Secrets")
	flags.BoolVar(&c.yes, "yes", false, "make a managed Shoot read-only without asking")
	flags.StringSliceVarP(&c.labels, "label", "l", nil, "label for the Shoot, as `KEY=VALUE`; repeatable")
	flags.BoolVar(&c.acceptNewCluster, "accept-new-cluster", false, "let an existing Shoot stand for a different cluster, which then gets its releases")
	flags.BoolVar(&c.wait, "wait", false, "wait until the hub reports the Shoot as Ready")
	c.timeout.add(flags, 2*time.Minute)
	addOutput(flags, &c.output, "the Shoot")
	return cmd
}

func (c *registerCommand) run(ctx context.Context, name string) error {
	if err := checkShootName(name); err != nil {
		return err
	}
	labels, err := parseLabels(c.labels)
	if err != nil {
		return err
	}
	from, err := kubeconfigfile.Load(c.from, c.fromContext, c.In)
	if err != nil {
		return err
	}
	c.tune(from)

	return c.onPlatform(func(p *platform.Platform) error {
		if err := p.RequireNamespace(ctx); err != nil {
			return err
		}
		display.Say(c.messages(c.output), "Using context %q of %s (%s).", from.Name, from.File, from.Config.Host)
		key := types.NamespacedName{Namespace: p.Namespace, Name: name}
		request := register.Request{Shoot: key, From: from, Labels: labels, AcceptNewCluster: c.acceptNewCluster, ReadOnly: c.readOnly, AcceptDemotion: c.yes}
		result, err := register.Register(ctx, p, request)
		if errors.Is(err, register.ErrDemotion) {
			if err = c.confirmDemotion(ctx, []string{name}); err == nil {
				request.AcceptDemotion = true
				result, err = register.Register(ctx, p, request)
			}
		}
		if err != nil {
			return err
		}
		c.report(key, result, from)
		if c.wait {
			ctx, cancel := c.timeout.bound(ctx)
			defer cancel()
			if result.Shoot, err = register.AwaitReady(ctx, p.Watcher, key); err != nil {
				return err
			}
			display.Say(c.messages(c.output), "Shoot %s is Ready (Kubernetes %s).", key, result.Shoot.Status.KubernetesVersion)
		}
		if c.output == display.Text {
			return nil
		}
		return c.output.Objects(c.Out, result.Shoot)
	})
}

func (c *registerCommand) confirmDemotion(ctx context.Context, shoots []string) error {
	display.Say(c.ErrOut, "This makes %s read-only. Releases keep running without upgrades or repair, and all access that the hub has granted there is revoked.", display.Some(shoots))
	return c.confirm(ctx, "not made read-only")
}

func (c *registerCommand) describeRights() string {
	if c.readOnly {
		return "can read everything in that cluster, Secrets too, and write nothing"
	}
	return "is bound to " + rootaccount.ClusterRole + ", which allows everything in that cluster"
}

func (c *registerCommand) report(key types.NamespacedName, result *register.Result, from *kubeconfigfile.Context) {
	out := c.messages(c.output)
	display.Say(out, "Shoot %s is %s.", key, c.describe(result))
	display.Say(out, "The hub's account there is %s.", result.Username)
	display.Say(out, "It %s, and its token does not expire.", c.describeRights())
	removal := "deleting the Shoot removes the account."
	if c.readOnly {
		removal = "after deleting the Shoot, remove the account with: " + rootaccount.RemoveReaderCommand(key)
	}
	display.Say(out, "The token is in the Secret %s/%s. Registering again replaces it; %s", key.Namespace, result.Shoot.Spec.Connection.Kubeconfig.SecretRef.Name, removal)
	if result.Moved {
		c.note("If the previous cluster still exists, it keeps its releases and the hub's accounts. Deleting its namespace %s revokes those.", rootaccount.Namespace)
	}
	c.warnOfInsecure(from)
}

func (c *registerCommand) describe(result *register.Result) string {
	switch {
	case result.ModeChanged && c.readOnly:
		return "now read-only, and the hub's other accounts are removed"
	case result.ModeChanged:
		return "now managed, and the read-only account is removed"
	case result.Existed:
		return "registered again, with a new token"
	}
	return "registered"
}
