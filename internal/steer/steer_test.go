package steer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// midway is run 2 with eu upgraded, and us behind the manual wave prod.
func midway(t *testing.T) *Subject {
	t.Helper()
	s := &Subject{}
	for into, text := range map[any]string{
		&s.Registration: `
metadata: {name: dns, annotations: {example.org/a: b}}
spec: {rollout: {waves: [{name: canary}, {name: prod, approval: Manual}, {name: last, approval: Manual}]}}
status:
  revisionRef: {name: new}
  conditions: [{type: Ready, status: "False", reason: AwaitingApproval, message: wave prod waits}]
  rollout: {run: 2, phase: Progressing, awaitingApproval: prod, waves: [{name: canary, passed: true, shoots: 1, healthy: 1}, {name: prod, shoots: 1}, {name: last}]}`,
		&s.deployment: `{status: {revisionRef: {name: new}, conditions: [{type: Ready, status: "True"}]}}`,
		&s.record:     `{runs: [{number: 1, revision: old, phase: Complete}, {number: 2, revision: new, phase: Progressing, chart: {name: dns, version: 2.0.0}}]}`,
		&s.installations: `
- metadata: {namespace: default, name: eu-dns}
  spec: {shootRef: {name: eu}, reasons: [{cause: Always}], revisionRef: {name: new}, move: {run: 2, previous: old}}
- metadata: {namespace: default, name: us-dns}
  spec: {shootRef: {name: us}, release: {namespace: dns, name: dns}, reasons: [{cause: Always}], revisionRef: {name: old}}
  status: {lastHealthy: {revision: old}}`,
	} {
		if err := yaml.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

type edit func(*Subject)

func with(t *testing.T, edits []edit) *Subject {
	t.Helper()
	s := midway(t)
	for _, e := range edits {
		e(s)
	}
	return s
}

func phase(p install.Phase) edit {
	return func(s *Subject) {
		s.record.Runs[1].Phase, s.Registration.Status.Rollout.Phase, s.Registration.Status.Rollout.AwaitingApproval = p, p, ""
	}
}

func condition(kind string, status metav1.ConditionStatus, reason string) edit {
	return func(s *Subject) {
		s.Registration.Status.Conditions = []metav1.Condition{{Type: kind, Status: status, Reason: reason}}
	}
}

func stalled(reason string) edit {
	return condition(common.ConditionStalled, metav1.ConditionTrue, reason)
}

func annotated(key, value string) edit {
	return func(s *Subject) { s.Registration.Annotations[key] = value }
}

func usApproved(value string) edit {
	return func(s *Subject) {
		s.installations[1].Annotations = map[string]string{install.AnnotationApproveRemoval: value}
	}
}

func usHeld(s *Subject) {
	s.installations[1].Spec.Removal = &install.Removal{Because: "a \x1b[31mtypo", Token: "t1"}
}

func deleted(s *Subject) { s.Registration.DeletionTimestamp = new(metav1.Now()) }

func newerRevision(s *Subject) { s.deployment.Status.RevisionRef.Name = "newer" }

func unseenSpec(s *Subject) { s.deployment.Generation++ }

func firstInstall(s *Subject) {
	s.record.Runs, s.installations[0].Spec.Move, s.installations[1].Spec.RevisionRef = s.record.Runs[1:], nil, nil
}

func TestUndoAndRetry(t *testing.T) {
	const undone, retried = `install.trellis.dev/undo: "2"`, `install.trellis.dev/retry: "2"`
	for _, tc := range []struct {
		why         string
		edits       []edit
		undo, retry string
	}{
		{"a running rollout", nil, undone, "is Progressing"},
		{"a complete one may still be wrong", []edit{phase(install.PhaseComplete)}, undone, "is Complete"},
		{"a halted one can go either way", []edit{phase(install.PhaseHalted)}, undone, retried},
		{"a rollback has done the undo", []edit{phase(install.PhaseRolledBack)}, "already back", retried},
		{"a second undo is no redo", []edit{phase(install.PhaseUndone)}, "already back", retried},
		{"a first install has nowhere to go", []edit{phase(install.PhaseHalted), firstInstall}, "no shoot has an earlier healthy revision", retried},
		{"an undo cancels a run that has moved nothing", []edit{func(s *Subject) { s.installations = s.installations[1:] }}, undone, "is Progressing"},
		{"a joiner goes to what the fleet had", []edit{func(s *Subject) { s.installations = s.installations[:1]; s.installations[0].Spec.Move = nil }}, undone, "is Progressing"},
		{"the hub would ignore the old number", []edit{phase(install.PhaseHalted), newerRevision}, "has changed", "has changed"},
		{"there is no number yet", []edit{func(s *Subject) { s.record.Runs = nil }}, "no run yet", "no run yet"},
		{"a deleted registration moves nothing", []edit{deleted}, "being uninstalled", "being uninstalled"},
	} {
		s := with(t, tc.edits)
		text := func(_ install.Run, request Annotation, err error) string {
			if err != nil {
				return err.Error()
			}
			return request.String()
		}
		if undo, retry := text(s.Undo()), text(s.Retry()); !strings.Contains(undo, tc.undo) || !strings.Contains(retry, tc.retry) {
			t.Errorf("%s: got %q and %q, want %q and %q", tc.why, undo, retry, tc.undo, tc.retry)
		}
	}
}

func TestApproval(t *testing.T) {
	complete := phase(install.PhaseComplete)
	for _, tc := range []struct {
		why      string
		edits    []edit
		wave     string
		removals bool
		want     string
	}{
		{why: "the wave that waits", want: `"new/prod"`},
		{why: "other revisions' tokens go", edits: []edit{annotated(install.AnnotationApproveWaves, "old/prod, new/last,newer/prod")}, want: `"new/last,new/prod"`},
		{why: "ahead", wave: "last", want: `"new/last"`},
		{why: "twice is once", edits: []edit{annotated(install.AnnotationApproveWaves, "new/last")}, wave: "last", want: `"new/last"`},
		{why: "a typo", wave: "prdo", want: "manual waves are: prod, last"},
		{why: "an automatic wave", wave: "canary", want: "manual waves are"},
		{why: "the status is behind the approval", edits: []edit{annotated(install.AnnotationApproveWaves, "new/prod")}, want: "nothing to approve"},
		{why: "what waited is superseded", edits: []edit{newerRevision}, want: "nothing to approve"},
		{why: "ahead is for the spec's revision", edits: []edit{newerRevision}, wave: "prod", want: `"newer/prod"`},
		{why: "the spec has no revision yet", edits: []edit{unseenSpec}, wave: "prod", want: "not ready"},
		{why: "both kinds wait", edits: []edit{usHeld}, want: "--wave prod or --removals"},
		{why: "both wait, and the wave is chosen", edits: []edit{usHeld}, wave: "prod", want: `"new/prod"`},
		{why: "both wait, and removals are chosen", edits: []edit{usHeld}, removals: true, want: "remove us-dns"},
		{why: "--removals never approves a wave", removals: true, want: "no held removal"},
		{why: "only removals wait", edits: []edit{complete, usHeld}, want: "remove us-dns"},
		{why: "it is approved already", edits: []edit{complete, usHeld, usApproved("t1")}, want: "nothing to approve"},
		{why: "an earlier hold's token is void", edits: []edit{complete, usHeld, usApproved("t0")}, want: "remove us-dns"},
		{why: "deletion approves no edit", edits: []edit{complete, usHeld, usApproved(install.ApproveDeletion)}, want: "remove us-dns"},
		{why: "deletion approves a deletion", edits: []edit{deleted, usHeld, usApproved(install.ApproveDeletion)}, want: "nothing to approve"},
		{why: "a deleted registration's wave waits no more", edits: []edit{deleted, usHeld}, want: "remove us-dns"},
	} {
		s := with(t, tc.edits)
		var got string
		switch approval, err := s.Approval(tc.wave, tc.removals); {
		case err != nil:
			got = err.Error()
		case approval.Wave != "":
			got = approval.WaveAnnotation(s.Registration).String()
		case len(approval.Removals) == 1:
			got = "remove " + approval.Removals[0].Name
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.why, got, tc.want)
		}
	}
}

func TestWatchEnds(t *testing.T) {
	const goesOn, succeeds = "false <nil>", "true <nil>"
	complete, rolledBack := phase(install.PhaseComplete), phase(install.PhaseRolledBack)
	ready := condition(common.ConditionReady, metav1.ConditionTrue, "RolledOut")
	for _, tc := range []struct {
		why   string
		edits []edit
		want  string
	}{
		{"somebody may approve", nil, goesOn},
		{"it is complete", []edit{complete, ready}, succeeds},
		{"a shoot that is away catches up later", []edit{complete}, succeeds},
		{"failures were tolerated", []edit{complete, stalled("ShootsFailed")}, succeeds},
		{"removals are not the run's", []edit{complete, stalled(install.ReasonRemovalHeld)}, succeeds},
		{"only held removals keep it open", []edit{stalled(install.ReasonRemovalHeld)}, succeeds},
		{"the last run's success is not the next one's", []edit{complete, ready, newerRevision}, goesOn},
		{"nor is its failure", []edit{rolledBack, stalled("RolledBack"), newerRevision}, goesOn},
		{"the hub has not seen the spec", []edit{complete, ready, unseenSpec}, goesOn},
		{"the status is behind the record", []edit{func(s *Subject) { s.record.Runs[1].Phase = install.PhaseComplete }}, goesOn},
		{"shoots are going back", []edit{rolledBack, condition(common.ConditionReady, metav1.ConditionFalse, install.ReasonRollingBack)}, goesOn},
		{"they are back", []edit{rolledBack, stalled("RolledBack")}, "failed: RolledBack"},
		{"a retry is on its way", []edit{rolledBack, stalled("RolledBack"), annotated(install.AnnotationRetry, "2")}, goesOn},
		{"an undo is on its way", []edit{complete, ready, annotated(install.AnnotationUndo, "2")}, goesOn},
		{"a bad policy hides behind an old run", []edit{complete, stalled("InvalidRollout")}, "failed: InvalidRollout"},
		{"the hub does not look at it", []edit{annotated(common.AnnotationPaused, "true")}, "is paused"},
		{"it is being uninstalled", []edit{deleted}, "being uninstalled"},
	} {
		s := with(t, tc.edits)
		if got := fmt.Sprint(s.hasEnded(s.Report())); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.why, got, tc.want)
		}
	}
}

