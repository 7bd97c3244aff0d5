package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

const (
	// Budget keeps a Plan well under etcd's 1.5 MiB, beside its spec.
	Budget = 640 << 10
	// One CRD must not crowd out all other diffs.
	maxDiffBytes  = 32 << 10
	diffKeyLength = 12
	maxReminders  = 50
)

// bound moves the diffs out of the objects, and spends the budget on groups, then shoot names, objects and diffs.
func bound(result *install.PlanResult, budget int) {
	left := budget
	// fits pays for a value unless that would leave less than the given number of quarters of the budget.
	fits := func(value any, reserve int) bool {
		encoded, _ := json.Marshal(value)
		if left-len(encoded)-1 < budget*reserve/4 {
			return false
		}
		left -= len(encoded) + 1
		return true
	}
	note := func(n int, what string) {
		if n > 0 {
			result.Cut = append(result.Cut, fmt.Sprintf("%s: %d", what, n))
		}
	}

	full, groups := result.Groups, 0
	result.Groups = nil
	for _, group := range full {
		outline := group
		outline.Objects, outline.Waves = nil, nil
		for _, wave := range group.Waves {
			wave.Shoots = wave.Shoots[:1:1]
			outline.Waves = append(outline.Waves, wave)
		}
		if !fits(outline, 3) {
			break
		}
		result.Groups, groups = append(result.Groups, outline), groups+1
	}
	note(len(full)-groups, "groups left out")

	shoots := 0
	for i := range groups {
		for j, wave := range full[i].Waves {
			for _, shoot := range wave.Shoots[1:] {
				if kept := &result.Groups[i].Waves[j]; fits(shoot, 2) {
					kept.Shoots = append(kept.Shoots, shoot)
				} else {
					shoots++
				}
			}
		}
	}
	note(shoots, "shoot names left out")

	objects, shortened, omitted := 0, 0, map[string]bool{}
	result.Diffs = map[string]string{}
	for i := range groups {
		for _, object := range full[i].Objects {
			text := object.Diff
			if text != "" {
				object.Diff = names.Digest(text)[:diffKeyLength]
			}
			if !fits(object, 0) {
				objects++
				continue
			}
			result.Groups[i].Objects = append(result.Groups[i].Objects, object)
			if text == "" || result.Diffs[object.Diff] != "" || omitted[object.Diff] {
				continue
			}
			short := shorten(text)
			if !fits([]string{object.Diff, short}, 1) {
				omitted[object.Diff] = true
				continue
			}
			if result.Diffs[object.Diff] = short; short != text {
				shortened++
			}
		}
	}
	note(objects, "objects left out")
	note(len(omitted), "diffs left out")
	note(shortened, "diffs shortened")
}

// Remind adds the first of the holds and pins.
func Remind(result *install.PlanResult, reminders []string) {
	slices.Sort(reminders)
	if result.Reminders = reminders[:min(len(reminders), maxReminders)]; len(reminders) > maxReminders {
		result.Cut = append(result.Cut, fmt.Sprint("holds and pins left out: ", len(reminders)-maxReminders))
	}
}

func shorten(diff string) string {
	if len(diff) <= maxDiffBytes {
		return diff
	}
	end := strings.LastIndexByte(diff[:maxDiffBytes], '\n') + 1
	return fmt.Sprintf("%s@@ %d more lines\n", diff[:end], strings.Count(diff[end:], "\n"))
}
