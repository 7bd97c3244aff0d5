package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/steer"
	"github.com/trellis-hub/trellis/internal/view/overview"
)

// testWholeHold is a step of TestFleet.
func testWholeHold(t *testing.T, s session) {
	const upgrade = "install gitops " + hello + " --set replicas=3 --timeout 2m"
	wantRevision := func(want int32) {
		t.Helper()
		var status overview.Overview
		if s.decode("status -o json", &status); status.Installs[0].Releases[0].HelmRevision != want {
			t.Fatalf("want Helm revision %d in %+v", want, status)
		}
	}
	s.expect(0, "hold eu --for 1h --reason 502s", "leaves every release on eu alone", "trellis unhold eu\n")
	s.expect(0, "hold default/eu --for 2d --reason 502s", "trellis unhold default/eu\n")
	s.expect(0, "status", "everything on eu: held until", "502s")
	s.expect(0, "unhold eu gitops", "no hold for gitops", "The whole shoot is still held")
	s.expect(0, upgrade)
	sandboxtest.Eventually(t, func() error {
		var report steer.Report
		if s.decode("rollout status gitops -o json", &report); report.Reason != "NoHealthySuccess" {
			return fmt.Errorf("the status is %+v", report)
		}
		return nil
	})
	wantRevision(1)

	s.expect(0, "unhold eu", "has ended")
	s.expect(0, upgrade+" --wait", "gitops is ready")
	wantRevision(2)
}

// testUnconfirmedHold is a step of TestFleet.
func testUnconfirmedHold(t *testing.T, s session) {
	s.expect(1, "hold eu gitops --for 1s", "ended before the hub confirmed it")
	if stdout, stderr := s.run(1, "hold eu gitops --for 1h"); stdout != "" || !strings.Contains(stderr, "stored but not yet confirmed") {
		t.Errorf("it says:\n%s%s", stdout, stderr)
	}
	s.expect(0, "status", "gitops on eu: held until")
}
