package installer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const pinnedRow = "Pinned"

// outcome is how far the hub has come with an install.
type outcome struct {
	// state is Pending until the hub has reported anything, and ends as Ready or Failed.
	state   state.State
	summary string
	rows    []display.Row
	// held are the installations whose removal waits for approval, once the rest is Ready.
	held []*install.ControllerInstallation
}

// judge takes only the status that describes the objects as they were written.
func judge(written, live pair, installations []*install.ControllerInstallation) outcome {
	if problem := overtaken(written, live); problem != "" {
		return outcome{state: state.Failed, summary: problem}
	}
	deployment, registration := state.Of(live.deployment), state.Of(live.registration)
	switch {
	case deployment.State == state.Paused && live.deployment.Status.IsTrue(common.ConditionReady, live.deployment.Generation):
	case deployment.State == state.Paused:
		return outcome{state: state.Failed, summary: "its ControllerDeployment is paused: " + deployment.Cause()}
	case deployment.State == state.Failed:
		return outcome{state: state.Failed, summary: deployment.Cause()}
	case deployment.State != state.Ready:
		return outcome{state: deployment.State, summary: cmp.Or(deployment.Cause(), "waiting for the hub")}
	}
	if registration.State == state.Paused {
		return outcome{state: state.Failed, summary: "its ControllerRegistration is paused: " + registration.Cause()}
	}

	revision, status := live.deployment.Status.RevisionRef, live.registration.Status
	o := outcome{state: state.Progressing, summary: "waiting for the hub"}
	// The echo of a stalled deployment outlasts it by a moment, even at the right revision if the change goes back to the last valid one.
	if registration.State == state.Pending || state.HasUnseenRequest(live.registration) || registration.Reason == install.ReasonDeploymentInvalid || !state.Same(status.RevisionRef, revision) {
		o.rows = shootRows(installations, revision, nil)
		return o
	}
	o.state, o.summary = registration.State, countsText(status)
	o.rows = shootRows(installations, revision, status.Failures)
	switch {
	case state.IsStopped(live.registration):
		// No other shoot is going to get the revision, so only those that failed are of interest.
		o.rows = stoppedRows(o.rows, status.Failures)
		o.summary = state.WithoutFailures(registration.Cause(), firstShown(o.rows))
	case registration.Reason == install.ReasonRemovalHeld:
		o.state = state.Ready
		o.held = slices.DeleteFunc(slices.Clone(installations), func(i *install.ControllerInstallation) bool { return i.Spec.Removal == nil })
	case o.state == state.Failed && len(status.Failures) == 0, state.IsWait(registration.Reason):
		o.summary = registration.Cause()
	}
	if o.state == state.Progressing && len(installations) < int(status.Shoots.Wanted) && registration.Message != "" && unfinished(o.rows) == "" {
		// A shoot that waits for a dependency has no installation, and so no row.
		o.summary = registration.Message
	}
	if o.state == state.Ready {
		// The watch of installations may be a moment behind that of the registration.
		o.rows = slices.DeleteFunc(o.rows, func(row display.Row) bool { return row.State == string(state.Deleting) })
		for i, row := range o.rows {
			if row.State != string(state.Held) && row.State != pinnedRow {
				o.rows[i] = display.Row{Name: row.Name, State: string(state.Ready), Done: true}
			}
		}
	}
	return o
}

// overtaken says why the objects are no longer those that were written.
func overtaken(written, live pair) string {
	switch {
	case live.deployment == nil || live.deployment.UID != written.deployment.UID || live.deployment.DeletionTimestamp != nil:
		return "its ControllerDeployment was deleted"
	case live.registration == nil || live.registration.UID != written.registration.UID || live.registration.DeletionTimestamp != nil:
		return "its ControllerRegistration was deleted"
	case live.deployment.Generation != written.deployment.Generation || live.registration.Generation != written.registration.Generation:
		return "someone else changed it in the meantime"
	}
	return ""
}

// stoppedRows puts the failure that ended a run first, and closes the rows that still waited for it.
func stoppedRows(rows []display.Row, failures []install.ShootFailure) []display.Row {
	for i, row := range rows {
		if row.State == string(state.Pending) {
			rows[i] = display.Row{Name: row.Name, State: "Not updated", Done: true}
		}
	}
	if first := slices.IndexFunc(rows, func(row display.Row) bool { return len(failures) > 0 && row.Name == failures[0].Shoot }); first > 0 {
		return slices.Concat(rows[first:first+1], rows[:first], rows[first+1:])
	}
	return rows
}

// firstShown is the one failure that an error is sure to list. A shoot can have two, and its row has only the last.
func firstShown(rows []display.Row) []install.ShootFailure {
	if len(rows) == 0 || rows[0].Done {
		return nil
	}
	return []install.ShootFailure{{Shoot: rows[0].Name, Message: rows[0].Detail}}
}

func countsText(status install.ControllerRegistrationStatus) string {
	shoots, held := status.Shoots, cmp.Or(status.Removals, &install.HeldRemovals{}).Count
	text := fmt.Sprintf("%d of %s ready", shoots.Ready, display.Count(int(shoots.Wanted), "shoot"))
	if shoots.Failed > 0 {
		text += fmt.Sprintf(", %d failed", shoots.Failed)
	}
	if shoots.Pinned > 0 {
		text += fmt.Sprintf(", %d pinned", shoots.Pinned)
	}
	if shoots.ReadOnly > 0 {
		text += fmt.Sprintf(", %d read-only", shoots.ReadOnly)
	}
	if shoots.Removing > held {
		text += fmt.Sprintf(", %d still uninstalling", shoots.Removing-held)
	}
	if held > 0 {
		text += ", " + display.Count(int(held), "removal") + " held"
	}
	return text
}

// shootRows adds the failures that no installation shows, such as conflicts.
func shootRows(installations []*install.ControllerInstallation, revision *common.Reference, failures []install.ShootFailure) []display.Row {
	rows := map[string]display.Row{}
	for _, i := range installations {
		row := installationRow(i, state.OfInstallation(i, revision))
		rows[row.Name] = row
	}
	for _, failure := range failures {
		rows[failure.Shoot] = display.Row{Name: failure.Shoot, State: string(state.Failed), Detail: cmp.Or(failure.Message, failure.Reason)}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b display.Row) int { return cmp.Compare(a.Name, b.Name) })
}

func installationRow(i *install.ControllerInstallation, verdict state.Verdict) display.Row {
	row := display.Row{Name: state.ShootOf(i), State: string(verdict.State), Detail: verdict.Cause(), Done: verdict.State == state.Ready}
	if pin := i.Spec.Pin; pin != nil && verdict.State == state.Ready {
		row.State, row.Detail = pinnedRow, incident.DescribePin(pin)
	}
	if verdict.State == state.Deleting || verdict.State == state.Held {
		// The shoot may have a second row, for the release that replaces this one.
		row.Name += " (" + i.Spec.Release.String() + ")"
	}
	return row
}

// unfinished lists the rows that are not done, the failed ones first.
func unfinished(rows []display.Row) string {
	var failed, waiting []string
	for _, row := range rows {
		line := row.Name + ": " + cmp.Or(row.Detail, row.State)
		switch {
		case row.State == string(state.Failed):
			failed = append(failed, line)
		case !row.Done:
			waiting = append(waiting, line)
		}
	}
	return display.Bullets(slices.Concat(failed, waiting))
}
