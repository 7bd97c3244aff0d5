package state

import (
	"slices"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// arriving are the reasons of a shoot that is on its way into the fleet.
var arriving = []string{"Connecting", "AwaitingJoin", "WaitingForControlPlane"}

// OfConnection looks past a pause, during which the hub keeps a shoot's connection and reports on it.
func OfConnection(shoot *fleet.Shoot) Verdict { return ofConditions(shoot) }

// OfShoot is Of, but a pause does not hide that the shoot is lost.
func OfShoot(shoot *fleet.Shoot) Verdict {
	if connection := OfConnection(shoot); common.HasFlag(shoot, common.AnnotationPaused) && IsLost(connection) {
		return connection
	}
	return Of(shoot)
}

// IsLost reports whether a shoot's verdict says that the hub cannot use it, although it should.
func IsLost(shoot Verdict) bool {
	return shoot.State == Failed || shoot.State == Progressing && !slices.Contains(arriving, shoot.Reason)
}

// TenancyOf says how a shoot's tenants have it, which is the same for all of them. It is empty without any.
func TenancyOf(shoot *fleet.Shoot) fleet.Tenancy {
	for _, held := range tenancy.Marks(shoot) {
		return held
	}
	return ""
}
