package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/cli/complete"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
)

// completionTimeout is all that a press of Tab may take, unless the line has --request-timeout.
const completionTimeout = 2 * time.Second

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

func completeCRDs(cmd *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
	all, _ := chooseCRDs(crdHomes, nil) // Completion reports no errors.
	names := make([]string, len(all))
	for i, crd := range all {
		names[i] = crd.GetName()
	}
	return words(names...)(cmd, args, begun)
}
