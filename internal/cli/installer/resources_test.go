package installer

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

func resourcesOf(objects pair) (listed []string) {
	for _, r := range objects.deployment.Spec.Resources {
		listed = append(listed, r.Name+"="+r.ResourceRef.Kind+"/"+r.ResourceRef.Name)
	}
	return slices.Sorted(slices.Values(listed))
}

func TestResourcesFromFlagsLiveBesideThoseOfOthers(t *testing.T) {
	o := local("reads", "message=${resources.db.password}")
	if _, err := prepare(t, o); err == nil || !strings.Contains(err.Error(), "--resource db=secret/OBJECT") {
		t.Fatalf("without the flag: %v", err)
	}

	o.Resources = []string{"db=secret/reads-db"}
	objects, _ := run(t, o)
	edit(t, objects.deployment, `{"spec": {"resources": [
		{"name": "db", "resourceRef": {"kind": "Secret", "name": "reads-db"}}, {"name": "theirs", "resourceRef": {"kind": "ConfigMap", "name": "c"}}]}}`)
	objects, written := run(t, o)
	expect(t, "the second writes", written, nil)
	expect(t, "both", resourcesOf(objects), []string{"db=Secret/reads-db", "theirs=ConfigMap/c"})

	objects, _ = run(t, local("reads"))
	expect(t, "with the flag left out", resourcesOf(objects), []string{"theirs=ConfigMap/c"})

	// A change of form is no apply.
	in, err := New(Options{Name: "reads", Chart: ChartOptions{Location: "-"}, Resources: []string{"db=ConfigMap/other"}},
		strings.NewReader("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '${resources.db.host}'}\n"))
	check(t, err)
	change, err := in.Prepare(t.Context(), p)
	check(t, err)
	_, err = change.Write(t.Context())
	check(t, err)
	expect(t, "as manifests", resourcesOf(change.after), []string{"db=ConfigMap/other", "theirs=ConfigMap/c"})
}

func TestAMissingResourceGetsANote(t *testing.T) {
	check(t, p.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: "there"}}))
	o := local("lacks")
	o.Resources = []string{"a=secret/there", "b=configmap/there"}
	change, err := prepare(t, o)
	check(t, err)
	notes, err := change.Notes(t.Context())
	check(t, err)
	if text := strings.Join(notes, "\n"); !strings.Contains(text, "no ConfigMap there in the namespace trellis-system") || strings.Contains(text, "no Secret") {
		t.Errorf("the notes are:\n%s", text)
	}
}

func TestBadResourcesAreRefusedUnquoted(t *testing.T) {
	for _, flags := range []string{"db", "db=hunter2", "db=pod/hunter2", "db=secret/", "db=secret/ns/hunter2", "a.b=secret/hunter2", "db=secret/a db=secret/hunter2"} {
		if _, err := parseResources(strings.Fields(flags)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", flags, err)
		}
	}
}
