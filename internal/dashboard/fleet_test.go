package dashboard

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

var (
	ready       = state.Verdict{State: state.Ready}
	progressing = state.Verdict{State: state.Progressing, Reason: "Progressing"}
	unreachable = state.Verdict{State: state.Progressing, Reason: "Unreachable"}
	broken      = state.Verdict{State: state.Failed, Reason: "Conflict"}
)

// wellFleet has the shoots s-0, s-1… with the installs i-0, i-1…
func wellFleet(shoots, installs int) *overview.Overview {
	o := &overview.Overview{}
	for s := range shoots {
		o.Shoots = append(o.Shoots, overview.Shoot{Namespace: "default", Name: fmt.Sprint("s-", s), Verdict: ready})
	}
	for i := range installs {
		in := overview.Install{Name: fmt.Sprint("i-", i), Verdict: ready, Rollout: &install.RolloutProgress{Phase: install.PhaseComplete}}
		for s := range shoots {
			in.Releases = append(in.Releases, overview.Release{Shoot: fmt.Sprint("default/s-", s), Verdict: ready})
		}
		o.Installs = append(o.Installs, in)
	}
	return o
}

func setRelease(o *overview.Overview, in, shoot int, verdict state.Verdict) {
	release := &o.Installs[in].Releases[shoot]
	release.Verdict, o.Installs[in].Verdict = verdict, progressing
	o.Problems = append(o.Problems, overview.Problem{Install: o.Installs[in].Name, Shoot: release.Shoot, Verdict: verdict})
}

func setShoot(o *overview.Overview, shoot int, verdict state.Verdict) {
	o.Shoots[shoot].Verdict = verdict
	o.Problems = append(o.Problems, overview.Problem{Shoot: "default/" + o.Shoots[shoot].Name, Verdict: verdict})
}

func TestMoreConcernsAreShownOnRequest(t *testing.T) {
	o := wellFleet(70, 0)
	for i := range o.Shoots {
		setShoot(o, i, unreachable)
	}
	for onlyUnwell, want := range map[bool]int{false: 5, true: 50} {
		if page := newFleetPage(o, filter{Page: 1, Unwell: onlyUnwell}, 0); len(page.Concerns) != want || page.MoreConcerns != 70-want {
			t.Errorf("%d are shown, and %d more", len(page.Concerns), page.MoreConcerns)
		}
	}
}

func TestVerdict(t *testing.T) {
	for _, row := range []struct {
		why       string
		change    func(*overview.Overview)
		approvals int
		verdict   string
		rolledOut int
	}{
		{"all is ready", func(*overview.Overview) {}, 0, "The fleet is well", 2},
		{"an empty fleet is not called well", func(o *overview.Overview) { *o = *wellFleet(0, 0) }, 0, "No shoots yet", 0},
		{"a release moves", func(o *overview.Overview) { setRelease(o, 0, 1, progressing) }, 0, "Changes are under way", 1},
		{"only an approval waits", func(*overview.Overview) {}, 1, "Nothing is broken, but work waits for you", 2},
		{"a failure outweighs an approval", func(o *overview.Overview) { setRelease(o, 0, 1, broken) }, 1, "1 problem needs attention", 1},
		{"an unreachable shoot is one problem, and moves no install", func(o *overview.Overview) {
			setShoot(o, 1, unreachable)
			setRelease(o, 0, 1, progressing)
			setRelease(o, 1, 1, progressing)
		}, 0, "1 problem needs attention", 2},
		{"any shoot that the hub cannot use is a problem", func(o *overview.Overview) {
			setShoot(o, 1, state.Verdict{State: state.Progressing, Reason: "ClusterNotFound"})
		}, 0, "1 problem needs attention", 2},
		{"one that has yet to join is not", func(o *overview.Overview) {
			setShoot(o, 1, state.Verdict{State: state.Progressing, Reason: "AwaitingJoin"})
		}, 0, "Changes are under way", 2},
		{"of two deletions, the old one is", func(o *overview.Overview) {
			for i, age := range []time.Duration{0, time.Hour} {
				setShoot(o, i, state.Verdict{State: state.Deleting})
				o.Shoots[i].DeletedAt = &metav1.Time{Time: time.Now().Add(-age)}
			}
		}, 0, "1 problem needs attention", 2},
		{"a problem without a shoot or an install counts", func(o *overview.Overview) {
			o.Problems = []overview.Problem{{Object: "BlueprintInstance/x", Verdict: broken}, {Shoot: "default/gone", Object: "BackupBucket/b", Verdict: broken}}
		}, 0, "2 problems need attention", 2},
	} {
		o := wellFleet(3, 2)
		row.change(o)
		if page := newFleetPage(o, filter{Page: 1}, row.approvals); page.Verdict.Word != row.verdict || page.Installs.Well() != row.rolledOut {
			t.Errorf("%s: %q, with %d rolled out", row.why, page.Verdict.Word, page.Installs.Well())
		}
	}
}

