package planner

import (
	"fmt"
	"path"
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// listedShoots bounds the names of a wave. JSON has them all.
const listedShoots = 10

// quote makes text from a cluster safe for a format.
type quote func(string) string

func summaryOf(summary install.PlanSummary) string {
	adopted := ""
	if summary.Adopt > 0 {
		adopted = fmt.Sprintf(" %d would be adopted as they are.", summary.Adopt)
	}
	if summary.Shoots == 0 {
		return "No release would change." + adopted
	}
	line := fmt.Sprintf("Plan for %s: %d to install, %d to change, %d to remove.", display.Count(int(summary.Shoots), "shoot"), summary.Install, summary.Change, summary.Remove)
	if summary.Failed > 0 {
		line += fmt.Sprintf(" %d would fail.", summary.Failed)
	}
	if summary.Unknown > 0 {
		line += fmt.Sprintf(" %d unknown.", summary.Unknown)
	}
	return line + adopted
}

func titleOf(group install.PlanGroup, q quote) string {
	title := fmt.Sprintf("%s: %s on %s", q(group.Registration), strings.ToLower(string(group.Action)), display.Count(int(group.Count), "shoot"))
	switch {
	case group.Verdict == install.VerdictFails:
		title += " would fail"
	case group.Verdict == install.VerdictUnknown:
		title += ", unknown"
	case group.AwaitsApproval:
		title += ", once approved"
	}
	return title
}

// factsOf returns a label and a value for each line below a group's title.
func factsOf(group install.PlanGroup, q quote) (facts [][2]string) {
	add := func(label, value string) { facts = append(facts, [2]string{label, value}) }
	add("release", q(group.Release))
	switch {
	case group.From != "" && group.To != "" && group.From != group.To:
		add("chart", q(group.From)+" → "+q(group.To))
	case group.To != "":
		add("chart", q(group.To))
	case group.From != "":
		add("chart", q(group.From))
	}
	for _, wave := range group.Waves {
		label := "shoots"
		if wave.Number > 0 {
			label = fmt.Sprintf("wave %d", wave.Number)
		}
		if wave.Name != "" {
			label += " (" + q(wave.Name) + ")"
		}
		if wave.Manual {
			label += ", once approved"
		}
		var shoots []string
		for _, shoot := range wave.Shoots[:min(len(wave.Shoots), listedShoots)] {
			shoots = append(shoots, q(shoot))
		}
		value := strings.Join(shoots, ", ")
		if more := int(wave.Count) - len(shoots); more > 0 {
			value += fmt.Sprintf(" and %d more", more)
		}
		add(label, value)
	}
	if group.Message != "" {
		add("cause", q(group.Message))
	}
	if group.AwaitsApproval {
		add("held", "it keeps running until "+q("trellis rollout approve "+group.Registration))
	}
	if group.Action == install.ReleaseOrphan {
		add("note", "the release keeps running, and the hub no longer looks after it")
	}
	for _, note := range group.Notes {
		add("note", q(note))
	}
	return facts
}

func objectTitleOf(object install.ObjectChange, q quote) string {
	title := strings.ToLower(string(object.Action)) + " " + q(object.Kind+" "+path.Join(object.Namespace, object.Name))
	if object.Hook != "" {
		title += " at " + q(object.Hook)
	}
	return title
}

func marksOf(object install.ObjectChange, diffs map[string]string, q quote) (marks []string) {
	if object.Error != "" {
		marks = append(marks, "refused: "+q(object.Error))
	}
	if object.Unverified != "" {
		marks = append(marks, "unverified: "+q(object.Unverified))
	}
	if object.Random {
		marks = append(marks, "random: some values differ each time that the chart is rendered")
	}
	if object.Action == install.ObjectKeep {
		marks = append(marks, "it leaves the release, and stays in the shoot")
	}
	if object.Diff != "" && diffs[object.Diff] == "" {
		marks = append(marks, "its diff was left out for size")
	}
	return marks
}

func linesOf(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		lines = append(lines, display.Line(strings.TrimSuffix(line, "\n")))
	}
	return lines
}
