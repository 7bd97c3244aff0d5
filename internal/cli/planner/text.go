package planner

import (
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
)

const (
	plain  = ""
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func text(result *install.PlanResult, coloured bool) string {
	var out strings.Builder
	say := func(indent int, style, line string) {
		if line = display.Line(line); coloured && style != plain {
			line = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
		out.WriteString(strings.Repeat("  ", indent) + line + "\n")
	}
	verdictStyles := map[install.PlanVerdict]string{install.VerdictFails: ";" + red, install.VerdictUnknown: ";" + yellow}
	lineStyles := map[string]string{"+": green, "-": red, "@": cyan}
	for _, group := range result.Groups {
		say(0, bold+verdictStyles[group.Verdict], titleOf(group, display.Line))
		for _, fact := range factsOf(group, display.Line) {
			say(1, plain, fact[0]+": "+fact[1])
		}
		for _, object := range group.Objects {
			say(0, plain, "")
			say(1, bold, objectTitleOf(object, display.Line))
			for _, mark := range marksOf(object, result.Diffs, display.Line) {
				say(2, yellow, "! "+mark)
			}
			for _, line := range linesOf(result.Diffs[object.Diff]) {
				say(2, lineStyles[line[:min(1, len(line))]], line)
			}
		}
		say(0, plain, "")
	}
	for _, reminder := range result.Reminders {
		say(0, yellow, reminder)
	}
	for _, cut := range result.Cut {
		say(0, yellow, "Cut for size, "+cut)
	}
	say(0, bold, summaryOf(result.Summary))
	return out.String()
}
