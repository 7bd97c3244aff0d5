package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const (
	groupFleet    = "fleet"
	groupIncident = "incident"
	groupTenant   = "tenant"
	groupRun      = "run"
)

// Root returns the whole command tree, with cobra's own commands, for tools that describe it. It reads and starts nothing.
func Root() *cobra.Command {
	root := newRoot(&app{IOStreams: genericiooptions.IOStreams{In: strings.NewReader(""), Out: io.Discard, ErrOut: io.Discard}})
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "trellis",
		Short: "Keep a fleet of Kubernetes clusters registered, reachable and equipped",
		Long: `Trellis keeps a fleet of Kubernetes clusters, its shoots, registered, reachable
and equipped with Helm charts.

One hub does the work. These commands read and write its objects on the platform
cluster, which they find as kubectl does. To try it all on this machine, start
with "trellis sandbox".`,
		Version:       currentVersion().String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	root.SetVersionTemplate("{{.Version}}\n")
	a.addFlags(root.PersistentFlags())
	// Cobra's own flag would take -v.
	root.Flags().Bool("version", false, "print this program's version")

	root.AddGroup(&cobra.Group{ID: groupFleet, Title: "Work with a fleet:"}, &cobra.Group{ID: groupIncident, Title: "In an incident:"})
	root.AddGroup(&cobra.Group{ID: groupTenant, Title: "As a tenant:"}, &cobra.Group{ID: groupRun, Title: "Run Trellis:"})
	root.AddCommand(
		newRegister(a), newJoinToken(a), newAccess(a), newImport(a), newPlan(a), newInstall(a), newUninstall(a), newRollout(a), newStatus(a), newWhy(a), newOffer(a), newBlueprint(a),
		newCatalog(a), newClaim(a), newKubeconfig(a),
		newHub(a), newSpoke(a), newInit(a), newCRDs(a), newSandbox(a),
		newDoctor(a), newHold(a), newUnhold(a), newPin(a), newUnpin(a),
		newVersion(a),
	)
	addCompletion(root, a)
	checkHelpTopics(root)
	return asGroup(root)
}
