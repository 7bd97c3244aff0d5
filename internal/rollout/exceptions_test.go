package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

func (m *model) mark(number int, key, value string) {
	metav1.SetMetaDataAnnotation(&m.shoot(number).ObjectMeta, key, value)
}

func (m *model) pin(number int, revision string) {
	m.mark(number, install.AnnotationPinPrefix+"app", incident.FormatPin(install.Pin{Revision: revision, Until: new(metav1.NewTime(m.Now.Add(time.Hour)))}))
}

// leaveBehind takes the fleet through versions while shoot 1 is away after the first.
func (m *model) leaveBehind(versions ...string) {
	for i, version := range versions {
		m.deploy(version)
		if m.Registration.Spec.Rollout.MinorVersions = install.MinorVersionsSequential; i == 0 {
			m.setReachable(1, false)
		}
	}
	m.log = nil
	m.setReachable(1, true)
}

func TestExceptions(t *testing.T) {
	tell(t, []storyCase{
		{why: "a held shoot is passed by", shoots: 2, story: func(m *model) {
			m.mark(1, incident.HoldKey("app"), incident.FormatHold(m.Now.Add(time.Hour), ""))
			m.mark(2, incident.HoldKey("other"), incident.FormatHold(m.Now.Add(time.Hour), ""))
			m.deploy("b")
			m.wait(time.Hour)
		}, log: "2>b 1>b", end: "Complete"},
		{why: "a hold in mid-move does not use up the deadline", shoots: 2, story: func(m *model) {
			m.hangs = func(assignment string) bool { return strings.HasPrefix(assignment, "1:b") }
			m.deploy("b")
			m.Members[0].Installation.Status.Hold = &install.Hold{}
			m.wait(time.Hour)
			status := &m.Members[0].Installation.Status
			status.Hold = nil
			m.set(&status.Conditions, install.ConditionHeld, false, "Ended", 0)
			m.wait(time.Minute)
		}, log: "1>b 2>b", end: "Complete"},
		{why: "a read-only shoot gets nothing", shoots: 2, fresh: true, story: func(m *model) { m.shoot(1).Spec.Mode = fleet.ModeReadOnly; m.deploy("a") }, log: "2>a", end: "Complete"},

		{why: "a pinned shoot stays", shoots: 2, story: func(m *model) { m.pin(1, "a"); m.deploy("b") }, log: "2>b", end: "Complete"},
		{why: "until the pin ends", shoots: 2, story: func(m *model) { m.pin(1, "a"); m.deploy("b"); m.wait(time.Hour) }, log: "2>b 1>b", end: "Complete"},
		{why: "a pin that cannot be read still holds", shoots: 2, story: func(m *model) { m.mark(1, install.AnnotationPinPrefix+"app", "true"); m.deploy("b") }, log: "2>b", end: "Complete"},
		{why: "a pinned canary proves nothing", shoots: 2, story: func(m *model) { m.canary(0, ""); m.pin(1, "a"); m.deploy("b") }, end: "Progressing NoHealthySuccess"},
		{why: "a last wave that is all pinned is not waited for", shoots: 2, story: func(m *model) { m.canary(0, ""); m.pin(2, "a"); m.deploy("b") }, log: "1>b", end: "Complete"},
		{why: "but a change that no shoot has taken is not complete", shoots: 1, story: func(m *model) { m.pin(1, "a"); m.deploy("b") }, end: "Progressing NoHealthySuccess"},
		{why: "an undo passes a pin by too", shoots: 2, story: func(m *model) {
			m.deploy("b")
			m.pin(1, "b")
			m.annotate(install.AnnotationUndo, "2")
			m.deploy("b")
		}, log: "2<a", end: "Undone"},
		{why: "a pin to an earlier revision takes one shoot back, whatever its window", shoots: 2, story: func(m *model) {
			m.deploy("b")
			m.closeWindow(1)
			m.pin(1, "a")
			m.deploy("b")
		}, log: "1<a", end: "Complete"},
		{why: "an installation that is made anew gets the pinned revision", shoots: 2, story: func(m *model) {
			m.pin(1, "a")
			m.deploy("b")
			m.Members[0].Installation = &install.ControllerInstallation{ObjectMeta: metav1.ObjectMeta{Name: "1"}}
			m.deploy("b")
		}, log: "1>a", end: "Complete"},
		{why: "new content reaches a pinned shoot last", shoots: 2, story: func(m *model) { m.pin(1, "a"); m.Goal.ResourcesDigest = "-2"; m.deploy("a") }, log: "2>a 1>a", end: "Complete"},
		{why: "and bad content never", shoots: 2, story: func(m *model) {
			m.pin(1, "a")
			m.failsWith("bad")
			m.Goal.ResourcesDigest = "bad"
			m.deploy("a")
		}, log: "2>a", end: "Halted"},

		{why: "an expedited run skips soak, window and approval, and keeps the order", shoots: 3, story: func(m *model) {
			m.canary(time.Hour, install.ApprovalManual)
			m.closeWindow(2)
			m.annotate(install.AnnotationExpedite, "2 CVE")
			m.deploy("b")
		}, log: "1>b 2>b,3>b", end: "Complete"},
		{why: "it still stops at a failure", shoots: 3, story: func(m *model) { m.failsWith(":b:"); m.annotate(install.AnnotationExpedite, "2 CVE"); m.deploy("b") }, log: "1>b 1<a", end: "RolledBack"},
		{why: "the next run is an ordinary one", shoots: 2, story: func(m *model) {
			m.canary(time.Hour, "")
			m.annotate(install.AnnotationExpedite, "2 CVE")
			m.deploy("b")
			m.deploy("c")
		}, log: "1>c", end: "Progressing Soaking"},
		{why: "it needs a reason", shoots: 2, story: func(m *model) { m.canary(time.Hour, ""); m.annotate(install.AnnotationExpedite, "2"); m.deploy("b") }, log: "1>b", end: "Progressing Soaking"},

		{why: "a returning shoot goes through the newest of each minor version", shoots: 2, fresh: true, story: func(m *model) {
			m.leaveBehind("1.1.0", "1.2.0", "1.2.1", "1.3.0", "2.0.0", "2.1.0")
			m.settle()
		}, log: "1>1.2.1 1>1.3.0 1>2.0.0 1>2.1.0", end: "Complete"},
		{why: "and stays on one that fails", shoots: 2, fresh: true, story: func(m *model) {
			m.leaveBehind("1.1.0", "1.2.0", "1.3.0")
			m.failsWith("1:1.2.0")
			m.settle()
		}, log: "1>1.2.0", end: "Complete"},
		{why: "without that policy it jumps", shoots: 2, fresh: true, story: func(m *model) {
			m.leaveBehind("1.1.0", "1.2.0", "1.3.0")
			m.Registration.Spec.Rollout.MinorVersions = install.MinorVersionsAny
			m.settle()
		}, log: "1>1.3.0", end: "Complete"},
		{why: "a label that selects another chart moves the shoot", shoots: 2, story: func(m *model) { m.shoot(2).Labels["chart"] = "sha256:2"; m.deploy("a") }, log: "2>a", end: "Complete"},
	})
}

