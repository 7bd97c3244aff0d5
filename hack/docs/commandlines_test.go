package main

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/yuin/goldmark/ast"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/trellis-hub/trellis/internal/cli"
)

// callsIn returns the arguments of every trellis command in a shell script.
func callsIn(script string) (calls [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	config := &expand.Config{Env: expand.ListEnviron("HOME=/home", "PWD=/here")}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 && path.Base(call.Args[0].Lit()) == "trellis" {
			args, expandErr := expand.Fields(config, call.Args[1:]...)
			calls, err = append(calls, args), errors.Join(err, expandErr)
		}
		return true
	})
	return calls, err
}

func find(args []string) (*cobra.Command, []string, error) {
	cmd, rest, err := cli.Root().Find(args)
	if err != nil {
		return nil, nil, err
	}
	cmd.InitDefaultHelpFlag()
	if cmd.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		return nil, nil, fmt.Errorf("%s has no command %q", cmd.CommandPath(), rest[0])
	}
	return cmd, rest, nil
}

// parseWhole checks a command that a reader would paste, without running it.
func parseWhole(args []string) error {
	cmd, rest, err := find(args)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil || cmd.Flags().Changed("help") {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

var placeholder = regexp.MustCompile(`^[A-Z…]`)

// parseMention checks a command in running text, which may leave out arguments and a flag's value.
func parseMention(words []string) error {
	if len(words) == 0 || placeholder.MatchString(words[0]) {
		return nil
	}
	cmd, rest, err := find(words)
	if err != nil {
		return err
	}
	if last := len(rest) - 1; last >= 0 && strings.HasPrefix(rest[last], "-") {
		rest = append(rest, "VALUE")
	}
	cmd.Flags().AddFlagSet(cmd.InheritedFlags())
	return cmd.Flags().ParseAll(rest, func(*pflag.Flag, string) error { return nil })
}

func TestParsingCommands(t *testing.T) {
	for _, c := range []struct {
		line           string
		whole, mention bool
	}{
		{"install dns ./dns --set 'a=${shoot.name}' -n fleet --wait", true, true},
		{"--kubeconfig tenant.kubeconfig claim app --class dev", true, true},
		{"install dns", false, true},
		{"hold eu-1 --for DURATION", false, true},
		{"hub --enable", false, true},
		{"instal dns ./dns", false, false},
		{"rollout stop dns", false, false},
		{"install dns ./dns --atomic", false, false},
	} {
		calls, err := callsIn("true | bin/trellis " + c.line + " >out # a comment")
		if check(t, err); len(calls) != 1 {
			t.Fatalf("%s: found %q", c.line, calls)
		}
		if err := parseWhole(calls[0]); (err == nil) != c.whole {
			t.Errorf("%s, as a whole command: the error is %v", c.line, err)
		}
		if err := parseMention(calls[0]); (err == nil) != c.mention {
			t.Errorf("%s, as a mention: the error is %v", c.line, err)
		}
	}
}

// scriptOf returns what a reader would type of a block of code.
func (d document) scriptOf(block *ast.FencedCodeBlock) (script string) {
	content := string(block.Lines().Value(d.source))
	switch string(block.Language(d.source)) {
	case "sh", "bash":
		return content
	case "console":
		for line := range strings.Lines(content) {
			if typed, isTyped := strings.CutPrefix(line, "$ "); isTyped {
				script += typed
			}
		}
	}
	return script
}

func TestCommandsInBlocksParse(t *testing.T) {
	found := 0
	for _, d := range manual(t) {
		for _, block := range all[*ast.FencedCodeBlock](d.root) {
			calls, err := callsIn(d.scriptOf(block))
			if err != nil {
				t.Errorf("%s: %v", d.place(block), err)
			}
			for _, args := range calls {
				found++
				if err := parseWhole(args); err != nil {
					t.Errorf("%s: trellis %s: %v", d.place(block), strings.Join(args, " "), err)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no page has a command")
	}
}

func TestCommandsInTextParse(t *testing.T) {
	// Brackets mark what is optional, and of alternatives the first is tried.
	notation := regexp.MustCompile(`[][()]|\\?\|[^\s]+`)
	for _, d := range manual(t) {
		for _, span := range all[*ast.CodeSpan](d.root) {
			words := strings.Fields(notation.ReplaceAllString(d.text(span), ""))
			if len(words) == 0 || words[0] != "trellis" {
				continue
			}
			if end := slices.IndexFunc(words, func(word string) bool { return word == ">" || word == "|" }); end > 0 {
				words = words[:end]
			}
			if err := parseMention(words[1:]); err != nil {
				t.Errorf("%s: %s: %v", d.place(span), d.text(span), err)
			}
		}
	}
}
