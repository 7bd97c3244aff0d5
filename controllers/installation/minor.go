package installation

import (
	"github.com/Masterminds/semver/v3"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// losesMinor judges by the release itself, so it holds even for an installation that comes from an old backup.
func (p *pass) losesMinor() bool {
	running := p.installation.Status.Running
	if running == nil || !common.HasFlag(p.installation, install.AnnotationKeepMinor) {
		return false
	}
	from, errFrom := semver.NewVersion(running.Version)
	to, errTo := semver.NewVersion(p.revision.Spec.Helm.Chart.Version)
	return errFrom == nil && errTo == nil && (to.Major() < from.Major() || to.Major() == from.Major() && to.Minor() < from.Minor())
}
