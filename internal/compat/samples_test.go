package compat

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
)

// then is the time of every snapshot's objects.
var then = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// texts are tried in turn for a field whose own name does not match its pattern.
var texts = []string{
	"1h0m0s", "25%", "1.2.3", "500m", "02:30", "https://example.org/path", "registry.example.org/team/package",
	"sha256:" + strings.Repeat("a", 64), "/spec/replicas", "prefix/",
}

// samples returns objects of every kind as the hub would write them, that is, through their Go types.
func samples(t *testing.T) (all []client.Object) {
	text, err := os.ReadFile("testdata/samples.yaml")
	must(t, err)
	seeds := parseObjects(t, text)
	for _, crd := range definitions(t) {
		for _, version := range crd.Spec.Versions {
			for _, seed := range seedsOf(seeds, crd.Spec.Group+"/"+version.Name, crd.Spec.Names.Kind) {
				seed.Object, _ = fill(t, "", *version.Schema.OpenAPIV3Schema, seed.Object).(map[string]any)
				object, err := Decode(seed)
				must(t, err)
				if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
					object.SetNamespace("samples")
				}
				object.SetUID("00000000-0000-4000-8000-000000000001")
				object.SetCreationTimestamp(metav1.NewTime(then))
				annotateAsTheHub(t, seed.GetKind(), object)
				all = append(all, object)
			}
		}
	}
	return all
}

func seedsOf(seeds []*unstructured.Unstructured, apiVersion, kind string) []*unstructured.Unstructured {
	seeds = slices.DeleteFunc(slices.Clone(seeds), func(seed *unstructured.Unstructured) bool {
		return seed.GetAPIVersion() != apiVersion || seed.GetKind() != kind
	})
	if len(seeds) > 0 {
		return seeds
	}
	plain := &unstructured.Unstructured{}
	plain.SetAPIVersion(apiVersion)
	plain.SetKind(kind)
	plain.SetName("sample")
	return append(seeds, plain)
}

// annotateAsTheHub adds the annotations that hold encoded records.
func annotateAsTheHub(t *testing.T, kind string, object client.Object) {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	if seen := audit.LedgerOf(object).See(audit.Sighting{Kind: kind, Object: object, At: then}); len(seen.Records) > 0 {
		annotations[common.AnnotationAudit] = seen.Ledger.Mark()
	}
	if deployment, is := object.(*bosh.Deployment); is {
		record := *deployment.Status.Record
		record.DeploymentName, record.Serial = manifest.Name(manifest.KindDeployment, deployment.Namespace, deployment.Name), record.Serial+1
		annotations[bosh.AnnotationRecord] = encode(t, record)
	}
	object.SetAnnotations(annotations)
}

// fill completes a seed, which may be nil, with a value other than zero for all that a schema has.
func fill(t *testing.T, name string, field schema, seed any) any {
	switch {
	case field.Type == "array":
		items, seeded := seed.([]any)
		if !seeded {
			items = []any{nil}
		}
		for i := range items {
			items[i] = fill(t, name, *field.Items.Schema, items[i])
		}
		return items
	case len(field.Properties) > 0:
		return fillObject(t, field, seed)
	case seed != nil:
		return seed
	case len(field.Enum) > 0:
		var value string
		must(t, json.Unmarshal(field.Enum[0].Raw, &value))
		return value
	case field.AdditionalProperties != nil:
		return map[string]any{"key": fill(t, "value", *field.AdditionalProperties.Schema, nil)}
	case ptr.Deref(field.XPreserveUnknownFields, false):
		return map[string]any{"text": "<é>", "list": []any{int64(1<<53 + 1), 0.5, true}, "empty": map[string]any{}}
	case field.Type == "object":
		return map[string]any{}
	case field.Type == "boolean":
		return true
	case field.Type == "integer":
		return int64(min(max(2, ptr.Deref(field.Minimum, 0)), ptr.Deref(field.Maximum, 1<<30)))
	case field.Format == "date-time":
		return then.Format(metav1.RFC3339Micro)
	}
	pattern := regexp.MustCompile(field.Pattern)
	for _, text := range append([]string{strings.ToLower(name)}, texts...) {
		if pattern.MatchString(text) && int64(len(text)) <= ptr.Deref(field.MaxLength, 1<<30) {
			return text
		}
	}
	t.Fatalf("no text matches %s, the pattern of %s: add one to texts", field.Pattern, name)
	return nil
}

func fillObject(t *testing.T, field schema, seed any) map[string]any {
	seeded, _ := seed.(map[string]any)
	isChoice := ptr.Deref(field.MaxProperties, 0) == 1
	filled := map[string]any{}
	for name, child := range field.Properties {
		if value, given := seeded[name]; value != nil || !given && !isChoice {
			filled[name] = fill(t, name, child, value)
		}
	}
	if conditions, has := filled["conditions"].([]any); has {
		condition, _ := conditions[0].(map[string]any)
		condition["type"] = common.ConditionReady
	}
	return filled
}
