package extension

import (
	"maps"
	"slices"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

// step is what to do about one type of extension.
type step int

const (
	// leave: nothing is known to want it or to be rid of it.
	leave step = iota
	// update: it is wanted, but has no controller to create it for.
	update
	// deliver: it is wanted, and its primary is installed.
	deliver
	// await: the Shoot no longer names it, and demand has yet to say whether it stays as an automatic one.
	// Delivering it now would take away the configuration and credentials that its removal needs.
	await
	// withdraw: it is known to be unwanted.
	withdraw
)

// typesOf returns every type that a shoot names, has a controller for, or has reported on.
func typesOf(shoot *fleet.Shoot, installations []install.ControllerInstallation) []string {
	found := map[string]bool{}
	for _, extension := range shoot.Spec.Extensions {
		found[extension.Type] = true
	}
	for _, status := range shoot.Status.Extensions {
		found[status.Type] = true
	}
	for i := range installations {
		for _, duty := range installations[i].Spec.Serves {
			if duty.Kind == extensions.KindExtension {
				found[duty.Type] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// stepFor learns of automatic extensions from the installations' reasons. An installation
// that is missing, as in a restore, says nothing, and so nothing is withdrawn for it.
func stepFor(extensionType string, shoot *fleet.Shoot, installations []install.ControllerInstallation) step {
	pair := install.Pair{Kind: extensions.KindExtension, Type: extensionType}
	var known, demanded, wanted, served bool
	for i := range installations {
		installation := &installations[i]
		known = known || slices.ContainsFunc(installation.Spec.Serves, func(duty install.Duty) bool { return duty.Pair == pair })
		demanded = demanded || demand.ExistsFor(installation, pair)
		wanted = wanted || slices.ContainsFunc(installation.Spec.Reasons, func(reason install.Reason) bool {
			return reason.Cause == install.CauseAutoEnabled && reason.Resource != nil && *reason.Resource == pair
		})
		served = served || demand.Serves(installation, pair)
	}
	entry := specOf(extensionType, shoot)
	if entry != nil {
		wanted = !entry.Disabled
	}
	switch staying := shoot.DeletionTimestamp.IsZero(); {
	case staying && wanted && served:
		return deliver
	case staying && wanted:
		return update
	case staying && demanded && entry == nil:
		return await
	case known:
		return withdraw
	}
	return leave
}

func specOf(extensionType string, shoot *fleet.Shoot) *fleet.Extension {
	for i := range shoot.Spec.Extensions {
		if shoot.Spec.Extensions[i].Type == extensionType {
			return &shoot.Spec.Extensions[i]
		}
	}
	return nil
}
