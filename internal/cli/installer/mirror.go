package installer

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
)

// mirrored has copies of the objects of one install.
type mirrored struct {
	*mirror.Mirror
	deployments   mirror.Objects[*install.ControllerDeployment]
	registrations mirror.Objects[*install.ControllerRegistration]
	installations mirror.Objects[*install.ControllerInstallation]
}

func mirrorOf(p *platform.Platform, name string) mirrored {
	m, named := mirror.New(p.Watcher), mirror.Named(client.ObjectKey{Name: name})
	return mirrored{
		Mirror:        m,
		deployments:   mirror.Add(m, &install.ControllerDeployment{}, &install.ControllerDeploymentList{}, named),
		registrations: mirror.Add(m, &install.ControllerRegistration{}, &install.ControllerRegistrationList{}, named),
		installations: mirror.Add(m, &install.ControllerInstallation{}, &install.ControllerInstallationList{}, platform.InstallationsOf(name)),
	}
}
