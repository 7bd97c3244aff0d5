package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-hub/trellis/internal/cli/complete"
	"github.com/trellis-hub/trellis/internal/cli/doctor"
	"github.com/trellis-hub/trellis/internal/logging"
)

// addCompletion offers files only where a flag or an argument is one.
func addCompletion(root *cobra.Command, a *app) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	arguments, flags := a.argumentCompletions(), a.flagCompletions()
	var visit func(cmd *cobra.Command, path string)
	visit = func(cmd *cobra.Command, path string) {
		cmd.ValidArgsFunction = arguments[path]
		register := func(flag *pflag.Flag) {
			completion := byPlaceholder(flag)
			for _, key := range []string{"--" + flag.Name, path + " --" + flag.Name} {
				if named := flags[key]; named != nil {
					completion = named
				}
			}
			if completion != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, completion) // It fails only for a flag that has one already.
			}
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
		for _, child := range cmd.Commands() {
			visit(child, strings.TrimSpace(path+" "+child.Name()))
		}
	}
	visit(root, "")
}

// argumentCompletions are by the command's path.
func (a *app) argumentCompletions() map[string]cobra.CompletionFunc {
	shoot, name := a.ask(complete.Shoots), a.ask(complete.Installs)
	return map[string]cobra.CompletionFunc{
		"register":   positions(shoot),
		"join-token": positions(shoot),
		"access":     positions(shoot),
		"why":        positions(shoot),
		"offer":      positions(shoot),
		"import":     repeated(shoot),
		"hold":       positions(shoot, a.ask(complete.InstallsOnShoot)),
		"unhold":     positions(shoot, a.ask(complete.Held)),
		"pin":        positions(shoot, a.ask(complete.InstallsOnShoot)),
		"unpin":      positions(shoot, a.ask(complete.Pinned)),

		"install":          positions(name, files),
		"plan":             positions(name, files),
		"uninstall":        positions(name),
		"rollout status":   positions(name),
		"rollout history":  positions(name),
		"rollout pause":    positions(name),
		"rollout resume":   positions(name),
		"rollout undo":     positions(name),
		"rollout retry":    positions(name),
		"rollout approve":  positions(name),
		"rollout expedite": positions(name),

		"blueprint inspect": files,
		"blueprint rollout": positions(a.ask(complete.BlueprintClasses)),
		"blueprint destroy": positions(a.ask(complete.BlueprintInstances)),
		"claim":             positions(a.ask(complete.Claims)),
		"kubeconfig":        positions(a.ask(complete.Claims)),
		"crds":              repeated(completeCRDs),
		"doctor":            repeated(words(doctor.Checks()...)),
	}
}

// flagCompletions are by the flag's name, which may follow the path of one command.
func (a *app) flagCompletions() map[string]cobra.CompletionFunc {
	return map[string]cobra.CompletionFunc{
		"--context":            contextsOf("kubeconfig"),
		"--from-context":       contextsOf("from-kubeconfig"),
		"--onboarding-context": contextsOf("onboarding-kubeconfig"),
		"--namespace":          a.ask(complete.Namespaces),
		"--selector":           commaSeparated(a.ask(complete.ShootLabels)),
		"--label":              commaSeparated(a.ask(complete.ShootLabels)),
		"--chart-secret":       a.ask(complete.HubSecrets),
		"--ca-secret":          a.ask(complete.HubSecrets),
		"--enable":             commaSeparated(words(doctor.EnableParts()...)),
		"--dry-run":            words(string(dryRunServer), string(dryRunClient), string(dryRunAuto), string(dryRunOff)),
		"--repair":             words("enforce", "report"),
		"--log-level":          words("error", "info", "debug"),
		"--log-format":         words(logging.FormatJSON, logging.FormatConsole),

		"crds --for":                words(crdHomes...),
		"import --chart":            files,
		"rollout approve --wave":    a.ask(complete.Waves),
		"pin --revision":            a.ask(complete.Revisions),
		"access --cluster-role":     words("view", "edit", "admin", "cluster-admin"),
		"kubeconfig --cluster-role": a.ask(complete.OfferedRoles),
		"claim --class":             a.ask(complete.OfferedClasses),
		"claim --extension":         commaSeparated(a.ask(complete.OfferedExtensions)),
		"claim --var":               withoutSpace(a.ask(complete.OfferedVariables)),
	}
}

// byPlaceholder goes by what help calls a flag's value.
func byPlaceholder(flag *pflag.Flag) cobra.CompletionFunc {
	switch placeholder, _ := pflag.UnquoteUsage(flag); {
	case placeholder == "file", placeholder == "chart":
		return files
	case placeholder == "folder":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case strings.Contains(flag.Value.Type(), "|"):
		return words(strings.Split(flag.Value.Type(), "|")...)
	}
	return nil
}
