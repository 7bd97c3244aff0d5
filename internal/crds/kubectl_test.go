package crds

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/trellis-hub/trellis/internal/compat"
)

type fieldSchema = apiextensionsv1.JSONSchemaProps

// metadata is what columns may use of the part that no CRD describes.
var metadata = fieldSchema{Properties: map[string]fieldSchema{
	"creationTimestamp": {Type: "string", Format: "date-time"},
	"labels":            {AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &fieldSchema{Type: "string"}}},
}}

func TestEveryColumnShowsAFieldOfItsType(t *testing.T) {
	for _, crd := range everyCRD(t) {
		for _, version := range crd.Spec.Versions {
			root := *version.Schema.OpenAPIV3Schema
			root.Properties["metadata"] = metadata
			var shown []string
			for _, column := range version.AdditionalPrinterColumns {
				parsed, err := jsonpath.Parse(column.Name, "{"+column.JSONPath+"}")
				must(t, err)
				field := follow(root, parsed.Root)
				if column.Type != field.Type && (column.Type != "date" || field.Format != "date-time") {
					t.Errorf("%s: the %s column %s shows %s, which is %s", crd.Name, column.Type, column.Name, column.JSONPath, cmp.Or(field.Type, "not in the schema"))
				}
				if column.Priority == 0 {
					shown = append(shown, column.Name)
				}
			}
			if len(shown) < 2 || shown[len(shown)-1] != "Age" {
				t.Errorf("%s has the columns %q: want something of its own, and Age last", crd.Name, shown)
			}
			if _, hasStatus := root.Properties["status"]; hasStatus && (!slices.Contains(shown, "Ready") || !slices.Contains(shown, "Reason")) {
				t.Errorf("%s has the columns %q: want Ready and Reason", crd.Name, shown)
			}
		}
	}
}

// follow returns the schema at a path, which is empty if there is none.
func follow(from fieldSchema, path jsonpath.Node) fieldSchema {
	switch step := path.(type) {
	case *jsonpath.ListNode:
		for _, next := range step.Nodes {
			from = follow(from, next)
		}
		return from
	case *jsonpath.FieldNode:
		if from.AdditionalProperties != nil {
			return *from.AdditionalProperties.Schema
		}
		return from.Properties[step.Value]
	case *jsonpath.ArrayNode:
		if from.Items != nil {
			return *from.Items.Schema
		}
	case *jsonpath.FilterNode:
		if from.Items != nil && follow(*from.Items.Schema, step.Left).Type != "" {
			return *from.Items.Schema
		}
	}
	return fieldSchema{}
}

func TestKubectlExplainsEveryField(t *testing.T) {
	var walk func(path string, field fieldSchema)
	walk = func(path string, field fieldSchema) {
		if field.Items != nil {
			field = *field.Items.Schema
		} else if field.AdditionalProperties != nil {
			field = *field.AdditionalProperties.Schema
		}
		for name, child := range field.Properties {
			if len(strings.Fields(child.Description)) < 3 && (name != "metadata" || strings.Contains(path, " .")) {
				t.Errorf("%s.%s is described as %q", path, name, child.Description)
			}
			walk(path+"."+name, child)
		}
	}
	for _, crd := range everyCRD(t) {
		for _, version := range crd.Spec.Versions {
			root := *version.Schema.OpenAPIV3Schema
			if !strings.HasPrefix(root.Description, crd.Spec.Names.Kind+" ") {
				t.Errorf("%s is described as %q", crd.Name, root.Description)
			}
			walk(crd.Name+" ", root)
		}
	}
}

func TestKubectlGetsEveryKind(t *testing.T) {
	var want, shortNames []string
	for _, object := range compat.Restore(t, admin, compat.Newest(t, snapshots).Objects(t, compat.ObjectsFile)...) {
		want = append(want, strings.ToLower(object.GroupVersionKind().GroupKind().String())+"/"+object.GetName())
	}
	slices.Sort(want)
	for _, crd := range everyCRD(t) {
		shortNames = append(shortNames, crd.Spec.Names.ShortNames...)
	}
	for _, resources := range []string{"trellis", strings.Join(shortNames, ",")} {
		got := strings.Fields(kubectl(t, "get", resources, "--all-namespaces", "-o", "name"))
		if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
			t.Errorf("kubectl get %s lists\n%q, want\n%q", resources, got, want)
		}
	}

	tables := strings.Split(strings.TrimSpace(kubectl(t, "get", "trellis", "--all-namespaces", "-o", "wide")), "\n\n")
	if len(tables) != len(everyCRD(t)) {
		t.Errorf("kubectl prints %d tables for %d kinds", len(tables), len(everyCRD(t)))
	}
	for _, table := range tables {
		rows := strings.Split(table, "\n")
		for _, span := range regexp.MustCompile(`\S+`).FindAllStringIndex(rows[0], -1) {
			filled := func(row string) bool { return len(row) > span[0] && row[span[0]] != ' ' && row[span[0]] != '<' }
			// Some kinds have no namespace, and the objects have no condition but Ready.
			if name := rows[0][span[0]:span[1]]; name != "NAMESPACE" && name != "CLAIM-MISSING" && !slices.ContainsFunc(rows[1:], filled) {
				t.Errorf("the column %s is empty; if its field is new, run `make snapshot`:\n%s", name, table)
			}
		}
	}
}
