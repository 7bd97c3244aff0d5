package planner

import (
	"fmt"
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

// maxMarkdownDiffs leaves room for the rest in a GitHub comment, which has at most 65,536 characters.
const maxMarkdownDiffs = 48 << 10

// markdown puts all text from clusters into code, where it cannot be a link, a mention or HTML.
func markdown(result *install.PlanResult) string {
	var out strings.Builder
	fmt.Fprintf(&out, "**%s**\n", summaryOf(result.Summary))
	spent := 0
	for _, group := range result.Groups {
		fmt.Fprintf(&out, "\n### %s\n\n", titleOf(group, code))
		for _, fact := range factsOf(group, code) {
			fmt.Fprintf(&out, "- %s: %s\n", fact[0], fact[1])
		}
		if len(group.Objects) == 0 {
			continue
		}
		fmt.Fprintf(&out, "\n<details><summary>%s</summary>\n", display.Count(len(group.Objects), "object"))
		for _, object := range group.Objects {
			fmt.Fprintf(&out, "\n#### %s\n", objectTitleOf(object, code))
			marks := marksOf(object, result.Diffs, code)
			diff := strings.Join(linesOf(result.Diffs[object.Diff]), "\n")
			if spent+len(diff) > maxMarkdownDiffs {
				marks, diff = append(marks, "its diff was left out to fit a comment"), ""
			}
			for _, mark := range marks {
				fmt.Fprintf(&out, "\n> %s\n", mark)
			}
			if spent += len(diff); diff != "" {
				fmt.Fprintf(&out, "\n%[1]sdiff\n%[2]s\n%[1]s\n", fenceFor(diff, 3), diff)
			}
		}
		out.WriteString("\n</details>\n")
	}
	for _, reminder := range result.Reminders {
		fmt.Fprintf(&out, "\n> %s\n", code(reminder))
	}
	for _, cut := range result.Cut {
		fmt.Fprintf(&out, "\nCut for size, %s\n", code(cut))
	}
	return out.String()
}

func code(text string) string {
	text = display.Line(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor returns more backticks than the text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
