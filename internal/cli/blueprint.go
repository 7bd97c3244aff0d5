package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/capiyaml"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

type inspectCommand struct {
	*app
	variables []string
	raw       bool
	output    display.Format
}

func newBlueprint(a *app) *cobra.Command {
	c := &inspectCommand{app: a}
	inspect := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Draw the clusters of Cluster API manifests, and list their problems",
		Long: `Draw each cluster of some Cluster API manifests as a tree, and list their problems.

The files are read together, so one can refer to another; - is standard input. No
cluster is contacted. The exit code is 1 if there is a problem.`,
		Example: `  trellis blueprint inspect control-plane.yaml workers.yaml
  trellis blueprint inspect cluster-template.yaml --var CLUSTER_NAME=dev --var WORKER_MACHINE_COUNT=2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return usageError(cmd, errors.New("missing FILE"))
			case c.raw && len(c.variables) > 0:
				return usageError(cmd, errors.New("--raw replaces no variables, so it takes no --var"))
			}
			return c.run(args)
		},
	}
	inspect.Flags().StringArrayVar(&c.variables, "var", nil, "value of a ${NAME} in the files, as `NAME=VALUE`; repeatable")
	inspect.Flags().BoolVar(&c.raw, "raw", false, "leave every ${...} as it is, for files that are not templates")
	addOutput(inspect.Flags(), &c.output, "the report")

	cmd := &cobra.Command{
		Use: "blueprint", GroupID: groupFleet, Short: "Work with Cluster API templates, and the clusters made from them",
	}
	cmd.AddCommand(inspect, newBlueprintRollout(a), newBlueprintDestroy(a))
	return asGroup(cmd)
}

func (c *inspectCommand) values() (map[string]string, error) {
	if c.raw {
		return nil, nil
	}
	return parseVariables(c.variables)
}

func (c *inspectCommand) run(paths []string) error {
	values, err := c.values()
	if err != nil {
		return err
	}
	sources := make([]capiyaml.Source, len(paths))
	for i, path := range paths {
		sources[i].Name = yamlfile.Name(path)
		if sources[i].Data, err = yamlfile.Read(path, c.In, capiyaml.MaxSourceBytes); err != nil {
			return err
		}
	}
	report, err := blueprint.Inspect(sources, values)
	if err != nil {
		return err
	}
	lines := report.Lines()
	if len(lines)+len(report.Problems) == 0 {
		return errors.New("the files hold no object")
	}
	if c.output != display.Text {
		return errors.Join(c.output.Value(c.Out, report), summarize(report.Problems))
	}
	for _, line := range lines {
		display.Say(c.Out, "%s", line)
	}
	for _, problem := range report.Problems {
		display.Say(c.ErrOut, "%s", problem.Error())
	}
	return summarize(report.Problems)
}

func summarize(problems capiyaml.Problems) error {
	switch count := display.Count(len(problems), "problem"); {
	case len(problems) == 0:
		return nil
	case slices.ContainsFunc(problems, func(p capiyaml.Problem) bool { return p.Reason == capiyaml.ReasonMissingVariable }):
		return fmt.Errorf("%s; give each variable with --var NAME=VALUE, or add --raw if the files are not templates", count)
	default:
		return errors.New(count)
	}
}
