package rollout

import (
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
)

func TestNobodyWaitsForReadOnlyShoots(t *testing.T) {
	for _, row := range []struct {
		why        string
		counts     install.ShootCounts
		wait, want string
	}{
		{"the last wave has no other", install.ShootCounts{Wanted: 2, Ready: 1, ReadOnly: 1}, rollout.WaitNoSuccess, "RolledOut"},
		{"nor is there anything to approve", install.ShootCounts{Wanted: 2, Ready: 1, ReadOnly: 1}, rollout.WaitApproval, "RolledOut"},
		{"a soak still counts", install.ShootCounts{Wanted: 2, Ready: 1, ReadOnly: 1}, rollout.WaitSoak, rollout.WaitSoak},
		{"a read-only canary proves nothing for the rest", install.ShootCounts{Wanted: 2, Progressing: 1, ReadOnly: 1}, rollout.WaitNoSuccess, rollout.WaitNoSuccess},
		{"with no other shoot, nothing runs", install.ShootCounts{Wanted: 1, ReadOnly: 1}, rollout.WaitNoSuccess, "ShootsReadOnly"},
	} {
		counted := tally{counts: row.counts, working: row.counts.Progressing}
		if got := counted.outcome("app", &rollout.Decision{Wait: &rollout.Wait{Reason: row.wait}}, nil); got.Reason != row.want {
			t.Errorf("%s: got %s, want %s", row.why, got.Reason, row.want)
		}
	}
}
