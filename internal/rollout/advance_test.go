package rollout

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// canary puts shoot 1 into a wave of its own.
func (m *model) canary(soak time.Duration, rest install.Approval) {
	m.shoot(1).Labels["ring"] = "canary"
	m.Registration.Spec.Rollout.Waves = []install.Wave{
		{Name: "canary", ShootSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"ring": "canary"}}, Soak: &metav1.Duration{Duration: soak}},
		{Name: "rest", Approval: rest, MaxUnavailable: new(intstr.FromString("100%"))},
	}
}

// widen selects more shoots, which have long been registered.
func (m *model) widen(more int) {
	for range more {
		m.join()
		shoot := m.shoot(len(m.Members))
		shoot.CreationTimestamp, shoot.Labels["input"] = metav1.NewTime(epoch.Add(-time.Hour)), "new"
	}
}

func (m *model) closeWindow(number int) {
	m.shoot(number).Spec.MaintenanceWindows = []fleet.MaintenanceWindow{window("22:00", 1, "")}
}

type storyCase struct {
	why    string
	shoots int
	// story starts from a fleet that runs a, unless fresh is set. The log has > for a move and < for a rollback.
	fresh bool
	story func(m *model)
	log   string
	// end is the phase, and the reason of any wait.
	end string
}

func TestAdvance(t *testing.T) {
	tell(t, []storyCase{
		{why: "a first install takes one shoot and then a quarter", shoots: 8, fresh: true, story: func(m *model) { m.deploy("a") }, log: "1>a 2>a,3>a 4>a,5>a 6>a,7>a 8>a", end: "Complete"},
		{why: "100% is all at once", shoots: 3, story: func(m *model) {
			m.Registration.Spec.Rollout.MaxUnavailable = new(intstr.FromString("100%"))
			m.deploy("b")
		}, log: "1>b,2>b,3>b", end: "Complete"},
		{why: "a broken revision touches one shoot", shoots: 8, story: func(m *model) { m.failsWith(":b:"); m.deploy("b") }, log: "1>b 1<a", end: "RolledBack"},
		{why: "the broken go back at once, and the healthy at the usual pace", shoots: 4, story: func(m *model) { m.failsWith("3:b:"); m.deploy("b") }, log: "1>b 2>b 3>b 3<a 1<a 2<a", end: "RolledBack"},
		{why: "a failed first install just halts", shoots: 3, fresh: true, story: func(m *model) { m.failsWith(":a:"); m.deploy("a") }, log: "1>a", end: "Halted"},
		{why: "Halt leaves the shoot as it is", shoots: 3, story: func(m *model) {
			m.Registration.Spec.Rollout.OnFailure = install.FailureHalt
			m.failsWith(":b:")
			m.deploy("b")
		}, log: "1>b", end: "Halted"},
		{why: "a tolerated failure frees its place", shoots: 3, story: func(m *model) {
			m.Registration.Spec.Rollout.ToleratedFailures = 1
			m.failsWith("1:b:")
			m.deploy("b")
		}, log: "1>b 2>b 3>b", end: "Complete"},
		{why: "a shoot that hangs fails at the deadline", shoots: 3, story: func(m *model) {
			m.hangs = func(assignment string) bool { return strings.Contains(assignment, ":b:") }
			m.deploy("b")
			m.wait(11 * time.Minute)
		}, log: "1>b 1<a", end: "RolledBack"},
		{why: "the deadline does not run while there is no hub", shoots: 3, story: func(m *model) {
			m.hangs = func(assignment string) bool { return strings.Contains(assignment, ":b:") }
			m.deploy("b")
			m.HubStarted = m.Now.Add(time.Hour)
			m.wait(time.Hour)
		}, log: "1>b", end: "Progressing"},
		{why: "a bad revision that comes back starts nothing", shoots: 2, story: func(m *model) { m.failsWith(":b:"); m.deploy("b"); m.deploy("a"); m.deploy("b") }, end: "RolledBack"},
		{why: "a retry starts it again, once", shoots: 2, story: func(m *model) {
			m.failsWith(":b:")
			m.deploy("b")
			m.annotate(install.AnnotationRetry, "2")
			m.deploy("b")
		}, log: "1>b 1<a", end: "RolledBack"},
		{why: "each shoot goes back to its own last healthy revision", shoots: 3, story: func(m *model) {
			m.canary(0, install.ApprovalManual)
			m.deploy("b")
			m.annotate(install.AnnotationApproveWaves, "b/canary, c/rest")
			m.failsWith("3:c:")
			m.deploy("c")
		}, log: "1>c 2>c,3>c 1<b,2<a,3<a", end: "RolledBack"},
		{why: "an approval is for one revision", shoots: 2, story: func(m *model) {
			m.canary(0, install.ApprovalManual)
			m.annotate(install.AnnotationApproveWaves, "a/rest")
			m.deploy("b")
		}, log: "1>b", end: "Progressing AwaitingApproval"},
		{why: "a shoot that joins gets the revision of its wave", shoots: 2, story: func(m *model) { m.canary(time.Hour, ""); m.deploy("b"); m.join(); m.settle() }, log: "1>b 3>a", end: "Progressing Soaking"},
		{why: "and follows when the soak is over", shoots: 2, story: func(m *model) { m.canary(time.Hour, ""); m.deploy("b"); m.join(); m.settle(); m.wait(time.Hour) }, log: "1>b 3>a 2>b,3>b", end: "Complete"},
		{why: "a shoot that joins after a rollback gets the good revision", shoots: 2, story: func(m *model) { m.failsWith(":b:"); m.deploy("b"); m.join(); m.settle() }, log: "1>b 1<a 3>a", end: "RolledBack"},
		{why: "a new shoot that fails takes nobody back and keeps nobody out", shoots: 1, story: func(m *model) { m.failsWith("2:a:"); m.join(); m.deploy("a"); m.join(); m.settle() }, log: "2>a 3>a", end: "Complete"},
		{why: "a pause moves nobody but who joins", shoots: 2, story: func(m *model) { m.annotate(install.AnnotationRolloutPaused, "true"); m.join(); m.deploy("b") }, log: "3>a", end: "Progressing RolloutPaused"},
		{why: "an unreachable shoot halts nothing, and catches up", shoots: 3, story: func(m *model) { m.setReachable(1, false); m.deploy("b"); m.setReachable(1, true); m.wait(time.Hour) }, log: "2>b 3>b 1>b", end: "Complete"},
		{why: "a wave with nobody in reach waits", shoots: 2, story: func(m *model) { m.canary(0, ""); m.setReachable(1, false); m.deploy("b") }, end: "Progressing NoHealthySuccess"},
		{why: "a shoot that was unhealthy gets the update, and is not its failure", shoots: 3, story: func(m *model) { m.failsWith("2:"); m.settle(); m.deploy("b") }, log: "2>b 1>b 3>b", end: "Complete"},
		{why: "a missing input fails that shoot alone", shoots: 3, story: func(m *model) { m.missing = []string{"1"}; m.deploy("b") }, log: "1>b,2>b 3>b", end: "Complete"},
		{why: "a shoot in mid-move is still blamed under the next revision", shoots: 3, story: func(m *model) {
			m.hangs = func(assignment string) bool { return strings.Contains(assignment, ":b:") }
			m.deploy("b")
			m.failsWith(":c:")
			m.deploy("c")
		}, log: "1>c 1<a", end: "RolledBack"},
		{why: "a closed window holds its wave", shoots: 2, story: func(m *model) { m.closeWindow(1); m.deploy("b") }, log: "2>b", end: "Progressing Held"},
		{why: "but no undo", shoots: 2, story: func(m *model) {
			m.deploy("b")
			m.closeWindow(1)
			m.annotate(install.AnnotationUndo, "2")
			m.deploy("b")
		}, log: "1<a 2<a", end: "Undone"},
		{why: "new content follows the waves", shoots: 3, story: func(m *model) { m.canary(0, ""); m.Goal.ResourcesDigest = "-2"; m.deploy("a") }, log: "1>a 2>a,3>a", end: "Complete"},
		{why: "bad content halts, twice on the same shoot, and is never taken back", shoots: 3, story: func(m *model) {
			m.failsWith("bad")
			m.Goal.ResourcesDigest = "bad"
			m.deploy("a")
			m.Goal.ResourcesDigest = "bad too"
			m.settle()
		}, log: "1>a 1>a", end: "Halted"},
		{why: "content still reaches a fleet that was rolled back", shoots: 2, story: func(m *model) { m.failsWith(":b:"); m.deploy("b"); m.Goal.ResourcesDigest = "-2"; m.deploy("b") }, log: "1<a 2>a", end: "RolledBack"},
		{why: "and follows the waves there too", shoots: 3, story: func(m *model) {
			m.canary(0, install.ApprovalManual)
			m.failsWith(":b:")
			m.deploy("b")
			m.Goal.ResourcesDigest = "-2"
			m.deploy("b")
		}, log: "1<a", end: "RolledBack AwaitingApproval"},
		{why: "bad content does not reach shoots that drop out of reach after the halt", shoots: 3, story: func(m *model) {
			m.failsWith("bad")
			m.Goal.ResourcesDigest = "bad"
			m.deploy("a")
			m.setReachable(2, false)
			m.settle()
			m.setReachable(2, true)
			m.settle()
		}, log: "1>a", end: "Halted"},
		{why: "bad content in mid-rollout condemns no revision", shoots: 3, story: func(m *model) {
			m.canary(0, install.ApprovalManual)
			m.deploy("b")
			m.failsWith("bad")
			m.Goal.ResourcesDigest = "bad"
			m.deploy("b")
		}, log: "1>b", end: "Halted"},
		{why: "an undo stops if the old revision no longer works", shoots: 4, story: func(m *model) {
			m.deploy("b")
			m.failsWith(":a:")
			m.annotate(install.AnnotationUndo, "2")
			m.deploy("b")
		}, log: "1<a", end: "Undone Held"},
		{why: "a selector typo does not get a wave past its approval", shoots: 3, story: func(m *model) {
			m.canary(0, install.ApprovalManual)
			m.deploy("b")
			all := m.Members
			m.Members, m.Held = all[:1], []*fleet.Shoot{all[1].Shoot, all[2].Shoot}
			m.settle()
			m.Members, m.Held = all, nil
			m.settle()
		}, log: "1>b", end: "Progressing AwaitingApproval"},
		{why: "a wider selector is paced, and stops at a failure", shoots: 1, story: func(m *model) { m.widen(7); m.failsWith(":a:contentnew"); m.deploy("a") }, log: "2>a,3>a", end: "Complete Held"},
		{why: "also while the rollout is paused", shoots: 1, story: func(m *model) {
			m.annotate(install.AnnotationRolloutPaused, "true")
			m.widen(7)
			m.failsWith(":a:contentnew")
			m.deploy("b")
		}, log: "2>a,3>a", end: "Progressing RolloutPaused"},
		{why: "a soak starts again when the canary has been down", shoots: 2, story: func(m *model) {
			m.canary(5*time.Minute, "")
			m.deploy("b")
			m.hangs = func(string) bool { return true }
			m.wait(time.Minute)
			m.hangs = func(string) bool { return false }
			m.wait(5 * time.Minute)
		}, log: "1>b", end: "Progressing Soaking"},
		{why: "a bad label on every shoot breaks one", shoots: 3, story: func(m *model) {
			m.failsWith("bad")
			for number := 1; number <= 3; number++ {
				m.shoot(number).Labels["input"] = "bad"
			}
			m.deploy("a")
		}, log: "1>a", end: "Complete Held"},
		{why: "a restore without status moves nothing, and remembers the bad revision", shoots: 3, story: func(m *model) {
			m.failsWith(":b:")
			m.deploy("b")
			m.log = nil
			for _, member := range m.Members {
				member.Installation.Status = install.ControllerInstallationStatus{}
			}
			m.pass()
			m.settle()
		}, end: "RolledBack"},
	})
}

func tell(t *testing.T, stories []storyCase) {
	for _, tc := range stories {
		t.Run(tc.why, func(t *testing.T) {
			m := newModel(t, tc.shoots)
			if !tc.fresh {
				m.deploy("a")
			}
			tc.story(m)
			end := string(m.last.Run.Phase)
			if m.last.Wait != nil {
				end += " " + m.last.Wait.Reason
			}
			if diff := cmp.Diff([]string{tc.log, tc.end}, []string{strings.Join(m.log, " "), end}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHistoryIsBoundedAndKeepsWhatJoinersGet(t *testing.T) {
	m := newModel(t, 1)
	m.deploy("a")
	m.failsWith(":bad")
	for i := range 2 * keptBadRevisions {
		m.deploy("bad" + strings.Repeat("+", i))
	}
	if runs, bad := len(m.Record.Runs), len(m.Record.BadRevisions); runs != keptRuns || bad != keptBadRevisions {
		t.Errorf("there are %d runs and %d bad revisions", runs, bad)
	}
	if diff := cmp.Diff([]string{"a"}, Revisions(&m.Record)); diff != "" {
		t.Error(diff)
	}
}
