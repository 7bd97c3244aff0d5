package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/display"
)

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
