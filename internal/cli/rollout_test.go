package cli

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/steer"
)

// testRollout is a step of TestFleet.
func testRollout(platform client.Client) func(*testing.T, session) {
	return func(t *testing.T, s session) {
		const apply, watch = "install web " + hello + " --timeout 2m ", "rollout status web --watch --timeout 2m"
		s.expect(1, "rollout status web", "no install called")
		s.expect(0, apply+"--wait")
		s.expect(1, "rollout undo web", "no shoot has an earlier healthy revision")
		s.expect(1, "rollout retry web", "nothing to retry")
		s.expect(1, "rollout approve web", "nothing to approve")

		s.expect(0, "rollout pause web", "is paused")
		s.expect(0, apply+"--set message=two", "rollout resume web")
		s.expect(0, "rollout resume web", "is resumed")
		s.expect(0, watch, "Run 2 of web is Complete")

		s.expect(0, "rollout undo web", "still names the bad revision")
		s.expect(1, watch, "was undone")
		s.expect(1, "rollout undo web", "already back")
		s.expect(1, apply+"--set message=two --wait", "rollout retry web")
		s.expect(0, "why eu", "rollout:  run 2 is Undone")
		s.expect(0, "status", "Failed (Undone)", "install web: ")
		s.expect(0, "rollout retry web", "as run 3")
		s.expect(0, apply+"--set message=two --wait", "web is ready")

		registration := &install.ControllerRegistration{}
		registration.Name = "web"
		check(t, platform.Patch(t.Context(), registration, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"rollout":{"waves":[{"name":"prod","approval":"Manual"}]}}}`))))
		s.expect(0, apply)
		waitFor(s, func(r steer.Report) bool { return r.AwaitingApproval == "prod" })
		s.expect(0, "rollout approve web", "Wave prod of web is approved", install.AnnotationApproveWaves)
		s.expect(0, watch, "wave prod: Passed")

		var history steer.History
		s.decode("rollout history web -o json", &history)
		var phases []install.Phase
		for _, run := range history.Runs {
			phases = append(phases, run.Phase)
		}
		if want := []install.Phase{install.PhaseComplete, install.PhaseUndone, install.PhaseComplete, install.PhaseComplete}; !slices.Equal(phases, want) {
			t.Errorf("the runs are %v, want %v", phases, want)
		}

		s.expect(0, apply+"-l env=typo --wait", "keep running until approved", "1 removal held", "web is ready")
		s.expect(0, "status", "web on eu: Held")
		waitFor(s, func(r steer.Report) bool { return len(r.Removals) == 1 })
		s.expect(1, "rollout approve web", "default/eu", "add --yes")
		s.expect(0, "rollout approve web --yes", "1 release is approved")
		waitFor(s, func(r steer.Report) bool { return r.Shoots.Removing == 0 })
		s.expect(0, "uninstall web --yes --wait", "no release")
	}
}

func waitFor(s session, holds func(steer.Report) bool) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, func() error {
		var report steer.Report
		if s.decode("rollout status web -o json", &report); !holds(report) {
			return fmt.Errorf("the status is %+v", report)
		}
		return nil
	})
}
