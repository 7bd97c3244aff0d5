package main

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/cli"
	"github.com/trellis-hub/trellis/internal/crds"
)

func TestFields(t *testing.T) {
	spec := &schema{}
	check(t, yaml.UnmarshalStrict([]byte(`
required: [mode]
properties:
  mode: {type: string, default: Fast, enum: [Fast, Slow], description: "mode is\nthe pace.", x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot change}]}
  count: {type: integer, minimum: 0, maximum: 10000000, default: 2}
  share: {x-kubernetes-int-or-string: true}
  values: {type: object, x-kubernetes-preserve-unknown-fields: true}
  names: {type: array, minItems: 1, x-kubernetes-list-type: set, items: {type: string, maxLength: 63, pattern: ^a$}}
  selector: {type: object, properties: {matchLabels: {type: object}, matchExpressions: {type: array}}}
  zones: {type: object, additionalProperties: {type: array, items: {type: object, properties: {since: {type: string, format: date-time}}}}}
`), spec))
	var rows []string
	for _, f := range fieldsOf("spec", spec) {
		rows = append(rows, strings.Join(f.row(), "|"))
	}
	want := []string{
		"`spec.count`|integer|`2`|0 to 10000000|",
		"`spec.mode`|string|`Fast`|required; one of `Fast`, `Slow`|mode is the pace. *Rule:* it cannot change.",
		"`spec.names`|list of string||at least 1 item; unique; each: at most 63 characters; matches `^a$`|",
		"`spec.selector`|label selector|||",
		"`spec.share`|integer or string|||",
		"`spec.values`|any JSON object|||",
		"`spec.zones`|map of list of object|||",
		"`spec.zones.*[].since`|string (date-time)|||",
	}
	if !slices.Equal(rows, want) {
		t.Errorf("the rows are:\n%s\nwant:\n%s", strings.Join(rows, "\n"), strings.Join(want, "\n"))
	}
}

func TestTextStaysTextInATable(t *testing.T) {
	const description, pattern = `<b>a|b</b> *.example.org and *, ${x_y_z} [a](b) \d`, "^(a|`b`)\\.$"
	p := &page{}
	p.table([]string{"Meaning", "Limits"}, [][]string{{prose(description), code(pattern)}})
	var rendered bytes.Buffer
	check(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(p.String()), &rendered))
	for _, cell := range []string{"<td>" + html.EscapeString(description) + "</td>", "<td><code>" + pattern + "</code></td>"} {
		if !strings.Contains(rendered.String(), cell) {
			t.Errorf("%s is missing from:\n%s", cell, &rendered)
		}
	}
}

func TestKindsSayWhereTheyLive(t *testing.T) {
	definitions, err := crds.Definitions()
	check(t, err)
	index := apiPages(definitions)["api.md"].String()
	for link, want := range map[string]string{
		"(api-fleet.md#shoot)":             "| platform | namespace |  |",
		"(api-fleet.md#blueprintinstance)": "| platform | cluster | `cluster-api` |",
		"(api-services.md#crossplane)":     "| onboarding | namespace | `crossplane` |",
		"(api-extensions.md#backupbucket)": "| shoot | cluster |  |",
	} {
		_, rest, _ := strings.Cut(index, link)
		if row, _, _ := strings.Cut(rest, "\n"); !strings.HasSuffix(row, want) {
			t.Errorf("the row of %s ends in %q, want %q", link, row, want)
		}
	}
}

func TestEveryFlagIsUnderItsCommand(t *testing.T) {
	root := cli.Root()
	reference := commandsPage(root).String()
	var visit func(*cobra.Command)
	visit = func(parent *cobra.Command) {
		for _, cmd := range slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool { return !cmd.IsAvailableCommand() }) {
			_, section, found := strings.Cut(reference, "# "+cmd.CommandPath()+"\n")
			if section, _, _ = strings.Cut(section, "\n##"); !found {
				t.Errorf("%s has no section", cmd.CommandPath())
			}
			cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden && flag.Name != "help" && !strings.Contains(section, "--"+flag.Name) {
					t.Errorf("%s lacks --%s", cmd.CommandPath(), flag.Name)
				}
			})
			visit(cmd)
		}
	}
	visit(root)
}

func TestCommandReferenceIsTheSameOnAnyMachine(t *testing.T) {
	here := commandsPage(cli.Root()).String()
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "USER", "KUBECONFIG", "XDG_CACHE_HOME", "TRELLIS_CACHE_DIR", "TMPDIR"} {
		t.Setenv(name, "/elsewhere")
	}
	if commandsPage(cli.Root()).String() != here {
		t.Error("the page depends on the folder or the environment")
	}
}
