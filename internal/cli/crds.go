package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/display"
)

var crdHomes = []string{string(crds.Platform), string(crds.Onboarding)}

func newCRDs(a *app) *cobra.Command {
	var home string
	var output display.Format
	cmd := &cobra.Command{
		Use:     "crds [CRD...]",
		GroupID: groupRun,
		Short:   "Print this version's CRDs",
		Long: `Print the CRDs of this version, with those of the optional parts, or only the named ones.

A hub applies its CRDs itself. This is for a hub with --skip-crds, and for a restore,
which needs them before any hub runs. It contacts no cluster.`,
		Example: `  trellis crds | kubectl apply --server-side -f -

  # For a separate onboarding cluster
  trellis crds --for onboarding > onboarding-crds.yaml`,
		RunE: func(cmd *cobra.Command, names []string) error {
			homes := crdHomes
			if cmd.Flags().Changed("for") {
				if homes = []string{home}; !slices.Contains(crdHomes, home) {
					return usageError(cmd, fmt.Errorf("--for %q: want platform or onboarding", home))
				}
			}
			chosen, err := chooseCRDs(homes, names)
			if err != nil {
				return err
			}
			return output.Objects(a.Out, chosen...)
		},
	}
	cmd.Flags().StringVar(&home, "for", "", "only those of one `cluster`: platform or onboarding (default: both)")
	addOutput(cmd.Flags(), &output, "the CRDs")
	return cmd
}

// chooseCRDs takes no names for all.
func chooseCRDs(homes, names []string) (chosen []client.Object, err error) {
	all, err := crds.Definitions()
	for i := range all {
		if slices.Contains(homes, string(all[i].Home)) && (len(names) == 0 || slices.Contains(names, all[i].Name)) {
			chosen = append(chosen, &all[i].CustomResourceDefinition)
		}
	}
	for _, name := range names {
		if err == nil && !slices.ContainsFunc(chosen, func(crd client.Object) bool { return crd.GetName() == name }) {
			return nil, fmt.Errorf("there is no CRD %q to print; give a whole name, such as shoots.fleet.trellis.dev", name)
		}
	}
	return chosen, err
}
