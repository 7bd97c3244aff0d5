package installation

import (
	"testing"
	"time"

	helm "helm.sh/helm/v4/pkg/release/common"

	"github.com/trellis-hub/trellis/internal/release"
)

func TestClassify(t *testing.T) {
	const me, wanted = "me", "wanted"
	now := time.Unix(1e9, 0)
	record := func(status helm.Status, installation, applied string) release.Record {
		return release.Record{Status: status, Installation: installation, Applied: applied, Changed: now}
	}
	longAgo := func(r release.Record) release.Record {
		r.Changed = now.Add(-handWorkGrace)
		return r
	}
	type records = []release.Record
	good := record(helm.StatusDeployed, me, wanted)

	for _, row := range []struct {
		why     string
		records records
		goal    string
		want    state
	}{
		{"nothing is there", nil, wanted, absent},
		{"a kept history holds nothing, whoever made it", records{record(helm.StatusUninstalled, "", "")}, wanted, absent},
		{"all is done", records{record(helm.StatusFailed, me, "older"), good}, wanted, current},
		{"other content", records{good}, "newer", outdated},
		{"an upgrade or rollback by hand", records{good, record(helm.StatusDeployed, me, "")}, wanted, outdated},
		{"no digest never equals no goal", records{record(helm.StatusDeployed, me, "")}, "", outdated},

		{"installed by hand", records{record(helm.StatusDeployed, "", "")}, wanted, foreign},
		{"installed for another Shoot object, from the same content", records{record(helm.StatusDeployed, "other", wanted)}, wanted, foreign},
		{"somebody's failed install is still theirs", records{record(helm.StatusFailed, "", "")}, wanted, foreign},
		{"and so is one that was cut off", records{longAgo(record(helm.StatusPendingInstall, "", ""))}, wanted, foreign},
		{"installed by hand over our kept history", records{record(helm.StatusSuperseded, me, wanted), record(helm.StatusDeployed, "", "")}, wanted, foreign},

		{"the hub was killed in an install", records{record(helm.StatusPendingInstall, me, wanted)}, wanted, unsettled},
		{"the hub was killed in an upgrade", records{good, record(helm.StatusPendingUpgrade, me, "newer")}, "newer", unsettled},
		{"going back after a failure must undo its half", records{good, record(helm.StatusFailed, me, "newer")}, wanted, unsettled},
		{"the hub's own uninstall goes on at once", records{record(helm.StatusUninstalling, me, wanted)}, uninstallGoal, unsettled},
		{"a reinstall takes over from the hub's own uninstall", records{{Status: helm.StatusUninstalling, Installation: me, HubUninstalls: true, Changed: now}}, wanted, unsettled},

		{"somebody is upgrading", records{good, record(helm.StatusPendingUpgrade, me, "")}, wanted, busy},
		{"somebody is rolling back, which an uninstall awaits too", records{good, record(helm.StatusPendingRollback, me, "")}, uninstallGoal, busy},
		{"somebody is uninstalling", records{record(helm.StatusUninstalling, me, wanted)}, wanted, busy},
		{"somebody's upgrade was cut off", records{good, longAgo(record(helm.StatusPendingUpgrade, me, ""))}, wanted, unsettled},
	} {
		t.Run(row.why, func(t *testing.T) {
			if got := classify(release.History{Records: row.records}, me, row.goal, now); got != row.want {
				t.Errorf("got state %d, want %d", got, row.want)
			}
		})
	}
}
