package reconciler_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var done = always(reconciler.Done("Fine", "all is well"))

func (s *subject) kstatus() status.Status {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(fleet.GroupVersion.WithKind("Shoot"))
	must(s.t, platform.Get(s.t.Context(), s.key, object))
	result, err := status.Compute(object)
	must(s.t, err)
	return result.Status
}

func TestOutcomesAsKstatusReadsThem(t *testing.T) {
	s := newSubject(t, always(reconciler.Silent()), nil)
	s.awaitCalls(func(c calls) bool { return c.reconciles > 0 })
	if have := s.kstatus(); have != status.InProgressStatus {
		t.Errorf("before any report, kstatus reads %s", have)
	}
	var shoot *fleet.Shoot
	for _, row := range []struct {
		why     string
		outcome reconciler.Outcome
		want    status.Status
	}{
		{"waiting is progress", reconciler.Waiting("Waits", "for another"), status.InProgressStatus},
		{"an error that may pass must not fail a Flux run", reconciler.Failed("Fails", errors.New("for now")), status.InProgressStatus},
		{"one that needs help must", reconciler.Stalled("Stalls", "mend it"), status.FailedStatus},
		{"success clears it", reconciler.Done("Fine", "all is well"), status.CurrentStatus},
	} {
		s.script(always(row.outcome))
		shoot = s.await(row.outcome.Reason)
		if have := s.kstatus(); have != row.want || reconciler.IsTrue(shoot, common.ConditionReady) != row.outcome.IsDone() {
			t.Errorf("%s: kstatus reads %s in %+v", row.why, have, shoot.Status)
		}
	}
	sandboxtest.Eventually(t, func() error {
		events := &corev1.EventList{}
		must(t, platform.List(t.Context(), events, client.MatchingFields{"involvedObject.name": s.key.Name}))
		var have []string
		for _, event := range events.Items {
			have = append(have, event.Type+" "+event.Reason)
		}
		if slices.Sort(have); !slices.Equal(have, []string{"Normal Fine", "Warning Fails", "Warning Stalls"}) {
			return fmt.Errorf("the events are %v, want one for each change but waiting", have)
		}
		return nil
	})

	s.script(always(reconciler.Silent()))
	must(t, platform.Patch(t.Context(), shoot, mergePatch(`{"spec": {"trust": "Tenant"}}`)))
	if have := s.kstatus(); have == status.CurrentStatus {
		t.Error("a new spec reads as current before it runs")
	}
}

func TestNoWriteWithoutAChange(t *testing.T) {
	s := newSubject(t, done, nil)
	s.await("Fine")
	// A pass is over once the next has begun.
	for range 3 {
		before := s.counted().reconciles
		controller.Wake(s.key)
		s.awaitCalls(func(c calls) bool { return c.reconciles > before })
	}
	writes, err := set.Platform.Writes(t.Context())
	must(t, err)
	var have []string
	for _, write := range writes {
		if write.Name == s.key.Name {
			have = append(have, strings.TrimSpace(write.Verb+" "+write.Subresource))
		}
	}
	if want := []string{"create", "patch", "patch status"}; !slices.Equal(have, want) {
		t.Errorf("the writes are %q, want %q", have, want)
	}
}

func TestFailuresAreRetriedUnasked(t *testing.T) {
	attempts := 0
	s := newSubject(t, func(shoot *fleet.Shoot) reconciler.Outcome {
		if attempts++; attempts < 3 {
			return reconciler.Failed("Fails", errors.New("for now"))
		}
		return done(shoot)
	}, nil)
	s.await("Fine")
}

func TestAConditionThatAnotherWritesMeanwhileStays(t *testing.T) {
	s := newSubject(t, func(shoot *fleet.Shoot) reconciler.Outcome {
		if reconciler.Current(shoot, "Other") == nil {
			other := shoot.DeepCopy()
			reconciler.Report(other, "Other", done(other))
			if err := platform.Status().Update(t.Context(), other); err != nil {
				return reconciler.Failed("TestFailed", err)
			}
		}
		return done(shoot)
	}, nil)
	if shoot := s.await("Fine"); !reconciler.IsTrue(shoot, "Other") {
		t.Errorf("the conditions are %+v", shoot.Status.Conditions)
	}
}

func TestFinalizer(t *testing.T) {
	s := newSubject(t, func(shoot *fleet.Shoot) reconciler.Outcome {
		if !slices.Contains(shoot.Finalizers, common.Finalizer) {
			t.Error("work began before the finalizer was stored")
		}
		return done(shoot)
	}, nil)
	shoot := s.await("Fine")
	s.script(always(reconciler.Waiting("Blocked", "by another")))
	must(t, platform.Delete(t.Context(), shoot))
	s.await("Blocked")
	s.script(always(reconciler.Done("Needed", "a while longer").Holding()))
	s.await("Needed")

	// Neither a write that meets the last pass nor a wake before the cache has caught up may repeat that pass.
	lastPasses := 0
	s.script(func(shoot *fleet.Shoot) reconciler.Outcome {
		lastPasses++
		controller.Wake(s.key)
		if err := platform.Status().Patch(t.Context(), shoot.DeepCopy(), mergePatch(`{"status": {"kubernetesVersion": "v2"}}`)); err != nil {
			t.Error(err)
		}
		return reconciler.Proceed()
	})
	s.awaitCalls(func(c calls) bool { return c.forgets > 0 })
	if lastPasses != 1 {
		t.Errorf("the object was undone %d times", lastPasses)
	}
}

func TestPause(t *testing.T) {
	s := newSubject(t, done, map[string]string{common.AnnotationPaused: "true"})
	pause := func(shoot *fleet.Shoot, value string) {
		must(t, platform.Patch(t.Context(), shoot, mergePatch(fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, common.AnnotationPaused, value))))
	}
	shoot := s.await("Paused")
	if counts := s.counted(); counts.reconciles > 0 || !reconciler.IsTrue(shoot, common.ConditionPaused) {
		t.Errorf("a paused object had %+v, and reports %+v", counts, shoot.Status)
	}
	pause(shoot, "false")
	if shoot = s.await("Fine"); meta.FindStatusCondition(shoot.Status.Conditions, common.ConditionPaused) != nil {
		t.Error("the Paused condition outlasts the pause")
	}

	pause(shoot, "true")
	must(t, platform.Delete(t.Context(), shoot))
	if s.await("Paused"); s.counted().finalizes > 0 {
		t.Error("a paused object was undone")
	}
	pause(shoot, "false")
	s.awaitCalls(func(c calls) bool { return c.finalizes > 0 && c.forgets > 0 })
}

func TestShortenKeepsTheCause(t *testing.T) {
	short := reconciler.Shorten("start: " + strings.Repeat("é", 5000) + ": cause")
	if len(short) > 1000 || !utf8.ValidString(short) || !strings.HasPrefix(short, "start: ") || !strings.HasSuffix(short, ": cause") {
		t.Errorf("have %d bytes: %s", len(short), short)
	}
}