func TestPrint(t *testing.T) {
	s := with(t, []edit{usHeld})
	s.Registration.Status.Removals = &install.HeldRemovals{Count: 1, Token: "all"}
	s.Registration.Status.Failures = []install.ShootFailure{{Shoot: "default/ap", Message: "no image"}}
	var out strings.Builder
	s.Report().Print(&out)
	want := `Run 2 of dns is Progressing: revision new (dns 2.0.0).
Progressing: wave prod waits

WAVE     STATE              SHOOTS   HEALTHY   MOVING   FAILED   AWAY   WAITING
canary   Passed             1        1         0        0        0      0
prod     AwaitingApproval   1        0         0        0        0      1
last     Queued             0        0         0        0        0      0

Failures:
  default/ap: no image

dns holds the removal of 1 release:
  SHOOT        RELEASE   BECAUSE
  default/us   dns/dns   a �[31mtypo
With GitOps, annotate the ControllerRegistration:  install.trellis.dev/approve-removal: "all"
To uninstall them: trellis rollout approve dns --removals
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	s.Registration.Status.Removals.Count++
	if token := s.Report().RemovalToken; token != "" {
		t.Errorf("the token %q covers more than is shown", token)
	}
}

func TestListsAreNeverNull(t *testing.T) {
	s := &Subject{Registration: &install.ControllerRegistration{}}
	if data, err := json.Marshal([]any{s.Report(), s.History()}); err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}
