package installer

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func ready(generation int64) common.Status {
	return common.Status{Conditions: []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionTrue, ObservedGeneration: generation}}}
}

func stalled(generation int64, message string) common.Status {
	return common.Status{Conditions: []metav1.Condition{
		{Type: common.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: generation, Message: message},
		{Type: common.ConditionStalled, Status: metav1.ConditionTrue, ObservedGeneration: generation, Message: message},
	}}
}

// world is a finished install at generation 2, for a test to set back.
type world struct {
	d *install.ControllerDeployment
	r *install.ControllerRegistration
	i *install.ControllerInstallation
}

func finished() world {
	meta, revision := metav1.ObjectMeta{Namespace: "default", Name: "a", Generation: 2}, &common.Reference{Name: "new"}
	return world{
		&install.ControllerDeployment{ObjectMeta: meta, Status: install.ControllerDeploymentStatus{Status: ready(2), RevisionRef: revision}},
		&install.ControllerRegistration{ObjectMeta: meta, Status: install.ControllerRegistrationStatus{Status: ready(2), RevisionRef: revision, Shoots: install.ShootCounts{Wanted: 1, Ready: 1}}},
		&install.ControllerInstallation{
			ObjectMeta: meta,
			Spec:       install.ControllerInstallationSpec{ShootRef: common.Reference{Name: "eu"}, RevisionRef: revision},
			Status:     install.ControllerInstallationStatus{Status: ready(2)},
		},
	}
}

func (w *world) rolledBack() {
	w.r.Status.Status, w.r.Status.Rollout = stalled(2, "run rollout retry"), &install.RolloutProgress{Run: 2, Phase: install.PhaseRolledBack}
	w.r.Status.Failures = []install.ShootFailure{{Shoot: "default/us", Message: "no image"}, {Shoot: "default/ap", Message: "taken"}}
	w.i.Spec.RevisionRef = &common.Reference{Name: "old"}
}

func TestJudge(t *testing.T) {
	old := &common.Reference{Name: "old"}
	for _, tc := range []struct {
		why    string
		change func(*world)
		want   state.State
		says   string
	}{
		{"all is current", func(*world) {}, state.Ready, "1 of 1 shoot ready"},
		{"the deployment's Ready is for the old spec", func(w *world) { w.d.Status.Status = ready(1) }, state.Pending, "waiting"},
		{"an old failure is not ours", func(w *world) { w.d.Status.Status = stalled(1, "old") }, state.Pending, "waiting"},
		{"a bad chart fails at once", func(w *world) { w.d.Status.Status = stalled(2, "no such chart") }, state.Failed, "no such chart"},
		{"the counts are for the old selector", func(w *world) { w.r.Status.Status = ready(1) }, state.Progressing, "waiting"},
		{"the counts are for the old revision", func(w *world) {
			w.r.Status.RevisionRef, w.i.Spec.RevisionRef = old, old
		}, state.Progressing, "default/eu: Pending"},
		{"the old revision's failure is being mended", func(w *world) {
			w.r.Status.Status, w.r.Status.RevisionRef, w.r.Status.Shoots.Failed = stalled(2, "old"), old, 1
		}, state.Progressing, "waiting"},
		{"an invalid deployment was taken back", func(w *world) {
			w.r.Status.Status = stalled(2, "old")
			w.r.Status.Conditions[1].Reason = install.ReasonDeploymentInvalid
		}, state.Progressing, "waiting"},
		{"a conflict has no installation", func(w *world) {
			w.r.Status.Status, w.r.Status.Shoots.Failed = stalled(2, "1 failed"), 1
			w.r.Status.Failures = []install.ShootFailure{{Shoot: "default/us", Message: "taken by b"}}
		}, state.Failed, "default/us: taken by b"},
		{"an invalid registration has no failed shoot", func(w *world) { w.r.Status.Status = stalled(2, "bad selector") }, state.Failed, "bad selector"},
		{"a pause would last until the timeout", func(w *world) {
			w.r.Annotations = map[string]string{common.AnnotationPaused: "true"}
		}, state.Failed, "paused"},
		{"another change's success is not ours", func(w *world) { w.d.Generation, w.d.Status.Status = 3, ready(3) }, state.Failed, "someone else"},
		{"a shoot that waits for a dependency has no installation", func(w *world) {
			w.r.Status.Conditions[0].Status, w.r.Status.Conditions[0].Message = metav1.ConditionFalse, "a waits for b"
			w.r.Status.Shoots.Wanted++
		}, state.Progressing, "a waits for b"},
		{"an unwanted release is Ready while it is held", func(w *world) {
			w.r.Status.Conditions[0].Status, w.i.Spec.Source.Kind = metav1.ConditionFalse, install.KindControllerRegistration
			w.i.Status.Conditions = append(w.i.Status.Conditions, metav1.Condition{Type: install.ConditionRequired, Status: metav1.ConditionTrue, ObservedGeneration: 2, Message: "holds x"})
		}, state.Progressing, "holds x"},
		{"a rollback is still progress", func(w *world) {
			w.rolledBack()
			w.r.Status.Conditions = []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: 2, Reason: install.ReasonRollingBack, Message: "going back"}}
		}, state.Progressing, "going back"},
		{"the failure that ended a run comes first", (*world).rolledBack, state.Failed, "rollout retry\n  default/us: no image\n  default/ap: taken"},
		{"the hub has yet to see a retry", func(w *world) {
			w.rolledBack()
			w.r.Annotations = map[string]string{install.AnnotationRetry: "2"}
		}, state.Progressing, "waiting"},
		{"an earlier run's retry is spent", func(w *world) {
			w.rolledBack()
			w.r.Annotations = map[string]string{install.AnnotationRetry: "1"}
		}, state.Failed, "no image"},
		{"held removals are no failure", func(w *world) {
			w.r.Status.Status, w.i.Spec.Removal, w.i.Spec.Reasons = stalled(2, "held"), &install.Removal{Because: "a typo", Token: "t"}, []install.Reason{{}}
			w.r.Status.Conditions[1].Reason = install.ReasonRemovalHeld
		}, state.Ready, "a typo"},
		{"no shoot's row tells of a soak", func(w *world) {
			w.r.Status.Conditions[0] = metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: 2, Reason: rollout.WaitSoak, Message: "soaks until noon"}
			w.i.Spec.RevisionRef = old
		}, state.Progressing, "soaks until noon"},
		{"it was uninstalled", func(w *world) { w.r = nil }, state.Failed, "deleted"},
	} {
		written, live := finished(), finished()
		tc.change(&live)
		got := judge(pair{written.d, written.r}, pair{live.d, live.r}, []*install.ControllerInstallation{live.i})
		if text := got.summary + unfinished(got.rows); got.state != tc.want || !strings.Contains(text, tc.says) {
			t.Errorf("%s: got %s, %q; want %s, %q", tc.why, got.state, text, tc.want, tc.says)
		}
	}
}
