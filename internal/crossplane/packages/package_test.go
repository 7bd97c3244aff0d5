package packages

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
)

func TestStateAndRunningVersion(t *testing.T) {
	const old, wanted = "a.example:5000/helm:v1", "a.example:5000/helm:v2@sha256:ab"
	for _, row := range []struct {
		why, identifier    string
		installed, healthy metav1.ConditionStatus
		observed           int64
		want               State
		running            string
	}{
		{"all three hold", wanted, "True", "True", 2, Ready, "v2"},
		{"Crossplane 1 sets no generation", wanted, "True", "True", 0, Ready, "v2"},
		{"Crossplane 1 has not looked yet", old, "True", "True", 0, Pulling, "v1"},
		{"a failed pull leaves the old health", old, "False", "True", 0, Pulling, "v1"},
		{"a report on an earlier spec", wanted, "True", "True", 1, Pulling, "v2"},
		{"it did not come up", wanted, "True", "False", 2, Unhealthy, ""},
		{"it has not come up yet", wanted, "True", "Unknown", 2, Starting, ""},
		{"nothing was ever pulled", "", "False", "Unknown", 2, Pulling, ""},
	} {
		p := &Package{ObjectMeta: metav1.ObjectMeta{Generation: 2}, Spec: Spec{Package: wanted}, Status: Status{CurrentIdentifier: row.identifier, Conditions: []metav1.Condition{
			{Type: "Installed", Status: row.installed, ObservedGeneration: row.observed}, {Type: "Healthy", Status: row.healthy, ObservedGeneration: row.observed},
		}}}
		if state, running := p.StateFor(wanted), p.RunningVersion(); state != row.want || running != row.running {
			t.Errorf("%s: got %d %q, want %d %q", row.why, state, running, row.want, row.running)
		}
	}
}

func TestMatch(t *testing.T) {
	live := func(kind, name, label, source string) []*Package {
		return []*Package{{TypeMeta: metav1.TypeMeta{Kind: kind}, ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{services.LabelPackage: label}}, Spec: Spec{Package: source}}}
	}
	assignment := services.Assignment{Item: services.Item{Component: services.Component{Kind: services.KindProvider, Name: "helm"}}, Source: "a.example/helm:v2"}
	for _, row := range []struct {
		why            string
		live           []*Package
		matches, taken bool
	}{
		{"the hub's own moves to another registry in place", live("Provider", "x", "helm", "b.example/helm:v1"), true, false},
		{"a dependency is taken over", live("Provider", "contrib-helm", "", "a.example/helm@sha256:ab"), true, false},
		{"somebody else's of that name is left alone", live("Provider", "helm", "", "b.example/other:v1"), false, true},
		{"kinds are apart", live("Function", "helm", "helm", "b.example/other:v1"), false, false},
	} {
		if match, taken := Match(row.live, assignment); (match != nil) != row.matches || taken != row.taken {
			t.Errorf("%s: got %v, taken %t", row.why, match, taken)
		}
	}
}

func TestDefinedCountsReferencesAndOwners(t *testing.T) {
	revision := &Revision{TypeMeta: metav1.TypeMeta{Kind: "ProviderRevision"}, ObjectMeta: metav1.ObjectMeta{Name: "helm-1"}}
	revision.Status.ObjectRefs = []corev1.ObjectReference{
		{Kind: "ManagedResourceDefinition", Name: "listed.a.example"}, {Kind: "ManagedResourceDefinition", Name: "inactive.a.example"}, {Kind: "Composition", Name: "other.a.example"},
	}
	crds := make([]metav1.PartialObjectMetadata, 3)
	crds[0].Name, crds[1].Name, crds[2].Name = "listed.a.example", "owned.a.example", "other.a.example"
	crds[1].OwnerReferences = []metav1.OwnerReference{{Kind: "ProviderRevision", Name: "helm-1"}}
	if got := fmt.Sprint(Defined([]*Revision{revision}, crds)); got != "[listed.a.example owned.a.example]" {
		t.Errorf("got %s", got)
	}
}
