package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/installer"
	"github.com/trellis-hub/trellis/internal/cli/planner"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
)

const (
	longestShootTimeout = 5 * time.Minute
	longestPlan         = 24 * time.Hour
)

type planCommand struct {
	*app
	options      installer.Options
	files        []string
	shootTimeout time.Duration
	timeout      timeout
	output       planner.Format
}

func newPlan(a *app) *cobra.Command {
	c := &planCommand{app: a}
	cmd := &cobra.Command{
		Use:     "plan (NAME CHART | --filename FILE)",
		GroupID: groupFleet,
		Short:   "Show what an install or an edit would do",
		Long: `Show which shoots would gain, change or lose a release, in which waves, and how
each object would change. No desired state and no shoot is changed.

Give it the arguments of "trellis install", or manifests of ControllerRegistrations,
ControllerDeployments, and Shoots with other labels. The hub answers with dry runs
on the shoots. Secrets are masked, and what a dry run cannot verify is marked.

The exit code is 0 for no change, 1 for changes or shoots that could not be asked,
and 2 for an error, which includes a change that would fail.`,
		Example: `  # What an upgrade would do
  trellis plan hello ./charts/hello --set replicas=3 -l env=prod

  # A comment for a pull request
  trellis plan --filename dns.yaml --filename shoots.yaml -o markdown`,
		Annotations: map[string]string{exitsAsDiff: "true"},
	}
	flags, installFlags := cmd.Flags(), pflag.NewFlagSet("install", pflag.ContinueOnError)
	flags.SortFlags, installFlags.SortFlags = false, false
	complete := addInstallFlags(installFlags, &c.options)
	flags.StringArrayVar(&c.files, "filename", nil, "manifest `file`, a folder of them, or - for standard input; repeatable")
	flags.AddFlagSet(installFlags)
	flags.DurationVar(&c.shootTimeout, "shoot-timeout", 30*time.Second, "how long one shoot may take before it is listed as unknown")
	c.timeout.add(flags, 5*time.Minute)
	flags.VarP(&c.output, "output", "o", "print the plan in this format")

	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		if c.shootTimeout < time.Second || c.shootTimeout > longestShootTimeout {
			return usageError(cmd, errors.New("--shoot-timeout must be between 1s and 5m"))
		}
		if len(c.files) == 0 && len(args)+len(c.options.ValuesFiles) == 1 {
			return usageError(cmd, errors.New("give NAME and CHART, where -f has the chart's values, or else Trellis's own objects with --filename"))
		}
		if len(c.files) == 0 {
			return arguments("NAME", "CHART")(cmd, args)
		}
		installFlags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = usageError(cmd, fmt.Errorf("--%s is for NAME and CHART, and cannot go with --filename", flag.Name))
			}
		})
		return errors.Join(err, arguments()(cmd, args))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			complete(args)
		}
		return c.run(cmd.Context())
	}
	return cmd
}

// proposer checks input against the platform, and turns it into the spec of a Plan.
type proposer func(context.Context, *platform.Platform) (install.PlanSpec, error)

// read contacts no server.
func (c *planCommand) read() (proposer, error) {
	if len(c.files) > 0 {
		files, err := expandFolders(c.files)
		if err != nil {
			return nil, err
		}
		manifests, err := planner.Read(files, c.In, c.note)
		return manifests.Propose, err
	}
	in, err := installer.New(c.options, c.In)
	return func(ctx context.Context, p *platform.Platform) (install.PlanSpec, error) {
		change, err := in.Prepare(ctx, p)
		if err != nil {
			return install.PlanSpec{}, err
		}
		return change.Propose(ctx)
	}, err
}

// expandFolders puts in a folder's place the files that `kubectl apply -f` would take from it.
func expandFolders(paths []string) (files []string, _ error) {
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name())) {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("the folder %s has no .yaml, .yml or .json file; folders in it are not read", path)
		}
	}
	return files, nil
}

func (c *planCommand) run(ctx context.Context) error {
	propose, err := c.read()
	if err != nil {
		return err
	}
	var result *install.PlanResult
	err = c.onPlatform(func(p *platform.Platform) error {
		spec, err := propose(ctx, p)
		if err != nil {
			return err
		}
		lifetime := longestPlan
		if c.timeout != 0 {
			lifetime = min(time.Duration(c.timeout)+time.Minute, longestPlan)
		}
		spec.TTLSeconds, spec.ShootTimeoutSeconds = int32(lifetime.Seconds()), int32(math.Ceil(c.shootTimeout.Seconds()))
		ctx, cancel := c.timeout.bound(ctx)
		defer cancel()
		result, err = planner.Ask(ctx, p, spec)
		return err
	})
	if err != nil {
		return err
	}
	if err := c.output.Print(c.Out, result); err != nil {
		return err
	}
	switch {
	case result.Summary.Failed > 0:
		return fmt.Errorf("%s would fail", display.Count(int(result.Summary.Failed), "release"))
	case result.Summary.Shoots > 0:
		return exitStatus(exitChanges)
	}
	return nil
}
