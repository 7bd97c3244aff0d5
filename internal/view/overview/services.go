package overview

import (
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// addServices describes the installations that no registration has made.
func (o *Overview) addServices(installations []install.ControllerInstallation, shown map[string]bool) {
	for i := range installations {
		in := &installations[i]
		source := in.Spec.Source
		if source.Kind == install.KindControllerRegistration || !shown[state.ShootOf(in)] {
			continue
		}
		release := describeRelease(in, state.OfInstallation(in, nil))
		o.Services = append(o.Services, Service{Source: source, Release: release})
		if !release.Ready {
			o.Problems = append(o.Problems, Problem{
				Object: source.Kind + "/" + source.Name, Shoot: release.Shoot, Verdict: release.Verdict,
				WantedVersion: release.WantedVersion, RunningVersion: release.RunningVersion,
			})
		}
	}
}
