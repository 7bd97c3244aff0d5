package steer

import (
	"fmt"
	"slices"
	"strconv"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Undo returns the request to take the latest run back, or says why that would do nothing.
func (s *Subject) Undo() (install.Run, Annotation, error) {
	run, err := s.latestRun()
	switch {
	case err != nil:
	case state.GoesBack(run.Phase):
		err = fmt.Errorf("nothing to undo: run %d is %s, so its shoots are already back or on their way", run.Number, run.Phase)
	case !s.hasWayBack(run):
		err = fmt.Errorf("nothing to undo: no shoot has an earlier healthy revision than %s; to remove it, run `trellis uninstall %s`", run.Revision, s.Registration.Name)
	}
	return run, Annotation{install.AnnotationUndo, strconv.Itoa(int(run.Number))}, err
}

// Retry returns the request to try the latest run's revision again, or says why that would do nothing.
func (s *Subject) Retry() (install.Run, Annotation, error) {
	run, err := s.latestRun()
	if err == nil && !state.HasStopped(run.Phase) {
		err = fmt.Errorf("nothing to retry: run %d is %s, and not halted, rolled back or undone", run.Number, run.Phase)
	}
	return run, Annotation{install.AnnotationRetry, strconv.Itoa(int(run.Number))}, err
}

// Expedite returns the request to hurry the latest run, or says why that would do nothing.
func (s *Subject) Expedite(reason string) (install.Run, Annotation, error) {
	run, err := s.latestRun()
	switch {
	case err != nil:
	case s.goal() == "":
		err = fmt.Errorf("the deployment's latest change has no revision yet, and run %d is for an earlier one: see `trellis rollout status %s`", run.Number, s.Registration.Name)
	case state.HasStopped(run.Phase):
		err = fmt.Errorf("nothing to expedite: run %d is %s; change the deployment, or run `trellis rollout retry %s` first", run.Number, run.Phase, s.Registration.Name)
	}
	return run, Annotation{install.AnnotationExpedite, incident.FormatExpedite(run.Number, reason)}, err
}

// latestRun is the only one that the hub takes requests for.
func (s *Subject) latestRun() (install.Run, error) {
	name, runs := s.Registration.Name, s.record.Runs
	switch {
	case s.Registration.DeletionTimestamp != nil:
		return install.Run{}, fmt.Errorf("%s is being uninstalled", name)
	case len(runs) == 0:
		return install.Run{}, fmt.Errorf("%s has no run yet: see `trellis rollout status %[1]s`", name)
	}
	run := runs[len(runs)-1]
	if goal := s.goal(); goal != "" && goal != run.Revision {
		return run, fmt.Errorf("the deployment has changed since run %d, and the hub has yet to start the next: see `trellis rollout status %s`", run.Number, name)
	}
	return run, nil
}

// goal returns the revision that the deployment's spec has, or "" if that is not known.
func (s *Subject) goal() string {
	if d := s.deployment; d != nil && d.Status.RevisionRef != nil && state.Of(d).State == state.Ready {
		return d.Status.RevisionRef.Name
	}
	return ""
}

// hasWayBack reports whether an undo leaves any shoot on an earlier healthy revision.
func (s *Subject) hasWayBack(run install.Run) bool {
	// A shoot that joined with the run's revision goes to the one that the fleet had before.
	fleetHadOne := slices.ContainsFunc(s.record.Runs, func(earlier install.Run) bool {
		return earlier.Phase == install.PhaseComplete && earlier.Revision != run.Revision && !slices.Contains(s.record.BadRevisions, earlier.Revision)
	})
	return slices.ContainsFunc(s.installations, func(i *install.ControllerInstallation) bool {
		switch {
		case i.Spec.RevisionRef == nil || i.Spec.Removal != nil || len(i.Spec.Reasons) == 0:
			return false
		case i.Spec.RevisionRef.Name != run.Revision:
			return i.Status.LastHealthy != nil
		}
		return fleetHadOne || i.Spec.Move != nil && i.Spec.Move.Previous != ""
	})
}
