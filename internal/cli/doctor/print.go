package doctor

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/trellis-hub/trellis/internal/display"
)

// These bound the text however large the fleet. The JSON has everything.
const (
	maxItems  = 5
	maxDetail = 400
)

// Print writes the report for people.
func (r *Report) Print(out io.Writer) {
	rows := [][]string{{"CHECK", "RESULT", "CHECKED"}}
	for _, c := range r.Checks {
		rows = append(rows, []string{c.Name, string(c.Result), cmp.Or(strings.Join(c.Looked, "; "), "-")})
	}
	display.Table(out, rows)

	severities := map[Result]int{}
	var gaps []Gap
	for _, c := range r.Checks {
		for _, finding := range c.Findings {
			severities[finding.Severity]++
			finding.print(out, c.Name)
		}
		gaps = append(gaps, c.NotChecked...)
	}
	printGaps(out, gaps)

	display.Say(out, "")
	switch {
	case !r.Healthy:
		display.Say(out, "Found %s and %s.", display.Count(severities[Failed], "failure"), display.Count(severities[Warning], "warning"))
	case r.Complete:
		display.Say(out, "All is well.")
	default:
		display.Say(out, "All is well in what was checked.")
	}
}

func (f Finding) print(out io.Writer, check string) {
	display.Say(out, "")
	display.Say(out, "%s (%s, %s): %s", f.Severity, check, f.Reason, f.Message)
	commands, shown := slices.Clone(f.Commands), f.Items[:min(len(f.Items), maxItems)]
	for _, item := range shown {
		detail := []rune(item.Detail)
		if len(detail) > maxDetail {
			detail = append(detail[:maxDetail], '…')
		}
		display.Say(out, "  - %s", strings.TrimSuffix(item.Name+": "+string(detail), ": "))
		for _, command := range item.Commands {
			if !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	if hidden := len(f.Items) - len(shown); hidden > 0 {
		display.Say(out, "  - and %d more, which -o json lists", hidden)
	}
	display.Say(out, "  Fix: %s", f.Fix)
	for _, command := range commands {
		display.Say(out, "    %s", command)
	}
}

// printGaps gives each cause once, with all that it kept from being checked.
func printGaps(out io.Writer, gaps []Gap) {
	for len(gaps) > 0 {
		first := gaps[0]
		display.Say(out, "")
		display.Say(out, "Not checked, because %s:", first.Why)
		var fixes []string
		gaps = slices.DeleteFunc(gaps, func(gap Gap) bool {
			if gap.Why != first.Why {
				return false
			}
			display.Say(out, "  - %s", gap.What)
			if gap.Fix != "" && !slices.Contains(fixes, gap.Fix) {
				fixes = append(fixes, gap.Fix)
			}
			return true
		})
		for _, fix := range fixes {
			display.Say(out, "  %s", fix)
		}
	}
}
