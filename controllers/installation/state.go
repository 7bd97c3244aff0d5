package installation

import (
	"slices"
	"time"

	helm "helm.sh/helm/v4/pkg/release/common"

	"github.com/trellis-hub/trellis/internal/release"
)

// handWorkGrace is how long somebody's helm command is left alone before it counts as cut off.
const handWorkGrace = 10 * time.Minute

// state is how a release in a shoot stands to its installation. After a restart it is simply found again.
type state int

const (
	// absent: there is no release.
	absent state = iota
	// foreign: somebody else installed it.
	foreign
	// busy: somebody is running helm on it.
	busy
	// unsettled: the last action failed or was cut off, so it must be run again.
	unsettled
	// outdated: it is deployed, but from other content, or by hand.
	outdated
	// current: it is deployed from the wanted content.
	current
)

func classify(history release.History, installation, goal string, now time.Time) state {
	last := history.Last()
	switch {
	case last == nil, last.Status == helm.StatusUninstalled:
		return absent
	case last.Installation != installation:
		return foreign
	case last.Unfinished() && isByHand(*last, goal) && now.Sub(last.Changed) < handWorkGrace:
		return busy
	case last.Status != helm.StatusDeployed:
		return unsettled
	case last.Applied == "" || last.Applied != goal:
		return outdated
	}
	return current
}

// isOverwritten reports whether the hub has deployed the goal, and somebody's helm command has since put something else there.
func isOverwritten(history release.History, goal string) bool {
	if last := history.Last(); last == nil || last.Applied != "" || last.Status != helm.StatusDeployed {
		return false
	}
	for _, record := range slices.Backward(history.Records) {
		if record.Applied != "" {
			return record.Applied == goal && record.Status == helm.StatusSuperseded
		}
	}
	return false
}

// isByHand tells somebody's unfinished action from the hub's. An uninstall keeps the labels of the record that it removes.
func isByHand(record release.Record, goal string) bool {
	if record.Status == helm.StatusUninstalling {
		return goal != uninstallGoal && !record.HubUninstalls
	}
	return record.Applied == ""
}
