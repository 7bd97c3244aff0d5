package rollout

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// counted holds the counters by their one label's value, and the sum of durations.
func counted(t *testing.T) map[string]float64 {
	t.Helper()
	families, err := metrics.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			switch family.GetName() {
			case "trellis_rollout_runs_started_total", "trellis_rollout_runs_ended_total":
				values[metric.GetLabel()[0].GetValue()] = metric.GetCounter().GetValue()
			case "trellis_rollout_duration_seconds":
				values["seconds"] = metric.GetHistogram().GetSampleSum()
			}
		}
	}
	return values
}

func TestRunsAreCountedAsTheirPhaseChanges(t *testing.T) {
	began := metav1.Now()
	runs := func(first int32, phases ...install.Phase) (all []install.Run) {
		for i, phase := range phases {
			all = append(all, install.Run{
				Number: first + int32(i), Phase: phase, Trigger: install.TriggerRevision, StartedAt: began, EndedAt: &metav1.Time{Time: began.Add(time.Minute)},
			})
		}
		return all
	}
	const progressing, complete = install.PhaseProgressing, install.PhaseComplete
	for _, row := range []struct {
		why           string
		before, after []install.Run
		want          []string
	}{
		{"a run begins", nil, runs(1, progressing), []string{"Revision 1"}},
		{"it passes a wave", runs(1, progressing), runs(1, progressing), nil},
		{"it passes the last", runs(1, progressing), runs(1, complete), []string{"Complete 1", "seconds 60"}},
		{"only the removal budget changes", runs(1, complete), runs(1, complete), nil},
		{"it is undone later", runs(1, complete), runs(1, install.PhaseUndone), []string{"Undone 1"}},
		{"a halted run heals, which says nothing of speed", runs(1, install.PhaseHalted), runs(1, complete), []string{"Complete 1"}},
		{"one write ends a run and begins the next", runs(1, progressing), runs(1, install.PhaseSuperseded, progressing), []string{"Revision 1", "Superseded 1"}},
		{"a bad revision is refused, as the oldest run is dropped", runs(1, complete, complete), runs(2, complete, install.PhaseRolledBack), []string{"Revision 1", "RolledBack 1"}},
	} {
		before := counted(t)
		countRuns(row.before, row.after)
		var got []string
		for name, value := range counted(t) {
			if value != before[name] {
				got = append(got, fmt.Sprint(name, " ", value-before[name]))
			}
		}
		if slices.Sort(got); !slices.Equal(got, row.want) {
			t.Errorf("%s: counted %q, want %q", row.why, got, row.want)
		}
	}
}
