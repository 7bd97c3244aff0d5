package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/platform"
)

type initCommand struct {
	*app
	from, fromContext, secret string
	enable                    []string
	dryRun                    dryRun
	output                    display.Format
}

func newInit(a *app) *cobra.Command {
	c := &initCommand{app: a}
	cmd := &cobra.Command{
		Use:     "init --onboarding-kubeconfig FILE",
		GroupID: groupRun,
		Short:   "Prepare a separate onboarding cluster for the hub",
		Long: `Prepare a separate onboarding cluster for the hub.

Your kubeconfig is used once, on this machine, to create the hub's account, the tenants'
role and the admission policy for requesters in that cluster. The account's kubeconfig
goes into a Secret on the platform cluster, which the hub's chart mounts. No hub has to
run yet.

Run it again after an upgrade, or with other parts: the token stays, and the rights
follow. One cluster that plays both roles needs no init.`,
		Example: `  # The current context is the platform cluster
  trellis init --onboarding-kubeconfig onboarding.yaml

  # Print the onboarding cluster's objects, which hold no token
  trellis init --dry-run -o yaml`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.from == "" && (c.dryRun == dryRunOff || c.dryRun == dryRunServer) {
				return usageError(cmd, errors.New("missing --onboarding-kubeconfig, the kubeconfig of the cluster to prepare"))
			}
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.from, "onboarding-kubeconfig", "", "kubeconfig `file` of that cluster's administrator; - for standard input")
	flags.StringVar(&c.fromContext, "onboarding-context", "", "`name` of the context in that file (default: its current one)")
	flags.StringSliceVar(&c.enable, "enable", nil, "optional `parts` that the hub runs, as in its chart")
	flags.StringVar(&c.secret, "secret", onboarding.DefaultSecret, "`name` of the kubeconfig Secret in "+common.HubNamespace)
	c.dryRun.add(flags)
	flags.Lookup("dry-run").Usage = "write nothing; check against both clusters (server), offline (client), or the first if both have a kubeconfig (auto)"
	addOutput(flags, &c.output, "the onboarding cluster's objects")
	return cmd
}

func (c *initCommand) run(ctx context.Context) error {
	if problems := validation.IsDNS1123Subdomain(c.secret); len(problems) > 0 {
		return fmt.Errorf("--secret %q: %s", c.secret, strings.Join(problems, "; "))
	}
	objects, err := onboarding.Objects(c.enable)
	if err != nil {
		return err
	}
	if c.from == "" || c.offline(c.dryRun) {
		display.Say(c.messages(c.output), "The onboarding cluster would get %d objects. No cluster was asked, and nothing was written.", len(objects))
	} else if err := c.prepare(ctx, objects); err != nil {
		return err
	}
	if c.output == display.Text {
		return nil
	}
	return c.output.Objects(c.Out, objects...)
}

func (c *initCommand) prepare(ctx context.Context, objects []client.Object) error {
	from, err := kubeconfigfile.Load(c.from, c.fromContext, c.In)
	if err != nil {
		return fmt.Errorf("--onboarding-kubeconfig: %w", err)
	}
	c.tune(from)
	return c.onPlatform(func(p *platform.Platform) error {
		display.Say(c.messages(c.output), "Using context %q of %s (%s).", from.Name, from.File, from.Config.Host)
		result, err := onboarding.Prepare(ctx, p, onboarding.Request{From: from, Objects: objects, Secret: c.secret, DryRun: c.dryRun != dryRunOff})
		if err == nil {
			c.report(result, from)
		}
		return err
	})
}

func (c *initCommand) report(result *onboarding.Result, from *kubeconfigfile.Context) {
	out := c.messages(c.output)
	if c.dryRun != dryRunOff {
		display.Say(out, "Both clusters passed the dry run. Nothing was written.")
		return
	}
	for _, object := range result.Written {
		display.Say(out, "Wrote %s.", object)
	}
	display.Say(out, "The onboarding cluster is prepared. The hub's account there is %s, and its token does not expire.", onboarding.Username)
	if result.NewKubeconfig {
		display.Say(out, "Its kubeconfig is now in the platform's Secret %s/%s. Restart a hub that already runs.", common.HubNamespace, c.secret)
	}
	display.Say(out, "Install the hub's chart with --set onboarding.kubeconfigSecret=%s, and bind tenants to the ClusterRole %s.", c.secret, onboarding.TenantRole)
	c.warnOfInsecure(from)
}
