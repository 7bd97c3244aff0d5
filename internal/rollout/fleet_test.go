package rollout

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// model is a registration's shoots, with a stand-in for the installer. Only the record and the installations carry over between passes.
type model struct {
	t *testing.T
	Situation
	// fails and hangs say whether an assignment, written shoot:revision:content, does so.
	fails, hangs func(assignment string) bool
	// missing names the shoots that lack an input.
	missing []string
	// log has each pass's moves.
	log  []string
	last Decision
}

func newModel(t *testing.T, shoots int) *model {
	never := func(string) bool { return false }
	m := &model{t: t, fails: never, hangs: never}
	m.Registration, m.Now, m.HubStarted = &install.ControllerRegistration{}, epoch, epoch
	m.Registration.Spec.Rollout = &install.RolloutPolicy{}
	m.Inputs = func(member Member, revision string) (string, bool) {
		if slices.Contains(m.missing, member.Shoot.Name) {
			return "", revision != ""
		}
		return "content" + m.Goal.ResourcesDigest + member.Shoot.Labels["input"], revision != ""
	}
	// A revision's name is also its chart's version.
	m.Chart = func(member Member, revision string) (install.Chart, string) {
		return install.Chart{Version: revision}, member.Shoot.Labels["chart"]
	}
	m.Registration.Name = "app"
	for range shoots {
		m.join()
	}
	return m
}

func (m *model) join() {
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(len(m.Members) + 1), Labels: map[string]string{}, CreationTimestamp: metav1.NewTime(m.Now)}}
	m.Members = append(m.Members, Member{Shoot: shoot, Installation: &install.ControllerInstallation{ObjectMeta: metav1.ObjectMeta{Name: shoot.Name}}})
	m.setReachable(len(m.Members), true)
}

func (m *model) shoot(number int) *fleet.Shoot { return m.Members[number-1].Shoot }

func (m *model) set(conditions *[]metav1.Condition, conditionType string, holds bool, reason string, generation int64) {
	status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds]
	meta.SetStatusCondition(conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(m.Now)})
}

func (m *model) setReachable(number int, reachable bool) {
	m.set(&m.shoot(number).Status.Conditions, common.ConditionReady, reachable, "", 0)
}

func (m *model) annotate(key, value string) {
	metav1.SetMetaDataAnnotation(&m.Registration.ObjectMeta, key, value)
}

func (m *model) failsWith(part string) {
	m.fails = func(assignment string) bool { return strings.Contains(assignment, part) }
}

func (m *model) installer() {
	for _, member := range m.Members {
		installation := member.Installation
		if member.revision() == "" {
			continue
		}
		assignment := member.Shoot.Name + ":" + member.revision() + ":" + installation.Spec.InputsDigest
		away, missing := member.isAway(m.Registration.Name, m.Now), installation.Spec.InputsDigest == ""
		stalled := !away && (missing || m.fails(assignment))
		ready := !away && !stalled && !m.hangs(assignment)
		reason := map[bool]string{true: install.ReasonMissingInput, false: "Unhealthy"}[missing]
		installation.Status.ObservedGeneration = installation.Generation
		m.set(&installation.Status.Conditions, common.ConditionReady, ready, reason, installation.Generation)
		m.set(&installation.Status.Conditions, common.ConditionStalled, stalled, reason, installation.Generation)
		if !away && !missing {
			installation.Status.Running = &install.RunningRelease{Version: member.revision()}
		}
		if ready && !installation.HasBeenHealthy() {
			installation.Status.LastHealthy = &install.HealthyAssignment{Revision: member.revision(), InputsDigest: installation.Spec.InputsDigest, ChartDigest: installation.Spec.ChartDigest, Since: metav1.NewTime(m.Now)}
		}
	}
}

// pass reports whether it wrote anything.
func (m *model) pass() bool {
	var err error
	if m.Policy, err = NewPolicy(m.Registration.Spec.Rollout); err != nil {
		m.t.Fatal(err)
	}
	m.last = Advance(m.Situation)
	m.wantTheSameWithoutTheSettled()
	changed := !equality.Semantic.DeepEqual(m.Record, m.last.Record) || len(m.last.Moves)+len(m.last.Marks) > 0
	m.Record = m.last.Record
	for _, written := range slices.Concat(m.last.Moves, m.last.Marks) {
		written.Generation++
		m.Members[slices.IndexFunc(m.Members, func(member Member) bool { return member.Installation.Name == written.Name })].Installation = written
	}
	var moves []string
	for _, moved := range m.last.Moves {
		arrow := map[bool]string{true: "<", false: ">"}[moved.Spec.Move.Rollback]
		moves = append(moves, moved.Name+arrow+moved.Spec.RevisionRef.Name)
	}
	if len(moves) > 0 {
		m.log = append(m.log, strings.Join(moves, ","))
	}
	return changed
}

// wantTheSameWithoutTheSettled holds every test's every pass to what the controller relies on.
func (m *model) wantTheSameWithoutTheSettled() {
	if !equality.Semantic.DeepEqual(m.Record, m.last.Record) {
		return
	}
	brief := m.Situation
	brief.Settled = make([]int, len(m.Policy.Waves))
	brief.Members = slices.DeleteFunc(slices.Clone(m.Members), func(member Member) bool {
		standing := m.last.Standings[member.Name()]
		if standing.Settled {
			brief.Settled[standing.Wave]++
		}
		return standing.Settled
	})
	got, want := Advance(brief), m.last
	if got.Standings, want.Standings = nil, nil; !reflect.DeepEqual(got, want) {
		m.t.Fatalf("without the settled members the decision is\n%+v\nand with them\n%+v", got, want)
	}
}

// settle runs until nothing changes without the clock. Each pass comes twice, as it does when the installer is slow.
func (m *model) settle() {
	m.t.Helper()
	for range 100 {
		m.installer()
		changed := m.pass()
		if again := m.pass(); !changed && !again {
			return
		}
		m.Now = m.Now.Add(2 * time.Second)
	}
	m.t.Fatalf("it never settles: %v", m.log)
}

// deploy settles on a revision, and starts the log afresh.
func (m *model) deploy(revision string) {
	m.Goal.Revision, m.log = revision, nil
	m.settle()
}

func (m *model) wait(duration time.Duration) {
	m.Now = m.Now.Add(duration)
	m.settle()
}
