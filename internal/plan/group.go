package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

const shootPlaceholder = "${shoot.name}"

// Entry is one change on one shoot. The Diff of each of its objects is the text itself.
type Entry struct {
	Shoot types.NamespacedName
	// Wave has no shoots and no count.
	Wave   install.PlanWave
	Change install.ReleaseChange
}

// Summarize groups the shoots with the same change, and fits the result into about so many bytes of JSON.
func Summarize(entries []Entry, budget int) *install.PlanResult {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Wave.Number, b.Wave.Number), cmp.Compare(a.Shoot.String(), b.Shoot.String()))
	})
	exact, general, alike := make([]string, len(entries)), make([]string, len(entries)), map[string]int{}
	for i, entry := range entries {
		exact[i], general[i] = keyOf(entry.Change), keyOf(generalized(entry))
		if alike[exact[i]]++; general[i] != exact[i] {
			alike[general[i]]++
		}
	}

	result := &install.PlanResult{Summary: count(entries)}
	positions := map[string]int{}
	for i, entry := range entries {
		// A shoot called "prod" is not the only one with that word in its diff, so the name goes only where that makes a group.
		key, change := exact[i], entry.Change
		if alike[general[i]] > alike[key] {
			key, change = general[i], generalized(entry)
		}
		position, known := positions[key]
		if !known {
			position, positions[key] = len(result.Groups), len(result.Groups)
			result.Groups = append(result.Groups, install.PlanGroup{ReleaseChange: *change.DeepCopy()})
		}
		join(&result.Groups[position], entry)
	}
	// What needs attention comes first, and so is the last to be cut.
	urgency := map[install.PlanVerdict]int{install.VerdictFails: 2, install.VerdictUnknown: 1}
	slices.SortStableFunc(result.Groups, func(a, b install.PlanGroup) int {
		return cmp.Or(cmp.Compare(urgency[b.Verdict], urgency[a.Verdict]), cmp.Compare(a.Registration, b.Registration), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Release, b.Release))
	})
	bound(result, budget)
	return result
}

func join(group *install.PlanGroup, entry Entry) {
	if len(group.Waves) == 0 || group.Waves[len(group.Waves)-1].Number != entry.Wave.Number {
		group.Waves = append(group.Waves, entry.Wave)
	}
	wave := &group.Waves[len(group.Waves)-1]
	wave.Shoots = append(wave.Shoots, entry.Shoot.String())
	wave.Count++
	group.Count++
}

func count(entries []Entry) (summary install.PlanSummary) {
	shoots := map[types.NamespacedName]bool{}
	for _, entry := range entries {
		if entry.Change.Action == install.ReleaseAdopt && len(entry.Change.Objects) == 0 {
			summary.Adopt++
			continue
		}
		shoots[entry.Shoot] = true
		switch entry.Change.Action {
		case install.ReleaseInstall:
			summary.Install++
		case install.ReleaseUpgrade, install.ReleaseHandover, install.ReleaseAdopt:
			summary.Change++
		case install.ReleaseRemove, install.ReleaseOrphan:
			summary.Remove++
		}
		switch entry.Change.Verdict {
		case install.VerdictFails:
			summary.Failed++
		case install.VerdictUnknown:
			summary.Unknown++
		case install.VerdictPlanned:
		}
	}
	summary.Shoots = int32(len(shoots))
	return summary
}

func keyOf(change install.ReleaseChange) string {
	// Text and numbers always encode.
	encoded, _ := json.Marshal(change)
	return names.Digest(string(encoded))
}

// generalized returns a change with a placeholder for the shoot's own name.
func generalized(entry Entry) install.ReleaseChange {
	change := *entry.Change.DeepCopy()
	texts := []*string{&change.Message}
	for i := range change.Notes {
		texts = append(texts, &change.Notes[i])
	}
	for i := range change.Objects {
		object := &change.Objects[i]
		texts = append(texts, &object.Namespace, &object.Name, &object.Diff, &object.Error)
	}
	for _, text := range texts {
		*text = replaceWord(*text, entry.Shoot.Name, shootPlaceholder)
	}
	return change
}

// replaceWord leaves eu-10 alone when it replaces eu-1.
func replaceWord(text, word, with string) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	var replaced strings.Builder
	for start := 0; ; {
		found := strings.Index(text[start:], word)
		if found < 0 {
			return replaced.String() + text[start:]
		}
		from, to := start+found, start+found+len(word)
		if inWord(from-1) || inWord(to) {
			replaced.WriteString(text[start:to])
		} else {
			replaced.WriteString(text[start:from] + with)
		}
		start = to
	}
}
