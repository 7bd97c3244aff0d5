package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/cli/complete"
	"github.com/trellis-hub/trellis/internal/cli/doctor"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/logging"
	"github.com/trellis-hub/trellis/internal/platform"
)

// completionTimeout is all that a press of Tab may take, unless the line has --request-timeout.
const completionTimeout = 2 * time.Second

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

var files = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// offer leaves out a candidate that could steer the terminal, or that the shell would take for two.
func offer(candidates []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return !strings.HasPrefix(candidate, typed) || display.Line(candidate) != candidate
	}), cobra.ShellCompDirectiveNoFileComp
}

func words(all ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return offer(all, typed)
	}
}

func positions(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return offer(nil, typed)
		}
		return each[len(args)](cmd, args, typed)
	}
}

func repeated(one cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		candidates, directive := one(cmd, args, typed)
		return slices.DeleteFunc(candidates, func(candidate string) bool { return slices.Contains(args, candidate) }), directive
	}
}

func commaSeparated(one cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (lists []cobra.Completion, _ cobra.ShellCompDirective) {
		done := typed[:strings.LastIndex(typed, ",")+1]
		candidates, directive := one(cmd, args, typed[len(done):])
		for _, candidate := range candidates {
			if !slices.Contains(strings.Split(done, ","), candidate) {
				lists = append(lists, done+candidate)
			}
		}
		return lists, directive
	}
}

func withoutSpace(one cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		candidates, directive := one(cmd, args, typed)
		return candidates, directive | cobra.ShellCompDirectiveNoSpace
	}
}

func valueOf(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// contextsOf offers those of the kubeconfig that another flag names.
func contextsOf(fileFlag string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var names []string
		// Only --kubeconfig has a default.
		if path := valueOf(cmd, fileFlag); path != "" || fileFlag == "kubeconfig" {
			names, _ = kubeconfigfile.ContextNames(path)
		}
		return offer(names, typed)
	}
}

// ask offers what the cluster answers in time. Whatever fails, it offers nothing, and says nothing in the middle of the user's line.
func (a *app) ask(source complete.Source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		limit := completionTimeout
		if cmd.Flag("request-timeout").Changed && a.requestTimeout > 0 {
			limit = a.requestTimeout
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), limit)
		defer cancel()
		line := complete.Line{Args: args, Namespace: a.namespace, AllNamespaces: valueOf(cmd, "all-namespaces") == "true", Class: valueOf(cmd, "class")}
		// Neither discovery nor a credential plugin heeds the context.
		answer := make(chan []string, 1)
		go func() { answer <- a.lookUp(ctx, limit, source, line) }()
		select {
		case candidates := <-answer:
			return offer(slices.Compact(slices.Sorted(slices.Values(candidates))), typed)
		case <-ctx.Done():
			return offer(nil, typed)
		}
	}
}

func (a *app) lookUp(ctx context.Context, limit time.Duration, source complete.Source, line complete.Line) []string {
	from, err := kubeconfigfile.Find(a.kubeconfig, a.context)
	if err != nil {
		return nil
	}
	if plugin := from.Config.ExecProvider; plugin != nil {
		plugin.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
	}
	if line.Namespace == "" {
		line.Namespace = from.Namespace
	}
	cluster, err := platform.Connect(from, limit, io.Discard)
	if err != nil {
		return nil
	}
	return source(ctx, cluster, line)
}
