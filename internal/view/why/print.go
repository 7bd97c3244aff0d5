package why

import (
	"cmp"
	"fmt"
	"io"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Print writes an explanation for people: first what is missing, and last what does not concern the shoot.
func (e *Explanation) Print(out io.Writer) {
	var missing, installed, extensions, unwanted []string
	for _, pair := range e.Unserved {
		missing = append(missing, fmt.Sprintf("%s: no ControllerRegistration for this shoot serves it as its primary; register one, or stop asking for it", pair))
	}
	for _, absent := range e.Absent {
		if line := absent.Name + ": " + absent.Message; absent.Wanted {
			missing = append(missing, line)
		} else {
			unwanted = append(unwanted, line)
		}
	}
	for i := range e.Installations {
		installed = append(installed, e.Installations[i].lines()...)
	}
	for _, extension := range e.Extensions {
		result := "Ready"
		if !extension.Ready {
			result = "Not ready: " + cmp.Or(extension.Message, extension.Reason)
		}
		extensions = append(extensions, extension.Type+": "+result)
	}
	if len(installed) == 0 {
		installed = []string{"nothing"}
	}

	display.Say(out, "Shoot %s: %s", e.Shoot, e.Verdict)
	var exceptions []string
	for _, exception := range e.Exceptions {
		exceptions = append(exceptions, exception.Describe("this shoot"))
	}
	section(out, "Holds, pins and drift", exceptions)
	section(out, "Tenants", e.TenantLines())
	section(out, "Needed, but not installed", missing)
	section(out, "Installed", installed)
	section(out, "Extensions", extensions)
	section(out, "Not wanted here", unwanted)
}

// TenantLines says who has the shoot, or had it.
func (e *Explanation) TenantLines() (lines []string) {
	for _, tenant := range e.Tenants {
		lines = append(lines, fmt.Sprintf("ShootBinding %s: %s", tenant.Binding, tenant.Tenancy))
	}
	if e.Released != nil {
		lines = append(lines, fmt.Sprintf("released by %s, whose things may be left; `trellis offer` opens it to all tenants again", *e.Released))
	}
	if e.ReservedFor != "" {
		lines = append(lines, "reserved for namespace "+e.ReservedFor)
	}
	return lines
}

func section(out io.Writer, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	display.Say(out, "")
	display.Say(out, "%s:", title)
	for _, line := range lines {
		display.Say(out, "  %s", line)
	}
}

// Note is a remark on an installation, such as why it is there.
type Note struct{ Label, Text string }

// Remarks returns an installation's verdict and notes, which say nothing twice.
func (i *Installation) Remarks() (verdict state.Verdict, notes []Note) {
	if verdict = i.Verdict; (verdict.State == state.Deleting || verdict.State == state.Held) && i.Hold != nil {
		// The hold says it better.
		verdict = state.Verdict{State: verdict.State}
	}
	// A held release keeps the reasons that it had, which no longer hold.
	if verdict.State != state.Held {
		for _, reason := range i.Reasons {
			notes = append(notes, Note{"because", reason.Message})
		}
	}
	said := map[string]bool{verdict.Message: true}
	add := func(label string, cause *Cause) {
		if cause != nil && !said[cause.Message] {
			said[cause.Message] = true
			notes = append(notes, Note{label, cause.Message})
		}
	}
	add("problem", i.Fault)
	add("rollout", i.Rollout)
	add("held", i.Hold)
	add("required", i.Required)
	return verdict, notes
}

func (i *Installation) lines() []string {
	subject := i.Source.Name
	if i.Source.Kind != install.KindControllerRegistration {
		subject = i.Source.Kind + " " + subject
	}
	if i.RunningVersion != "" {
		subject += " " + i.RunningVersion
	}
	verdict, notes := i.Remarks()
	lines := []string{fmt.Sprintf("%s (release %s): %s", subject, i.Release, verdict)}
	for _, note := range notes {
		lines = append(lines, fmt.Sprintf("  %-9s %s", note.Label+":", note.Text))
	}
	return lines
}
