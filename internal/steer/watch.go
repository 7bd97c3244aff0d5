package steer

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Watch shows the waves until the latest run has ended. It returns the last report, also with
// the error of a run that did not complete. The report is nil if there was nothing to see.
func (s *Subject) Watch(ctx context.Context, c client.WithWatch, progress *display.Progress) (*Report, error) {
	name, deployment := s.Registration.Name, s.Registration.Spec.Deployment.DeploymentRef
	m := mirror.New(c)
	registrations := mirror.Add(m, &install.ControllerRegistration{}, &install.ControllerRegistrationList{}, mirror.Named(client.ObjectKey{Name: name}))
	deployments := mirror.Add(m, &install.ControllerDeployment{}, &install.ControllerDeploymentList{}, mirror.Named(client.ObjectKey{Name: deployment.Name}))
	records := mirror.Add(m, &install.Rollout{}, &install.RolloutList{}, mirror.Named(client.ObjectKey{Name: name}))
	installations := mirror.Add(m, &install.ControllerInstallation{}, &install.ControllerInstallationList{}, platform.InstallationsOf(name))

	var last *Report
	err := m.Until(ctx, func() (bool, error) {
		live := &Subject{Registration: registrations.One(), deployment: deployments.One(), installations: platform.FromRegistration(installations.List())}
		switch r := live.Registration; {
		case r == nil || r.UID != s.Registration.UID:
			return false, fmt.Errorf("%s was uninstalled", name)
		case r.Spec.Deployment.DeploymentRef != deployment:
			return false, fmt.Errorf("%s now uses another deployment: run this again", name)
		}
		if record := records.One(); record != nil {
			live.record = record.Spec
		}
		last = live.Report()
		progress.Show(last.Standing(), last.rows())
		return live.hasEnded(last)
	})
	if errors.Is(err, context.DeadlineExceeded) && last != nil {
		err = fmt.Errorf("timed out watching %s: %s", name, last.Standing())
	}
	return last, err
}

// hasEnded also ends a watch where only an edit can bring the run on. It waits for an approval or a resume.
func (s *Subject) hasEnded(report *Report) (bool, error) {
	r, run := s.Registration, report.Run
	switch {
	case r.DeletionTimestamp != nil:
		return false, fmt.Errorf("%s is being uninstalled", r.Name)
	case common.HasFlag(r, common.AnnotationPaused), s.deployment != nil && common.HasFlag(s.deployment, common.AnnotationPaused):
		return false, fmt.Errorf("%s is paused: %s", r.Name, report.Cause())
	case report.State == state.Pending:
		return false, nil
	}
	current := run != nil && run.Revision == s.goal()
	if current && (run.Phase != r.Status.Rollout.Phase || run.Number != s.record.Runs[len(s.record.Runs)-1].Number) {
		// The record and the status are written, and watched, one after the other.
		return false, nil
	}
	// The hub keeps a run open while undoing an edit could bring shoots back into it. All others have its revision.
	if current && report.State == state.Held {
		return true, nil
	}
	// It also keeps one open for a wave of read-only shoots.
	if current && report.State == state.Ready && report.Shoots.ReadOnly > 0 {
		return true, nil
	}
	// A complete run may have left tolerated failures behind.
	if current && run.Phase == install.PhaseComplete && (report.State != state.Failed || report.Reason == install.ReasonShootsFailed) {
		return true, nil
	}
	if report.State == state.Failed {
		return false, fmt.Errorf("%s failed: %s", r.Name, report.Cause())
	}
	return false, nil
}

// rows has one for the run, and one for each wave.
func (r *Report) rows() []display.Row {
	if r.Run == nil {
		return nil
	}
	rows := []display.Row{{Name: fmt.Sprintf("run %d", r.Run.Number), State: string(r.Run.Phase), Detail: "revision " + r.Run.Revision}}
	for i, wave := range r.Waves {
		detail := fmt.Sprintf("%d of %s healthy", wave.Healthy, display.Count(int(wave.Shoots), "shoot"))
		for _, part := range []struct {
			count int32
			word  string
		}{{wave.Moving, "moving"}, {wave.Failed, "failed"}, {wave.Away, "away"}} {
			if part.count > 0 {
				detail += fmt.Sprintf(", %d %s", part.count, part.word)
			}
		}
		rows = append(rows, display.Row{Name: "wave " + wave.Name, State: r.WaveState(i), Detail: detail, Done: wave.Passed})
	}
	return rows
}
