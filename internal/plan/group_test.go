package plan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func entryWith(shoot string, diffs ...string) Entry {
	entry := Entry{Shoot: types.NamespacedName{Namespace: "ns", Name: shoot}, Change: install.ReleaseChange{Registration: "app", Action: install.ReleaseUpgrade, Verdict: install.VerdictPlanned}}
	for _, diff := range diffs {
		entry.Change.Objects = append(entry.Change.Objects, install.ObjectChange{Kind: "ConfigMap", Name: "app", Diff: diff})
	}
	return entry
}

func TestGrouping(t *testing.T) {
	var fleet []Entry
	for i := range 500 {
		name := fmt.Sprintf("eu-%d", i)
		if fleet = append(fleet, entryWith(name, "+owner: "+name)); i < 3 {
			fleet[i] = entryWith(name, "+other")
		}
	}
	for why, test := range map[string]struct {
		entries []Entry
		want    []string
	}{
		"own names do not split a fleet":         {fleet, []string{"497 +owner: ${shoot.name}", "3 +other"}},
		"a shoot alone keeps its name":           {[]Entry{entryWith("a", "+a")}, []string{"1 +a"}},
		"a name that all diffs have stays":       {[]Entry{entryWith("prod", "+env: prod"), entryWith("b", "+env: prod")}, []string{"2 +env: prod"}},
		"part of a longer word is no shoot name": {[]Entry{entryWith("eu-1", "+eu-10"), entryWith("eu-2", "+eu-20")}, []string{"1 +eu-10", "1 +eu-20"}},
	} {
		t.Run(why, func(t *testing.T) {
			result := Summarize(test.entries, Budget)
			var got []string
			for _, group := range result.Groups {
				got = append(got, fmt.Sprintf("%d %s", group.Count, result.Diffs[group.Objects[0].Diff]))
			}
			if diff := cmp.Diff(test.want, got); diff != "" || len(result.Diffs) != len(test.want) || len(result.Cut) > 0 {
				t.Errorf("%d diffs, cut %q, groups (-want +got):\n%s", len(result.Diffs), result.Cut, diff)
			}
		})
	}
}

func TestAResultIsBoundedAndSaysWhatWasCut(t *testing.T) {
	var entries []Entry
	for i := range 3000 {
		entries = append(entries, entryWith(fmt.Sprintf("shoot-%d", i), strings.Repeat(fmt.Sprintf("+<%d>\n", i), 100)))
	}
	last := &entries[len(entries)-1]
	*last = entryWith("last", strings.Repeat("+long\n", 20000))
	last.Change.Verdict = install.VerdictFails

	result := Summarize(entries, Budget)
	encoded, err := json.Marshal(result)
	if err != nil || len(encoded) > Budget {
		t.Errorf("the result has %d bytes: %v", len(encoded), err)
	}
	if want := (install.PlanSummary{Shoots: 3000, Change: 3000, Failed: 1}); result.Summary != want || result.Groups[0].Verdict != install.VerdictFails {
		t.Errorf("the summary is %+v, and the first group %s", result.Summary, result.Groups[0].Verdict)
	}
	for _, want := range []string{fmt.Sprintf("groups left out: %d", 3000-len(result.Groups)), "diffs left out", "diffs shortened: 1"} {
		if !strings.Contains(strings.Join(result.Cut, "\n"), want) {
			t.Errorf("%q lacks %q", result.Cut, want)
		}
	}
}
