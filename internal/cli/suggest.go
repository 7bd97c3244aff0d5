package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// habits are what users of helm and kubectl type, with what does that here.
var habits = map[string]string{
	"upgrade": "install", "apply": "install", "diff": "plan", "template": "plan", "delete": "uninstall", "remove": "uninstall",
	"list": "status", "ls": "status", "get": "status", "describe": "why", "rollback": "rollout undo",
}

// asGroup makes a command that only has others answer a mistyped one with what may be meant. Cobra would print help, and succeed.
func asGroup(cmd *cobra.Command) *cobra.Command {
	cmd.SuggestionsMinimumDistance = 2
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return unknownCommand(cmd, args[0])
	}
	// The flags of the command that was meant would be the first error.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if args := failed.Flags().Args(); failed == cmd && len(args) > 0 {
			return unknownCommand(cmd, args[0])
		}
		return usageError(failed, err)
	})
	return cmd
}

// checkHelpTopics makes `trellis help TYPO` fail like `trellis TYPO`, where cobra would print the general help.
func checkHelpTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It was just added.
	help.Args = func(_ *cobra.Command, topic []string) error {
		if found, rest, _ := root.Find(topic); len(rest) > 0 && found.HasSubCommands() {
			return unknownCommand(found, rest[0])
		}
		return nil
	}
}

func unknownCommand(group *cobra.Command, typed string) error {
	var meant []string
	if habit := habits[typed]; habit != "" {
		meant = append(meant, group.Root().Name()+" "+habit)
	}
	for _, child := range group.Commands() {
		if nested, _, _ := child.Find([]string{typed}); nested != child && child.IsAvailableCommand() {
			meant = append(meant, nested.CommandPath())
		}
	}
	if len(meant) == 0 {
		for _, name := range group.SuggestionsFor(typed) {
			meant = append(meant, group.CommandPath()+" "+name)
		}
	}
	if len(meant) == 0 {
		return usageError(group, fmt.Errorf("unknown command %q", typed))
	}
	return usageError(group, fmt.Errorf("unknown command %q. Did you mean `%s`?", typed, strings.Join(meant, "` or `")))
}
