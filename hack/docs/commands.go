package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func commandsPage(root *cobra.Command) *page {
	p := newPage("Command reference")
	p.block("This is what `trellis COMMAND --help` prints. [The command line](../cli.md) has exit codes, input limits and JSON output.")
	var listed []*cobra.Command
	for _, group := range append(slices.Clone(root.Groups()), &cobra.Group{Title: "Others"}) {
		var rows [][]string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				listed = append(listed, cmd)
				rows = append(rows, commandRow(cmd))
			}
		}
		p.table([]string{strings.TrimSuffix(group.Title, ":"), ""}, rows)
	}
	p.block("## Flags of every command")
	p.flags(root.PersistentFlags())
	for _, cmd := range listed {
		p.command(cmd, "##")
	}
	return p
}

func commandRow(cmd *cobra.Command) []string {
	return []string{fmt.Sprintf("[%s](#%s)", code(cmd.Name()), anchor(cmd.CommandPath())), prose(cmd.Short)}
}

func (p *page) command(cmd *cobra.Command, heading string) {
	p.block("%s %s", heading, cmd.CommandPath())
	if cmd.Long == "" {
		p.block("%s.", prose(cmd.Short))
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(cmd.Long), "\n\n") {
		if strings.HasPrefix(paragraph, "\t") || strings.HasPrefix(paragraph, "  ") || strings.Contains(paragraph, "\n  ") {
			p.block("```text\n%s\n```", paragraph)
		} else if paragraph != "" {
			p.block("%s", prose(strings.TrimLeft(paragraph, "# ")))
		}
	}
	if !cmd.HasAvailableSubCommands() {
		p.block("Usage: %s", code(strings.TrimSuffix(cmd.UseLine(), " [flags]")))
	}
	if cmd.Example != "" {
		p.block("```sh\n%s\n```", strings.TrimPrefix(strings.ReplaceAll(cmd.Example, "\n  ", "\n"), "  "))
	}
	p.flags(cmd.LocalFlags())
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			p.command(child, heading+"#")
		}
	}
}

func (p *page) flags(flags *pflag.FlagSet) {
	var rows [][]string
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		syntax := "--" + flag.Name
		if flag.Shorthand != "" {
			syntax = "-" + flag.Shorthand + ", " + syntax
		}
		if value != "" && flag.NoOptDefVal != "" {
			syntax += "[=" + value + "]"
		} else if value != "" {
			syntax += " " + value
		}
		rows = append(rows, []string{code(syntax), code(defaultOf(flag)), prose(usage)})
	})
	p.table([]string{"Flag", "Default", "Meaning"}, rows)
}

// defaultOf leaves out a value that only stands for "not given".
func defaultOf(flag *pflag.Flag) string {
	if slices.Contains([]string{"false", "[]", "0s"}, flag.DefValue) || flag.DefValue == "0" && flag.Value.Type() != "string" {
		return ""
	}
	return flag.DefValue
}
