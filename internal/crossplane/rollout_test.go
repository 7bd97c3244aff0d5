package crossplane

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// world has three instances of 2.0.8, whose revision the catalogue has just changed.
type world struct {
	Rollout
	members []Member
}

func newWorld(t *testing.T, spec install.RolloutPolicy) *world {
	t.Helper()
	policy, err := rollout.NewPolicy(&spec)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{Rollout: Rollout{Catalogue: testCatalogue(), Policy: policy, Now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}}
	for _, name := range []string{"a", "b", "c"} {
		m := Member{Instance: running("2.0.8 helm:v1"), Shoot: &fleet.Shoot{}}
		m.Instance.Name, m.Shoot.Labels = name, map[string]string{"name": name}
		m.Shoot.Status.Conditions = []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionTrue}}
		w.members = append(w.members, m)
	}
	w.edit("new")
	return w
}

func (w *world) edit(source string) { w.Catalogue.Entry(items("2.0.8")[0]).Source = source }

// step makes a pass, after which whatever it has changed is in progress.
func (w *world) step() Progress {
	before := w.sources()
	for _, m := range w.members {
		w.Catalogue.Assign(m.Instance)
	}
	progress := w.Advance(w.members)
	for i, source := range w.sources() {
		if source != before[i] {
			w.report(i, services.Progressing)
		}
	}
	return progress
}

func (w *world) report(member int, health services.Health) {
	core := &w.members[member].Instance.Status.Components[0]
	core.Health, core.Since = health, metav1.NewTime(w.Now)
}

// then reports on the first member, and makes a pass.
func (w *world) then(health services.Health) {
	w.report(0, health)
	w.step()
}

func (w *world) sources() []string {
	var sources []string
	for _, m := range w.members {
		sources = append(sources, strings.Replace(m.Instance.Spec.Assigned[0].Source, "revision-2.0.8", "old", 1))
	}
	return sources
}

func TestRollout(t *testing.T) {
	wave := func(name string) install.Wave {
		return install.Wave{Name: name, ShootSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"name": name}}}
	}
	manual := install.RolloutPolicy{Waves: []install.Wave{wave("a"), {Name: "rest", Approval: install.ApprovalManual}}}
	for _, row := range []struct {
		why    string
		policy install.RolloutPolicy
		// before is played ahead of a first pass, and after between that and a last one.
		before, after func(*world)
		want          string
		halted        bool
	}{
		{why: "one goes first", want: "new old old"},
		{why: "the next follows its health", after: func(w *world) { w.then(services.Healthy) }, want: "new new old"},
		{why: "a tenant's broken package is not the edit's fault", after: func(w *world) {
			w.members[0].Instance.Status.Components[1].Health = services.Failed
			w.then(services.Healthy)
		}, want: "new new old"},
		{why: "a report on an earlier spec proves nothing", after: func(w *world) {
			w.members[0].Instance.Generation++
			w.then(services.Healthy)
		}, want: "new old old"},
		{why: "a failure is taken back, and remembered", after: func(w *world) { w.then(services.Failed) }, want: "old old old", halted: true},
		{why: "so is a missed deadline", after: func(w *world) { w.Now = w.Now.Add(time.Hour) }, want: "old old old", halted: true},
		{why: "which starts again with the hub", after: func(w *world) { w.Now = w.Now.Add(time.Hour); w.HubStarted = w.Now }, want: "new old old"},
		{why: "those that were healthy go back too", after: func(w *world) {
			w.then(services.Healthy)
			w.report(1, services.Failed)
		}, want: "old old old", halted: true},
		{why: "Halt leaves it", policy: install.RolloutPolicy{OnFailure: install.FailureHalt}, after: func(w *world) { w.then(services.Failed) }, want: "new old old", halted: true},
		{why: "a correction goes on", after: func(w *world) { w.then(services.Failed); w.edit("fixed") }, want: "fixed old old"},
		{why: "so does a retry", after: func(w *world) { w.then(services.Failed); w.Attempt = "2" }, want: "new old old"},
		{why: "a rollback never undoes a tenant's upgrade", after: func(w *world) {
			w.members[0].Instance.Spec.Order = items("2.1.4 helm:v1")
			w.step()
			w.then(services.Failed)
			w.report(1, services.Failed)
		}, want: "revision-2.1.4 old old", halted: true},
		{why: "what was failing goes first, and halts nothing", before: func(w *world) { w.report(2, services.Failed) },
			after: func(w *world) { w.report(2, services.Failed) }, want: "new old new"},
		{why: "a wave without instances is passed over", policy: install.RolloutPolicy{Waves: []install.Wave{wave("nobody"), wave("b")}}, want: "old new old"},
		{why: "a manual wave waits", policy: manual, after: func(w *world) { w.then(services.Healthy) }, want: "new old old"},
		{why: "until it is approved", policy: manual, after: func(w *world) { w.Approved = []string{"rest"}; w.then(services.Healthy) }, want: "new new old"},
		{why: "a pause moves nothing", before: func(w *world) { w.Paused = true }, want: "old old old"},
		{why: "an unreachable shoot and a closed window are passed over", before: func(w *world) {
			w.members[0].Shoot.Status.Conditions = nil
			w.members[1].Shoot.Spec.MaintenanceWindows = []fleet.MaintenanceWindow{{Start: "22:00", Duration: metav1.Duration{Duration: time.Hour}}}
		}, want: "old old new"},
		{why: "so is a read-only shoot, which could never take the edit", before: func(w *world) { w.members[0].Shoot.Spec.Mode = fleet.ModeReadOnly }, want: "old new old"},
		{why: "one that turns read-only in mid-move takes no edit back", after: func(w *world) {
			w.members[0].Shoot.Spec.Mode, w.Now = fleet.ModeReadOnly, w.Now.Add(time.Hour)
		}, want: "new new old"},
		{why: "a faulty entry goes nowhere", before: func(w *world) { w.Catalogue.Entry(items("2.0.8")[0]).Faulty = true }, want: "old old old"},
	} {
		w := newWorld(t, row.policy)
		var progress Progress
		for _, play := range []func(*world){row.before, row.after} {
			if play != nil {
				play(w)
			}
			progress = w.step()
		}
		if got := strings.Join(w.sources(), " "); got != row.want || progress.Halt != row.halted {
			t.Errorf("%s: got %s, halted %t; want %s, halted %t", row.why, got, progress.Halt, row.want, row.halted)
		}
	}
}

func TestAFinishedRolloutLeavesNothingToGoBackTo(t *testing.T) {
	w := newWorld(t, install.RolloutPolicy{})
	for i := range w.members {
		w.step()
		w.report(i, services.Healthy)
	}
	w.step()
	w.then(services.Failed)
	if progress := w.step(); progress.Halt || progress.Outdated+progress.Moving > 0 || strings.Join(w.sources(), " ") != "new new new" {
		t.Errorf("got %+v with %v", progress, w.sources())
	}
}
