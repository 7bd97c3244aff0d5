package chartstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestPutStoresAChartOnce(t *testing.T) {
	f := newFixture(t)
	a := f.put("app", 10)
	f.wantStored(a)
	first := f.secrets()
	must(t, f.Put(t.Context(), a))
	second := f.secrets()
	if len(first) != 10 || len(second) != 10 {
		t.Fatalf("got %d Secrets and then %d, want 10", len(first), len(second))
	}
	for i := range second {
		if second[i].UID != first[i].UID {
			t.Errorf("%s was replaced", second[i].Name)
		}
	}
	second[0].Data[dataKey] = []byte("changed")
	if err := f.api.Update(t.Context(), &second[0]); !apierrors.IsInvalid(err) {
		t.Errorf("changing a chunk: %v", err)
	}
}

func TestPutRepairs(t *testing.T) {
	for _, tc := range []struct {
		why string
		// spoil changes the middle chunk; without it, that chunk is left out.
		spoil    func(*corev1.Secret)
		readable bool
	}{
		{"an interrupted Put", nil, false},
		{"other bytes", func(s *corev1.Secret) { s.Data[dataKey][0]++ }, false},
		{"a lost label", func(s *corev1.Secret) { s.Labels = nil }, false},
		{"a type that Prune would pass over", func(s *corev1.Secret) { s.Type = corev1.SecretTypeOpaque }, true},
	} {
		t.Run(tc.why, func(t *testing.T) {
			f := newFixture(t)
			a := newChart(t, "app", 3)
			f.wantNotFound(a)
			for i, secret := range Secrets(a, f.namespace) {
				if i == 1 && tc.spoil == nil {
					continue
				} else if i == 1 {
					tc.spoil(secret)
				}
				must(t, f.api.Create(t.Context(), secret))
			}
			if !tc.readable {
				f.wantNotFound(a)
			}

			var writers errgroup.Group
			for range 8 {
				writers.Go(func() error { return New(f.api, f.namespace).Put(t.Context(), a) })
			}
			must(t, writers.Wait())
			f.wantStored(a)
			if got := f.secrets()[1].Type; got != SecretType {
				t.Errorf("the type is %s", got)
			}
		})
	}
}

func TestPutFails(t *testing.T) {
	f := newFixture(t)
	a := newChart(t, "app", 1)
	if err := New(f.api, "missing").Put(t.Context(), a); !apierrors.IsNotFound(err) {
		t.Errorf("a missing namespace: %v", err)
	}
	held := Secrets(a, f.namespace)[0]
	held.Data, held.Finalizers = nil, []string{"example.org/hold"}
	must(t, f.api.Create(t.Context(), held))
	if err := f.Put(t.Context(), a); err == nil {
		t.Error("a bad chunk that cannot be deleted was accepted")
	}
	a.Digest = charts.Digest(nil)
	if err := f.Put(t.Context(), a); !errors.Is(err, charts.ErrInvalid) {
		t.Errorf("a wrong digest: %v", err)
	}
}

func TestSecretsSuitKubectlApply(t *testing.T) {
	f := newFixture(t)
	a := newChart(t, "app", 2)
	var manifest bytes.Buffer
	for _, secret := range Secrets(a, f.namespace) {
		must(t, json.NewEncoder(&manifest).Encode(secret))
	}
	apply := exec.CommandContext(t.Context(), sandboxtest.Kubectl(t),
		"--kubeconfig", fleet.Platform.KubeconfigPath, "--cache-dir", t.TempDir(), "apply", "-f", "-")
	apply.Stdin = &manifest
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	f.wantStored(a)
}
