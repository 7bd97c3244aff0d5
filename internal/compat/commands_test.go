package compat

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-hub/trellis/internal/cli"
)

func TestSnapshotCommandsKeepTheirFlags(t *testing.T) {
	keep(t, "commands.txt", listCommands(listing{}, cli.Root()))
}

func listCommands(l listing, command *cobra.Command) listing {
	path := command.CommandPath()
	if command.Runnable() {
		l.add(path, "runs")
	}
	for _, alias := range command.Aliases {
		l.add(path, "has the alias %s", alias)
	}
	var required []string
	note := func(flag *pflag.Flag) {
		spelling := "--" + flag.Name
		if flag.NoOptDefVal != "" {
			spelling += "[=" + flag.NoOptDefVal + "]"
		}
		// A type such as json|yaml lists the choices, to which more may be added.
		for choice := range strings.SplitSeq(flag.Value.Type(), "|") {
			l.add(path, "has %s %s, default %q", spelling, choice, flag.DefValue)
		}
		if flag.Shorthand != "" {
			l.add(path, "has -%s for --%s", flag.Shorthand, flag.Name)
		}
		if len(flag.Annotations[cobra.BashCompOneRequiredFlag]) > 0 {
			required = append(required, flag.Name)
		}
	}
	command.LocalFlags().VisitAll(note)
	command.InheritedFlags().VisitAll(note)
	l.add(path, "requires the flags %v", required)
	for _, child := range command.Commands() {
		listCommands(l, child)
	}
	return l
}

func TestTheCommandCheckTellsABreakFromAnAddition(t *testing.T) {
	tree := func(change func(install *cobra.Command)) listing {
		root, install := &cobra.Command{Use: "t"}, &cobra.Command{Use: "install NAME", Aliases: []string{"i"}, Run: func(*cobra.Command, []string) {}}
		root.AddCommand(install)
		root.PersistentFlags().String("context", "", "")
		install.Flags().DurationP("timeout", "t", time.Minute, "")
		change(install)
		return listCommands(listing{}, root)
	}
	earlier := tree(func(*cobra.Command) {}).text()
	const lostTimeout = `t install: no longer has --timeout duration, default "1m0s"`
	timeout := func(c *cobra.Command) *pflag.Flag { return c.Flags().Lookup("timeout") }
	for _, row := range []struct {
		why    string
		change func(*cobra.Command)
		want   []string
	}{
		{"a new flag", func(c *cobra.Command) { c.Flags().Bool("wait", false, "") }, nil},
		{"a new command", func(c *cobra.Command) { c.Root().AddCommand(&cobra.Command{Use: "doctor"}) }, nil},
		{"a deprecated flag, which still works", func(c *cobra.Command) { must(t, c.Flags().MarkDeprecated("timeout", "do not")) }, nil},
		{"a renamed command", func(c *cobra.Command) { c.Use = "add" }, []string{"t install is gone"}},
		{"a removed alias", func(c *cobra.Command) { c.Aliases = nil }, []string{"t install: no longer has the alias i"}},
		{"a removed shorthand", func(c *cobra.Command) { timeout(c).Shorthand = "" }, []string{"t install: no longer has -t for --timeout"}},
		{"another default", func(c *cobra.Command) { timeout(c).DefValue = "0s" }, []string{lostTimeout}},
		{"a value that needs an equals sign", func(c *cobra.Command) { timeout(c).NoOptDefVal = "1s" }, []string{lostTimeout}},
		{"a flag that becomes required", func(c *cobra.Command) { must(t, c.MarkFlagRequired("timeout")) }, []string{"t install: no longer requires the flags []"}},
		{"an inherited flag hidden by one of another type", func(c *cobra.Command) { c.Flags().Int("context", 3, "") }, []string{`t install: no longer has --context string, default ""`}},
		{"a removed flag", func(c *cobra.Command) { c.ResetFlags() }, []string{lostTimeout, "t install: no longer has -t for --timeout"}},
	} {
		wantBreaches(t, row.why, tree(row.change).breachesOf(earlier), row.want...)
	}
}
