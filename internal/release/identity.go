package release

import (
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// contentFormat must stay as it is: another digest upgrades every release of the fleet.
const contentFormat = "content/v1"

// ContentDigest is the Digest of a chart and its completed values.
func ContentDigest(chartDigest, inputsDigest string) string {
	return names.Digest(contentFormat, chartDigest, inputsDigest)
}

// SlotOf returns an installation's slot, without settings.
func SlotOf(installation *install.ControllerInstallation) Slot {
	return Slot{Release: installation.Spec.Release, Installation: names.Digest(installation.Namespace, installation.Name)}
}
