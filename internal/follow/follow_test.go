package follow

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// names holds each object's label "state", by its name.
type names struct {
	mu     sync.Mutex
	states map[string]string
}

func (n *names) change(change func()) { n.mu.Lock(); defer n.mu.Unlock(); change() }

func (n *names) Replace(objects []client.Object, _ string) {
	n.change(func() { n.states = map[string]string{} })
	for _, object := range objects {
		n.Update(object)
	}
}

func (n *names) Update(o client.Object) {
	n.change(func() { n.states[o.GetName()] = o.GetLabels()["state"] })
}
func (n *names) Delete(o client.Object) { n.change(func() { delete(n.states, o.GetName()) }) }
func (n *names) Fail(error)             { n.change(func() { n.states = map[string]string{"failed": ""} }) }

func (n *names) await(t *testing.T, want string) {
	t.Helper()
	sandboxtest.Eventually(t, func() (err error) {
		n.change(func() {
			if got := fmt.Sprint(maps.Clone(n.states)); got != "map["+want+"]" {
				err = fmt.Errorf("have %s, want %s", got, want)
			}
		})
		return err
	})
}

func TestEachFormFollowsARealServer(t *testing.T) {
	server := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}).Platform
	httpClient, err := rest.HTTPClientFor(server.Config())
	must(t, err)
	configMaps := kubernetes.NewForConfigOrDie(server.Config()).CoreV1().ConfigMaps(metav1.NamespaceDefault)
	configMap := func(name string, labels map[string]string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Data: map[string]string{"large": strings.Repeat("line\n", 50_000)}}
	}
	_, err = configMaps.Create(t.Context(), configMap("a", map[string]string{"state": "1"}), metav1.CreateOptions{})
	must(t, err)

	var stores []*names
	for _, source := range []Source{
		{Object: &corev1.ConfigMap{}, List: &corev1.ConfigMapList{}},
		{Object: &metav1.PartialObjectMetadata{}, List: &metav1.PartialObjectMetadataList{}},
		{Object: &unstructured.Unstructured{}, List: &unstructured.UnstructuredList{}},
	} {
		source.Host, source.Client, source.Resource, source.Selector = server.Config().Host, httpClient, corev1.SchemeGroupVersion.WithResource("configmaps"), "state"
		stores = append(stores, &names{})
		go Run(t.Context(), source, stores[len(stores)-1])
	}
	await := func(want string) {
		t.Helper()
		for _, store := range stores {
			store.await(t, want)
		}
	}
	await("a:1")
	_, err = configMaps.Create(t.Context(), configMap("b", map[string]string{"state": "2"}), metav1.CreateOptions{})
	must(t, err)
	await("a:1 b:2")
	_, err = configMaps.Update(t.Context(), configMap("a", nil), metav1.UpdateOptions{})
	must(t, err)
	await("b:2")

	server.Stop()
	await("failed:")
	must(t, server.Start(t.Context()))
	await("b:2")
	must(t, configMaps.Delete(t.Context(), "b", metav1.DeleteOptions{}))
	await("")
}

func TestOnlyAnOrderlyEndSavesTheList(t *testing.T) {
	const added = `{"type": "ADDED", "object": {"metadata": {"name": "b", "resourceVersion": "8"}}}` + "\n"
	for name, row := range map[string]struct{ stream, next string }{
		"a timeout":          {added, "watch 8"},
		"an expired version": {added + `{"type": "ERROR", "object": {"kind": "Status", "code": 410}}` + "\n", "list "},
		"half an event":      {added[:30], "list "},
		"nonsense":           {"<html>\n", "list "},
	} {
		t.Run(name, func(t *testing.T) {
			requests := make(chan string, 100)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				verb, answer := "list ", `{"metadata": {"resourceVersion": "7"}, "items": []}`
				if r.URL.Query().Has("watch") {
					verb, answer = "watch ", row.stream
				}
				requests <- verb + r.URL.Query().Get("resourceVersion")
				fmt.Fprint(w, answer)
			}))
			defer server.Close()
			go Run(t.Context(), Source{Host: server.URL, Client: server.Client(), Object: &corev1.ConfigMap{}, List: &corev1.ConfigMapList{}}, &names{})
			if got, want := []string{<-requests, <-requests, <-requests}, []string{"list 0", "watch 7", row.next}; !slices.Equal(got, want) {
				t.Errorf("the requests are %q, want %q", got, want)
			}
		})
	}
}
