package plan

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/release"
)

func TestWhatADiffShows(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for why, test := range map[string]struct {
		kind, before, after, manifest, again, scrambled string
		secrets                                         []string
		// want holds the changed lines.
		want string
	}{
		"nothing but bookkeeping is no change": {before: "a: b, status: {x: 1}", after: "a: b, status: {x: 2}"},
		"a default that changes shows":         {before: "a: b, c: old", after: "a: b, c: new", manifest: "a: b", want: "-c: old|+c: new"},
		"an allocated address does not": {
			kind: "Service", after: "spec: {clusterIP: 10.0.0.1}", manifest: "spec: {}", want: "+apiVersion: v1|+kind: Service|+metadata:|+  name: app",
		},
		"a Secret shows only which keys change": {
			kind: "Secret", before: "data: {a: QQ==, b: QQ==, c: QQ==}", after: "data: {a: QQ==, b: Qg==, d: QQ==}",
			want: "-  b: '***'|-  c: '***'|+  b: '*** (changed)'|+  d: '***'",
		},
		"a rotated secret still reads as a change": {before: "u: x-old1-y", after: "u: x-new1-y", secrets: []string{"old1", "new1"}, want: "-u: x-***-y|+u: x-***-y (changed)"},
		"a secret inside longer base64":            {before: "h: a", after: "h: Basic " + encode("me:hunter2"), secrets: []string{"hunter2"}, want: "-h: a|+h: Basic ***"},
		"a short secret that is a whole value":     {before: "p: a", after: "p: ab", secrets: []string{"ab"}, want: "-p: a|+p: '***'"},
		"a secret that has become a number":        {before: "p: a", after: "p: 123456", secrets: []string{"123456"}, want: "-p: a|+p: '***'"},
		"a secret as a key":                        {before: "z: a", after: "z: a, hunter2: b", secrets: []string{"hunter2"}, want: "+'***': b"},
		"a transformed secret, old and new":        {before: "p: OLD1", after: "p: NEW1", scrambled: "p: OFX2", secrets: []string{"new1"}, want: "-p: '***'|+p: '*** (changed)'"},
		"text around a plain secret stays":         {before: "p: a", after: "p: x/new1", scrambled: "p: x/ofx2", secrets: []string{"new1"}, want: "-p: a|+p: x/***"},
		"a random value":                           {before: "r: a", after: "r: b", again: "r: c", want: "-r: a|+r: (random)"},
	} {
		t.Run(why, func(t *testing.T) {
			kind := cmp.Or(test.kind, "ConfigMap")
			object := func(fields string) *unstructured.Unstructured {
				if fields == "" {
					return nil
				}
				parsed := &unstructured.Unstructured{}
				if err := yaml.Unmarshal([]byte("{apiVersion: v1, kind: "+kind+", metadata: {name: app}, "+fields+"}"), parsed); err != nil {
					t.Fatal(err)
				}
				return parsed
			}
			rendered := cmp.Or(test.manifest, test.after)
			manifest := object(rendered)
			evidence := Evidence{
				Preview: &release.Preview{
					Rendered: []*unstructured.Unstructured{manifest},
					Effects:  []release.Effect{{ID: release.ObjectID{Kind: kind, Name: "app"}, Manifest: manifest, Before: object(test.before), After: object(test.after)}},
				},
				Again: []*unstructured.Unstructured{object(cmp.Or(test.again, rendered))}, Secrets: test.secrets,
			}
			if test.scrambled != "" {
				evidence.Scrambled = []*unstructured.Unstructured{object(test.scrambled)}
			}
			var lines []string
			for _, change := range evidence.Objects() {
				lines = slices.DeleteFunc(strings.Split(change.Diff, "\n"), func(line string) bool { return line == "" || line[0] != '+' && line[0] != '-' })
			}
			if got := strings.Join(lines, "|"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestEarlierSecretsComeFromTheRecord(t *testing.T) {
	revision := install.DeploymentRevision{}
	revision.Spec.Resources = []install.NamedResource{
		{Name: "s", ResourceRef: install.ResourceReference{Kind: install.KindSecret}}, {Name: "c", ResourceRef: install.ResourceReference{Kind: install.KindConfigMap}},
	}
	revision.Spec.Helm.Values = &apiextensionsv1.JSON{Raw: []byte(`{"url": "x://${resources.s.key}@host", "all": "${resources.s}", "open": "${resources.c.key}"}`)}
	got := EarlierSecrets([]install.DeploymentRevision{revision}, []map[string]any{{"url": "x://gone@host", "all": map[string]any{"key": "whole"}, "open": "public"}})
	if slices.Sort(got); !slices.Equal(got, []string{"gone", "whole"}) {
		t.Errorf("got %q", got)
	}
}
