package planner

import (
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func TestTextFromClustersStaysText(t *testing.T) {
	result := &install.PlanResult{
		Summary: install.PlanSummary{Shoots: 12, Change: 12, Failed: 12},
		Groups: []install.PlanGroup{{
			ReleaseChange: install.ReleaseChange{
				Registration: "app", Release: "app/app", Action: install.ReleaseUpgrade, Verdict: install.VerdictFails, Message: "\x1b[2J`@all`\n# <b>",
				Objects: []install.ObjectChange{{Action: install.ObjectUpdate, Kind: "ConfigMap", Name: "app", Diff: "k"}, {Action: install.ObjectCreate, Diff: "cut"}},
			},
			Count: 12, Waves: []install.PlanWave{{Number: 1, Name: "canary", Count: 12, Shoots: []string{"ns/a"}}},
		}},
		Diffs: map[string]string{"k": " ```\n+a\x1b[2J\n"},
	}
	for format, test := range map[string]struct {
		output string
		want   []string
	}{
		"text":     {text(result, false), []string{"app: upgrade on 12 shoots would fail\n", "wave 1 (canary): ns/a and 11 more\n", "cause: �[2J`@all` # <b>\n", "left out for size"}},
		"colour":   {text(result, true), []string{"\x1b[32m+a�[2J\x1b[0m\n"}},
		"markdown": {markdown(result), []string{"- cause: `` �[2J`@all` # <b> ``\n", "\n````diff\n ```\n+a�[2J\n````\n"}},
	} {
		for _, want := range test.want {
			if !strings.Contains(test.output, want) {
				t.Errorf("%s lacks %q:\n%s", format, want, test.output)
			}
		}
		if strings.Contains(test.output, "\x1b[2J") || format != "colour" && strings.Contains(test.output, "\x1b") {
			t.Errorf("%s has an escape: %q", format, test.output)
		}
	}
}
