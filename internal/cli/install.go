package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/cli/installer"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

type installCommand struct {
	*app
	options installer.Options
	wait    bool
	timeout timeout
	dryRun  dryRun
	output  display.Format
}

func newInstall(a *app) *cobra.Command {
	c := &installCommand{app: a}
	var complete func(args []string)
	cmd := &cobra.Command{
		Use:     "install NAME CHART",
		GroupID: groupFleet,
		Short:   "Install or upgrade a Helm chart or manifests on shoots",
		Long: `Install or upgrade a Helm chart on every shoot that -l selects, now or later.

This writes a ControllerDeployment and a ControllerRegistration, both called NAME,
and the hub does the rest. CHART is a folder, an archive, oci://HOST/PATH/CHART,
https://REPOSITORY/CHART, or a name in --repo. In its place can stand plain
manifests: a YAML file, - for standard input, a folder of files, or a kustomize folder.

Each run states the chart, values, patches, --adopt and the selector in full: earlier
ones are not reused, and without -l every shoot is selected. The release's namespace
and name, and --repair, stay unless you give new ones. A release that is no longer
selected keeps running until "trellis rollout approve". A registration that exists
keeps its policy, resources, dependencies and waves.

A change takes one shoot, then 25% at a time, and is rolled back at the first failure.

Values and manifests may hold ${shoot.name}, ${shoot.labels.KEY} and
${shoot.vars.PATH}, which are replaced for each shoot, and ${resources.NAME.KEY} for a
key of a --resource. Put them in single quotes to keep them from the shell.`,
		Example: `  # A local chart on every shoot, with live progress
  trellis install hello ./charts/hello --wait

  # A chart from a registry on the production shoots, with a value for each
  trellis install dns oci://registry.example.org/charts/dns --version 1.4.2 \
    -l env=prod -f dns.yaml --set 'owner=${shoot.name}'

  # A password from the Secret trellis-system/shop-db, which stays out of the objects
  trellis install shop ./charts/shop --resource db=secret/shop-db --set 'password=${resources.db.password}'

  # Take over what kubectl has applied from a kustomize folder
  trellis install agent ./overlays/prod --release-namespace monitoring --adopt

  # Print the objects for a GitOps repository instead of writing them
  trellis install dns dns --repo https://charts.example.org --version 1.4.2 --dry-run -o yaml`,
		Args: arguments("NAME", "CHART"),
		RunE: func(cmd *cobra.Command, args []string) error {
			complete(args)
			if c.namespace != "" && c.options.ReleaseNamespace == "" {
				c.note("-n has no effect here: an install selects shoots in all namespaces. The release's namespace is --release-namespace.")
			}
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	complete = addInstallFlags(flags, &c.options)
	flags.BoolVar(&c.wait, "wait", false, "show progress until every shoot is ready; fail if one is not")
	c.timeout.add(flags, 10*time.Minute)
	c.dryRun.add(flags)
	addOutput(flags, &c.output, "the objects")
	return cmd
}

func (c *installCommand) run(ctx context.Context) error {
	in, err := installer.New(c.options, c.In)
	if err != nil {
		return err
	}
	if c.offline(c.dryRun) {
		if err := in.CheckValues(); err != nil {
			return err
		}
		display.Say(c.messages(c.output), "%s is valid: %s (dry run).", c.options.Name, in.Chart())
		return c.printUnwritten(in)
	}
	return c.onPlatform(func(p *platform.Platform) error {
		change, err := in.Prepare(ctx, p)
		if err != nil {
			return err
		}
		notes, err := change.Notes(ctx)
		if err != nil {
			return err
		}
		for _, note := range notes {
			c.note("%s", note)
		}
		if c.dryRun != dryRunOff {
			display.Say(c.messages(c.output), "%s would be %s: %s (dry run).", c.options.Name, change.Outcome(), in.Chart())
			return c.printUnwritten(in)
		}
		return c.write(ctx, change)
	})
}

func (c *installCommand) write(ctx context.Context, change *installer.Change) error {
	out, outcome := c.messages(c.output), change.Outcome()
	objects, err := change.Write(ctx)
	if err != nil {
		return err
	}
	display.Say(out, "%s %s: %s.", c.options.Name, outcome, change.Chart())
	if !c.wait {
		display.Say(out, "The hub takes it from here. Follow it with `trellis status`, or run this again with --wait.")
		return c.print(objects)
	}

	ctx, cancel := c.timeout.bound(ctx)
	defer cancel()
	progress := display.NewProgress(out)
	if objects, err = change.Wait(ctx, progress); err != nil {
		return err
	}
	display.Say(out, "%s is ready (%s).", c.options.Name, progress.Elapsed())
	if held := change.HeldNote(); held != "" {
		c.note("%s", held)
	}
	return c.print(objects)
}

func (c *installCommand) printUnwritten(in *installer.Install) error {
	if note := in.SecretNote(); note != "" && c.output != display.Text {
		c.note("%s", note)
	}
	return c.print(in.Objects())
}

func (c *installCommand) print(objects []client.Object) error {
	if c.output == display.Text {
		return nil
	}
	return c.output.Objects(c.Out, objects...)
}
