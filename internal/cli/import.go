package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/trellis-hub/trellis/internal/cli/importer"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
)

type importCommand struct {
	*app
	options                     importer.Options
	selector, from, secretsFile string
	charts                      []string
	all, prepare                bool
	timeout                     timeout
	output                      display.Format
}

func newImport(a *app) *cobra.Command {
	c := &importCommand{app: a, output: display.YAML}
	cmd := &cobra.Command{
		Use:     "import (SHOOT... | -l SELECTOR | --all)",
		GroupID: groupFleet,
		Short:   "Print registrations and deployments for the Helm releases that shoots run",
		Long: `Read the Helm releases on shoots, Flux's too, and print ControllerDeployments and
ControllerRegistrations that adopt them. Each shoot keeps its chart version and
values: what is common is written once, and differences become overrides.

Likely secrets are printed as references. The objects rely on Secrets in
trellis-system, and on a label that names each Shoot; --prepare writes those to the
platform. No release changes until you apply the objects.

Standard error says what was left out, and what is left for you to do.`,
		Example: `  # Import the production shoots, look at what would change, and adopt
  trellis import -l env=prod --prepare > fleet.yaml
  trellis plan --filename fleet.yaml
  kubectl apply --server-side -f fleet.yaml

  # One release, whose chart has subcharts, read with your own credentials
  trellis import eu-1 eu-2 --release monitoring/metrics --from-kubeconfig ~/.kube/config \
    --chart oci://registry.example.org/charts/metrics`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch named, selected := len(args) > 0, c.selector != ""; {
			case !named && !selected && !c.all:
				return usageError(cmd, errors.New("choose shoots by name, with -l, or with --all"))
			case named && selected, c.all && (named || selected):
				return usageError(cmd, errors.New("give only one of names, -l and --all"))
			}
			c.options.Shoots = args
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(&once{value: &c.selector}, "selector", "l", "choose shoots by label")
	flags.BoolVar(&c.all, "all", false, "choose every shoot of the namespace")
	flags.BoolVarP(&c.options.AllNamespaces, "all-namespaces", "A", false, "choose among the shoots of all namespaces")
	flags.StringSliceVar(&c.options.Releases, "release", nil, "import only this release, as `[NAMESPACE/]NAME`; repeatable")
	flags.StringVar(&c.from, "from-kubeconfig", "", "reach the shoots by the contexts of this `file`; - for standard input")
	flags.StringArrayVar(&c.charts, "chart", nil, "where a chart is: a `URL` that ends in its name, a folder or an archive; repeatable")
	flags.StringArrayVar(&c.options.Secret, "secret", nil, "treat the values at and below this dotted `path` as secret; repeatable")
	flags.StringArrayVar(&c.options.NotSecret, "not-secret", nil, "print the values at and below this dotted `path` inline; repeatable")
	flags.BoolVar(&c.options.Vars, "vars", false, "put a value that is different on every shoot into the Shoots' vars, not into overrides")
	flags.BoolVar(&c.prepare, "prepare", false, "write the Secrets, and the Shoots' labels and vars, to the platform")
	flags.StringVar(&c.secretsFile, "secrets-file", "", "write the Secrets to this new `file`, to encrypt or apply yourself")
	c.timeout.add(flags, time.Minute)
	addOutput(flags, &c.output, "the objects")
	return cmd
}

func (c *importCommand) complete() (err error) {
	o := &c.options
	o.RequestTimeout, o.HubTimeout = c.requestTimeout, time.Duration(c.timeout)
	if o.Selector, err = labels.Parse(c.selector); err != nil {
		return fmt.Errorf("-l %q: %w", c.selector, err)
	}
	if _, err := os.Lstat(c.secretsFile); err == nil || c.secretsFile == "-" {
		return fmt.Errorf("--secrets-file %s: name a file that does not exist yet", c.secretsFile)
	}
	if o.Charts, err = importer.NewCharts(c.charts); err != nil || c.from == "" {
		return err
	}
	o.Contexts, err = kubeconfigfile.LoadAll(c.from, c.In)
	for _, entry := range o.Contexts {
		if entry.Err == nil {
			c.tune(entry.Context)
		}
	}
	return err
}

func (c *importCommand) run(ctx context.Context) error {
	if err := c.complete(); err != nil {
		return err
	}
	return c.onPlatform(func(p *platform.Platform) error {
		result, err := importer.Run(ctx, p, c.options, c.ErrOut)
		if err != nil {
			return err
		}
		for _, line := range result.Notes.Lines() {
			display.Say(c.ErrOut, "%s", line)
		}
		// Nothing is written unless all can be printed, and nothing printed unless all is written.
		var objects bytes.Buffer
		if err := result.Print(&objects, c.output); err != nil {
			return err
		}
		if err := c.writeSecrets(result); err != nil {
			return err
		}
		if c.prepare {
			if err := result.Prepare(ctx, p); err != nil {
				return err
			}
		}
		if _, err := objects.WriteTo(c.Out); err != nil {
			return err
		}
		c.report(result)
		return nil
	})
}

func (c *importCommand) writeSecrets(result *importer.Result) error {
	if c.secretsFile == "" {
		return nil
	}
	file, err := os.OpenFile(c.secretsFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("--secrets-file: %w", err)
	}
	return errors.Join(c.output.Objects(file, result.Private()...), file.Close())
}

func (c *importCommand) report(result *importer.Result) {
	if result.Releases == 0 {
		display.Say(c.ErrOut, "There is no release to import.")
		return
	}
	display.Say(c.ErrOut, "Imported %s as %s.", display.Count(result.Releases, "release"), display.Count(result.Registrations, "registration"))
	secrets, commands := display.Count(len(result.Private()), "Secret"), result.Commands()
	switch {
	case c.prepare:
		display.Say(c.ErrOut, "Stored %s, and edited %s.", secrets, display.Count(len(commands), "Shoot"))
	case c.secretsFile != "":
		display.Say(c.ErrOut, "Wrote %s to %s. Apply that first, and keep it out of Git unless you encrypt it.", secrets, c.secretsFile)
	case len(result.Private()) > 0:
		display.Say(c.ErrOut, "The objects need %s that this does not print: add --prepare or --secrets-file.", secrets)
	}
	if !c.prepare && len(commands) > 0 {
		display.Say(c.ErrOut, "The objects need labels or vars on the Shoots: add --prepare, or run these commands.")
		for _, command := range commands {
			display.Say(c.ErrOut, "  %s", command)
		}
	}
	display.Say(c.ErrOut, "Next, read the objects, check them with `trellis plan --filename`, and apply them with `kubectl apply --server-side`.")
}
