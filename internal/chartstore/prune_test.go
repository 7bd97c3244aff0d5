package chartstore

import (
	"context"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func keepNone(string) bool { return false }

func clockAt(offset time.Duration) func() time.Time {
	return func() time.Time { return time.Now().Add(offset) }
}

func TestPrune(t *testing.T) {
	f := newFixture(t)
	used, unused, again := f.put("used", 2), f.put("unused", 2), f.put("again", 2)
	must(t, f.api.Create(t.Context(), Secrets(newChart(t, "partial", 2), f.namespace)[1]))
	foreign := Secrets(newChart(t, "foreign", 1), f.namespace)[0]
	foreign.Type = corev1.SecretTypeOpaque
	must(t, f.api.Create(t.Context(), foreign))
	_, err := f.Load(t.Context(), unused.Digest)
	must(t, err)

	must(t, f.Prune(t.Context(), keepNone, time.Hour))
	if got := len(f.secrets()); got != 8 {
		t.Fatalf("%d of 8 young Secrets are left", got)
	}

	f.now = clockAt(2 * time.Hour)
	must(t, f.Put(t.Context(), again))
	must(t, f.Prune(t.Context(), func(digest string) bool { return digest == used.Digest }, time.Hour))
	f.wantStored(used)
	f.wantStored(again)
	f.wantNotFound(unused)
	must(t, f.api.Get(t.Context(), client.ObjectKeyFromObject(foreign), foreign))
	if got := len(f.secrets()); got != 5 {
		t.Errorf("%d Secrets are left, want 5", got)
	}
}

func TestPruneSparesAPutAfterItsList(t *testing.T) {
	for why, putBefore := range map[string]int{"before any delete": 1, "between deletes": 2, "before the last": 3} {
		t.Run(why, func(t *testing.T) {
			f := newFixture(t)
			a := f.put("app", 3)
			deletes := 0
			hub := f.through(interceptor.Funcs{
				Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
					if deletes++; deletes == putBefore {
						must(t, f.Put(ctx, a))
					}
					return c.Delete(ctx, obj, opts...)
				},
			})
			hub.now = clockAt(2 * time.Hour)
			must(t, hub.Prune(t.Context(), keepNone, time.Hour))
			if deletes != putBefore {
				t.Errorf("Prune sent %d deletes, want it to stop at %d", deletes, putBefore)
			}
			f.wantStored(a)
		})
	}
}

func TestPutWithASlowClockStillMakesYoung(t *testing.T) {
	f := newFixture(t)
	a := f.put("app", 1)
	created := f.secrets()[0].CreationTimestamp.Time
	f.now = clockAt(-24 * time.Hour)
	// The server's times are whole seconds.
	sandboxtest.Eventually(t, func() error {
		must(t, f.Put(t.Context(), a))
		for _, write := range f.secrets()[0].ManagedFields {
			if write.Time.After(created) {
				return nil
			}
		}
		return errors.New("the server has noted no later write")
	})
	f.now = func() time.Time { return created.Add(time.Hour) }
	must(t, f.Prune(t.Context(), keepNone, time.Hour))
	f.wantStored(a)
}

func TestPruneSparesWhatIsProtectedOrMayBe(t *testing.T) {
	f := newFixture(t)
	protected, unused := f.put("protected", 1), f.put("unused", 1)
	unknown := errors.New("unknown")
	f.now = clockAt(2 * time.Hour)
	f.Protect(func(context.Context) ([]string, error) { return []string{protected.Digest}, unknown })
	if err := f.Prune(t.Context(), keepNone, time.Hour); !errors.Is(err, unknown) {
		t.Fatalf("got %v", err)
	}
	f.wantStored(unused)

	unknown = nil
	must(t, f.Prune(t.Context(), keepNone, time.Hour))
	f.wantStored(protected)
	f.wantNotFound(unused)
}
