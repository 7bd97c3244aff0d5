package overview

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Print writes an overview for people. It leaves out the given namespace in
// shoots' names, and says noShoots if there are none.
func (o *Overview) Print(out io.Writer, namespace, noShoots string) {
	short := func(shoot string) string { return strings.TrimPrefix(shoot, namespace+"/") }

	if len(o.Shoots) == 0 {
		display.Say(out, "%s", noShoots)
	} else {
		rows := [][]string{{"SHOOT", "STATE", "KUBERNETES", "LABELS"}}
		for _, s := range o.Shoots {
			rows = append(rows, []string{short(s.Namespace + "/" + s.Name), s.stateText(), s.KubernetesVersion, labels.FormatLabels(s.Labels)})
		}
		display.Table(out, rows)
	}

	display.Say(out, "")
	if len(o.Installs)+len(o.Services) == 0 {
		display.Say(out, "Nothing is installed. To put a chart on every shoot: trellis install NAME CHART")
	}
	if len(o.Installs) > 0 {
		rows := [][]string{{"INSTALL", "STATE", "CHART", "VERSION", "READY", "SELECTOR"}}
		for _, i := range o.Installs {
			var chart, version string
			if i.Chart != nil {
				chart, version = i.Chart.Name, i.Chart.Version
			}
			rows = append(rows, []string{i.Name, i.stateText(), chart, version, i.readyText(), i.reach()})
		}
		display.Table(out, rows)
	}

	if len(o.Services) > 0 {
		if len(o.Installs) > 0 {
			display.Say(out, "")
		}
		rows := [][]string{{"SERVICE", "SHOOT", "STATE", "VERSION"}}
		for _, s := range o.Services {
			rows = append(rows, []string{s.Source.Kind + "/" + s.Source.Name, short(s.Shoot), string(s.State), s.RunningVersion})
		}
		display.Table(out, rows)
	}

	if len(o.Exceptions) > 0 {
		display.Say(out, "")
		display.Say(out, "Holds, pins and drift:")
	}
	for _, e := range o.Exceptions {
		display.Say(out, "  %s", e.Describe(short(e.Shoot)))
	}

	var released []string
	for _, s := range o.Shoots {
		if s.Tenancy == tenancyReleased {
			released = append(released, short(s.Namespace+"/"+s.Name))
		}
	}
	if len(released) > 0 {
		display.Say(out, "")
		display.Say(out, "Given back by tenants: %s. Clean each, and return it to its pool with `trellis offer SHOOT`.", display.Some(released))
	}

	o.printProblems(out, short)
}

// printProblems gives a shoot that is away one line, and not one more for each of its releases.
func (o *Overview) printProblems(out io.Writer, short func(shoot string) string) {
	if len(o.Problems) > 0 {
		display.Say(out, "")
		display.Say(out, "Not ready:")
	}
	away, waiting := map[string]bool{}, map[string][]string{}
	for _, p := range o.Problems {
		away[p.Shoot] = away[p.Shoot] || p.isOfShoot()
	}
	waits := func(p Problem) bool {
		return away[p.Shoot] && p.Install != "" && p.Reason == reasonShootNotReady && p.State == state.Progressing
	}
	for _, p := range o.Problems {
		if waits(p) {
			waiting[p.Shoot] = append(waiting[p.Shoot], p.Install)
		}
	}
	for _, p := range o.Problems {
		if !waits(p) {
			display.Say(out, "  %s", p.describe(short(p.Shoot)))
		}
		if installs := waiting[p.Shoot]; p.isOfShoot() && len(installs) > 0 {
			display.Say(out, "    waiting for it: %s", display.Some(installs))
		}
	}
}

const reasonShootNotReady = "ShootNotReady"

func (p Problem) isOfShoot() bool { return p.Install == "" && p.Object == "" && p.Condition == "" }

func (s *Shoot) stateText() string {
	if s.ReadOnly {
		return string(s.State) + " (read-only)"
	}
	if s.Tenancy == "" {
		return string(s.State)
	}
	return fmt.Sprintf("%s (%s)", s.State, s.Tenancy)
}

// stateText adds what the state leaves out about the rollout.
func (i *Install) stateText() string {
	switch {
	case i.State == state.Failed && i.Rollout != nil && i.Reason == string(i.Rollout.Phase):
		return fmt.Sprintf("%s (%s)", i.State, i.Reason)
	case i.RolloutPaused && i.State != state.Paused:
		return string(i.State) + " (rollout paused)"
	}
	return string(i.State)
}

// readyText counts apart the shoots that run an earlier revision, since none ready would read as an outage.
func (i *Install) readyText() string {
	text, behind := fmt.Sprintf("%d/%d", i.Shoots.Ready, i.Shoots.Wanted), 0
	for _, release := range i.Releases {
		if release.Reason == state.ReasonNotUpdated && release.RunningVersion != "" {
			behind++
		}
	}
	if behind == 0 {
		return text
	}
	return fmt.Sprintf("%s (%d on an earlier revision)", text, behind)
}

// reach says which shoots get an install.
func (i *Install) reach() string {
	if i.Policy == install.PolicyOnDemand {
		return strings.TrimSpace("<on demand> " + i.Selector)
	}
	return cmp.Or(i.Selector, "<all>")
}

func (p Problem) describe(shoot string) string {
	subject := p.Install + " on " + shoot
	switch {
	case p.Object != "" && p.Shoot == "":
		subject = p.Object
	case p.Object != "":
		subject = p.Object + " on " + shoot
	case p.Install == "":
		subject = "shoot " + shoot
	case p.Shoot == "":
		subject = "install " + p.Install
	}
	if p.WantedVersion != "" && p.WantedVersion != p.RunningVersion && p.State != state.Deleting {
		subject += fmt.Sprintf(" (wants %s, runs %s)", p.WantedVersion, cmp.Or(p.RunningVersion, "nothing"))
	}
	if p.State == state.Pending {
		return subject + ": no status for the current spec yet; if that lasts, check that a hub is running"
	}
	return subject + ": " + p.String()
}
