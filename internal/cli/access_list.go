package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/holders"
)

// accessList is `trellis access --list`.
type accessList struct {
	on, allNamespaces, controllers bool
	selector                       string
}

func (l *accessList) add(flags *pflag.FlagSet) {
	flags.BoolVar(&l.on, "list", false, "show who has access now, to SHOOT or to every shoot")
	flags.BoolVarP(&l.allNamespaces, "all-namespaces", "A", false, "with --list, the shoots of all namespaces")
	flags.VarP(&once{value: &l.selector}, "selector", "l", "with --list, the shoots with these labels, such as env=prod")
	flags.BoolVar(&l.controllers, "controllers", false, "with --list, also the accounts of the hub's own controllers")
}

// check refuses what belongs to the command's other use.
func (l *accessList) check(cmd *cobra.Command, args []string) error {
	others, problem := []string{"all-namespaces", "selector", "controllers"}, "--%s needs --list"
	if l.on {
		others, problem = []string{"cluster-role", "in-namespace", "ttl", "timeout", "dry-run"}, "--%s does not go with --list"
	}
	switch i := slices.IndexFunc(others, cmd.Flags().Changed); {
	case i >= 0:
		return usageError(cmd, fmt.Errorf(problem, others[i]))
	case !l.on:
		return arguments("SHOOT")(cmd, args)
	case len(args) > 1:
		return usageError(cmd, errors.New("--list takes at most one SHOOT"))
	}
	return nil
}

func (c *accessCommand) runList(cmd *cobra.Command, shoot string) error {
	selector, err := labels.Parse(c.list.selector)
	if err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	return c.onPlatform(func(p *platform.Platform) error {
		filter, where := holders.Filter{Shoot: shoot, Selector: selector, Controllers: c.list.controllers}, ""
		if !c.list.allNamespaces {
			filter.Namespace, where = p.Namespace, fmt.Sprintf(" in namespace %s; -A shows all namespaces", p.Namespace)
		}
		found, err := holders.List(cmd.Context(), p, filter)
		switch {
		case err != nil:
			return err
		case c.output != display.Text:
			return c.output.Value(c.Out, found)
		case len(found) == 0:
			display.Say(c.Out, "No access matches%s.", where)
		default:
			holders.Print(c.Out, found)
		}
		return nil
	})
}
