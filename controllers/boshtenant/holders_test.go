package boshtenant

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
)

func TestWhatHoldsADeletedDeployment(t *testing.T) {
	type imports map[string]string
	for _, row := range []struct {
		why     string
		imports imports
		deleted string
		holders []string
	}{
		{"an importer holds it", imports{"a": "", "b": "a"}, "a", []string{"Deployment/b"}},
		{"a deleted importer goes first", imports{"a": "", "b": "a"}, "a b", []string{"Deployment/b"}},
		{"its provider does not hold it", imports{"a": "b", "b": ""}, "a", nil},
		{"a mutual importer that stays holds it", imports{"a": "b", "b": "a"}, "a", []string{"Deployment/b"}},
		{"deleted mutual importers would wait forever", imports{"a": "b", "b": "a"}, "a b", nil},
		{"so would a deleted ring", imports{"a": "b", "b": "c", "c": "a"}, "a b c", nil},
		{"one that stays keeps the ring", imports{"a": "b", "b": "c", "c": "a"}, "a c", []string{"Deployment/c"}},
		{"an importer outside the ring goes first", imports{"a": "b", "b": "a", "c": "a"}, "a b c", []string{"Deployment/c"}},
	} {
		n := manifest.Namespace{Deployments: map[string]*bosh.Deployment{}}
		for name, provider := range row.imports {
			d := &bosh.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}}
			if provider != "" {
				d.Status.Record = &bosh.Record{Uses: []string{manifest.Ref(manifest.KindDeployment, provider)}}
			}
			if slices.Contains(strings.Fields(row.deleted), name) {
				d.DeletionTimestamp = new(metav1.Now())
			}
			n.Deployments[name] = d
		}
		if have := importersOf(n, n.Deployments["a"]); !slices.Equal(have, row.holders) {
			t.Errorf("%s: a is held by %v, want %v", row.why, have, row.holders)
		}
	}
}
