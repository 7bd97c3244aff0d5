package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/trellis-hub/trellis/internal/crds"
)

// apiPages returns an index of all kinds, and a page for each group.
func apiPages(definitions []crds.Definition) map[string]*page {
	index := newPage("API reference")
	index.block("These pages come from the CRDs, as `kubectl explain` does. [Concepts](../concepts.md) says how the kinds work together.")
	index.block("- A kind with an entry under *Needs* exists only while `trellis hub --enable` names that part.\n" +
		"- A field's path has `[]` for each item of a list, and `.*` for each value of a map. *Required* counts only where the parent is set.\n" +
		"- A *label selector* is Kubernetes' own, with `matchLabels` and `matchExpressions`.\n" +
		"- *Conditions* are Kubernetes' own too. [Troubleshooting](../troubleshooting.md) lists their reasons.\n" +
		"- A *rule* is the message with which the API server refuses a value.")

	pages := map[string]*page{"api.md": index}
	var rows [][]string
	for _, d := range slices.SortedFunc(slices.Values(definitions), func(a, b crds.Definition) int {
		return cmp.Or(cmp.Compare(a.Spec.Group, b.Spec.Group), cmp.Compare(a.Spec.Names.Kind, b.Spec.Names.Kind))
	}) {
		group, _, _ := strings.Cut(d.Spec.Group, ".")
		file := "api-" + group + ".md"
		if pages[file] == nil {
			pages[file] = newPage(d.Spec.Group)
			pages[file].block("The [API reference](api.md) lists all kinds, and says how to read these tables.")
		}
		for _, version := range d.Spec.Versions {
			pages[file].kind(d, version)
		}
		link := fmt.Sprintf("[%s](%s#%s)", d.Spec.Names.Kind, file, anchor(d.Spec.Names.Kind))
		rows = append(rows, []string{code(d.Spec.Group), link, codeList(d.Spec.Names.ShortNames), string(d.Home), scopeOf(d), code(d.Part)})
	}
	index.table([]string{"Group", "Kind", "Short names", "Cluster", "Scope", "Needs"}, rows)
	return pages
}

func scopeOf(d crds.Definition) string {
	if d.Spec.Scope == apiextensionsv1.ClusterScoped {
		return "cluster"
	}
	return "namespace"
}

func (p *page) kind(d crds.Definition, version apiextensionsv1.CustomResourceDefinitionVersion) {
	schema, names := version.Schema.OpenAPIV3Schema, d.Spec.Names
	p.block("## %s", names.Kind)
	p.block("%s", prose(schema.Description))
	p.table([]string{"apiVersion", "Resource", "Categories", "Cluster", "Scope", "Needs"}, [][]string{{
		code(d.Spec.Group + "/" + version.Name), codeList(append([]string{names.Plural}, names.ShortNames...)), codeList(names.Categories), string(d.Home), scopeOf(d), code(d.Part),
	}})
	for _, rule := range rulesOf(schema) {
		p.block("%s", rule)
	}
	var wanted, reported [][]string
	for _, f := range fieldsOf("", schema) {
		switch top, _, _ := strings.Cut(f.path, "."); top {
		case "apiVersion", "kind", "metadata":
		case "status":
			reported = append(reported, f.row())
		default:
			wanted = append(wanted, f.row())
		}
	}
	p.table([]string{"Field", "Type", "Default", "Limits", "Meaning"}, wanted)
	p.table([]string{"Field of status", "Type", "Default", "Limits", "Meaning"}, reported)
}
