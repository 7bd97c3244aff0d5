package reconciler_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

var (
	set        *clusters.Set
	platform   client.Client
	controller *reconciler.Controller
	handler    = &scripted{subjects: map[string]*subject{}}
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true, Audit: true}, &set, startController))
}

func startController(ctx context.Context, set *clusters.Set) (err error) {
	if platform, err = client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
		return err
	}
	if err := crds.Platform.Apply(ctx, platform, nil); err != nil {
		return err
	}
	m, err := mcmanager.New(set.Platform.Config(), nil, manager.Options{Scheme: platform.Scheme(), Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	controller = reconciler.New(m, "test")
	reconciler.For(controller, &fleet.Shoot{}, handler, nil)
	if err := controller.Register(4); err != nil {
		return err
	}
	go func() { _ = m.Start(ctx) }() // Every test fails if this does.
	return nil
}

// scripted hands each object to its test.
type scripted struct {
	mu       sync.Mutex
	subjects map[string]*subject
}

func (h *scripted) with(name string, use func(*subject)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	use(h.subjects[name])
}

func (h *scripted) Reconcile(_ context.Context, shoot *fleet.Shoot) (outcome reconciler.Outcome) {
	h.with(shoot.Name, func(s *subject) { s.calls.reconciles++; outcome = s.answer(shoot) })
	return outcome
}

func (h *scripted) Finalize(_ context.Context, shoot *fleet.Shoot) (outcome reconciler.Outcome) {
	h.with(shoot.Name, func(s *subject) { s.calls.finalizes++; outcome = s.answer(shoot) })
	return outcome
}

func (h *scripted) Forget(key types.NamespacedName) {
	h.with(key.Name, func(s *subject) { s.calls.forgets++ })
}

type calls struct{ reconciles, finalizes, forgets int }

type answer = func(*fleet.Shoot) reconciler.Outcome

func always(outcome reconciler.Outcome) answer {
	return func(*fleet.Shoot) reconciler.Outcome { return outcome }
}

// subject is one test's object.
type subject struct {
	t      *testing.T
	key    types.NamespacedName
	answer answer
	calls  calls
}

func newSubject(t *testing.T, answer answer, annotations map[string]string) *subject {
	t.Helper()
	s := &subject{t: t, answer: answer}
	handler.mu.Lock()
	s.key = types.NamespacedName{Namespace: "default", Name: fmt.Sprint("subject-", len(handler.subjects))}
	handler.subjects[s.key.Name] = s
	handler.mu.Unlock()
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.key.Name, Annotations: annotations}}
	shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: "x"}}}
	must(t, platform.Create(t.Context(), shoot))
	return s
}

func (s *subject) script(answer answer) {
	handler.with(s.key.Name, func(*subject) { s.answer = answer })
	controller.Wake(s.key)
}

func (s *subject) counted() (counts calls) {
	handler.with(s.key.Name, func(*subject) { counts = s.calls })
	return counts
}

func (s *subject) awaitCalls(enough func(calls) bool) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, func() error {
		if counts := s.counted(); !enough(counts) {
			return fmt.Errorf("the calls so far are %+v", counts)
		}
		return nil
	})
}

// await returns the object once Ready has a reason for the current generation.
func (s *subject) await(reason string) *fleet.Shoot {
	s.t.Helper()
	var shoot *fleet.Shoot
	sandboxtest.Eventually(s.t, func() error {
		shoot = &fleet.Shoot{}
		must(s.t, platform.Get(s.t.Context(), s.key, shoot))
		if ready := reconciler.Current(shoot, common.ConditionReady); ready == nil || ready.Reason != reason {
			return fmt.Errorf("want %s, have %+v", reason, shoot.Status)
		}
		return nil
	})
	return shoot
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