func TestOnlyAGatedWaveIsTestedAndNoRollback(t *testing.T) {
	m := newModel(t, 2)
	m.deploy("a")
	m.canary(0, "")
	m.Registration.Spec.Rollout.Waves[0].HelmTest = true
	tested := func() string {
		return fmt.Sprint(m.Members[0].move().HelmTest, m.Members[1].move().HelmTest)
	}
	if m.deploy("b"); tested() != "true false" {
		t.Errorf("the moves ask for tests: %s", tested())
	}
	m.failsWith(":c:")
	if m.deploy("c"); tested() != "false false" {
		t.Errorf("after a rollback they do: %s", tested())
	}
}

func TestTheNewestGoodRevisionOfEachMinorVersionIsKept(t *testing.T) {
	record := &install.RolloutSpec{BadRevisions: []string{"1.2.1"}}
	for _, version := range []string{"1.1.0", "1.1.1", "1.2.0", "1.2.1", "1.3.0"} {
		record.Runs = append(record.Runs, install.Run{Revision: version, Chart: install.Chart{Version: version}, Phase: install.PhaseComplete})
	}
	if kept := fmt.Sprint(Revisions(record)); kept != "[1.3.0 1.2.0 1.1.1]" {
		t.Errorf("it keeps %s", kept)
	}
}