func TestCellsWithoutARelease(t *testing.T) {
	o := wellFleet(1, 2)
	o.Installs[0].Releases = nil
	o.Problems = []overview.Problem{{Install: "i-0", Shoot: "default/s-0", Verdict: broken}}
	o.Services = []overview.Service{{Source: install.Source{Kind: "CrossplaneInstance", Name: "x"}, Release: overview.Release{Shoot: "default/s-0", Verdict: ready, RunningVersion: "2.1.4"}}}
	o.Exceptions = []state.Exception{{Kind: "Hold", Shoot: "default/s-0"}, {Kind: "Pin", Shoot: "default/s-0", Install: "i-1"}, {Kind: "Pin", Shoot: "default/s-0", Install: "gone"}}
	m := newMatrix(o)
	r := m.Rows[0]
	if r.Cells[0].Badge.Word != "Failed" || !slices.Equal(r.Cells[1].Marks, []string{"pinned"}) || !slices.Equal(r.Marks, []string{"on hold", "pinned"}) {
		t.Errorf("the row is %+v, with %+v and %+v", r, r.Cells[0], r.Cells[1])
	}
	if m.Columns[2].Name != "Crossplane" || r.Cells[2].Version != "2.1.4" {
		t.Errorf("the service is %+v in %+v", r.Cells[2], m.Columns[2])
	}
}

func TestALargeFleetIsPagedWithTheWorstFirst(t *testing.T) {
	for installs, rowsOfPage := range map[int]int{3: 100, 30: 50} {
		o := wellFleet(1000, installs)
		setRelease(o, 1, 987, broken)
		var shown []string
		for number := 1; number != 0; {
			page := newFleetPage(o, filter{Page: number}, 0)
			if len(page.Rows) != rowsOfPage || page.Releases.Total() != 1000*installs {
				t.Fatalf("page %d has %d rows, and counts %d releases", number, len(page.Rows), page.Releases.Total())
			}
			for _, r := range page.Rows {
				shown = append(shown, shootName(r.Shoot))
			}
			number = page.Next
		}
		if !slices.Equal(shown[:4], []string{"s-987", "s-0", "s-1", "s-2"}) || len(slices.Compact(slices.Sorted(slices.Values(shown)))) != 1000 {
			t.Errorf("the pages show %d shoots, from %v", len(shown), shown[:4])
		}
		if page := newFleetPage(o, filter{Page: 5, Unwell: true}, 0); len(page.Rows) != 1 || page.Previous != 0 {
			t.Errorf("past the last page of one unwell shoot are %d rows", len(page.Rows))
		}
	}
}

func TestOneFailureInAThousandShowsInABar(t *testing.T) {
	want := []segment{{toneWell, "0.00%", "97.08%"}, {toneFailed, "97.08%", "2.92%"}}
	if have := (tally{toneWell: 999, toneFailed: 1}).Segments(); !slices.Equal(have, want) {
		t.Errorf("the segments are %v", have)
	}
}
