package chartstore

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var fleet *clusters.Set

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &fleet))
}

// fixture is a store in a namespace of its own, on a real API server.
type fixture struct {
	*Store
	t   *testing.T
	api client.WithWatch
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	config := fleet.Platform.Config()
	config.QPS = -1
	api, err := client.NewWithWatch(config, client.Options{})
	must(t, err)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "charts-"}}
	must(t, api.Create(t.Context(), namespace))
	return fixture{Store: New(api, namespace.Name), t: t, api: api}
}

// through returns another process's store, whose requests pass through hooks.
func (f fixture) through(hooks interceptor.Funcs) *Store {
	return New(interceptor.NewClient(f.api, hooks), f.namespace)
}

// put stores a new chart that takes the given number of Secrets.
func (f fixture) put(name string, chunks int) *charts.Archive {
	f.t.Helper()
	a := newChart(f.t, name, chunks)
	must(f.t, f.Put(f.t.Context(), a))
	return a
}

func (f fixture) secrets() []corev1.Secret {
	f.t.Helper()
	var list corev1.SecretList
	must(f.t, f.api.List(f.t.Context(), &list, client.InNamespace(f.namespace)))
	return list.Items
}

func (f fixture) wantStored(a *charts.Archive) {
	f.t.Helper()
	got, err := f.Get(f.t.Context(), a.Digest)
	must(f.t, err)
	if got.Name != a.Name || got.Digest != a.Digest || !bytes.Equal(got.Data, a.Data) {
		f.t.Fatalf("got chart %s %s, want %s %s", got.Name, got.Digest, a.Name, a.Digest)
	}
}

func (f fixture) wantNotFound(a *charts.Archive) {
	f.t.Helper()
	_, getErr := f.Get(f.t.Context(), a.Digest)
	_, loadErr := f.Load(f.t.Context(), a.Digest)
	if !errors.Is(getErr, ErrNotFound) || !errors.Is(loadErr, ErrNotFound) {
		f.t.Fatalf("want ErrNotFound for %s; Get: %v; Load: %v", a.Name, getErr, loadErr)
	}
}

func newChart(t *testing.T, name string, chunks int) *charts.Archive {
	t.Helper()
	noise := make([]byte, (chunks-1)*chunkBytes)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	must(t, err)
	files := chartstest.Files(name, "1.0.0")
	files["noise"] = string(noise)
	a, err := charts.Open(name, chartstest.Archive(t, files))
	must(t, err)
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
